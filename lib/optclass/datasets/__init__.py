"""The book's data, as DataFrames with snake_case columns and a 0/1 column ``target``."""

from optclass.datasets.bank_marketing import load_bank_marketing

__all__ = ["load_bank_marketing"]
