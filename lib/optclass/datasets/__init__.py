"""The book's data, as DataFrames with snake_case columns and a 0/1 column ``target``."""

from optclass.datasets.bank_marketing import load_bank_marketing
from optclass.datasets.churn import load_churn
from optclass.datasets.laplace import make_laplace
from optclass.datasets.santander import load_santander, make_santander_like, santander_like_psi
from optclass.tables.reading import read_table
from optclass.tables.writing import write_table

__all__ = [
    "load_bank_marketing",
    "load_churn",
    "load_santander",
    "make_laplace",
    "make_santander_like",
    "read_table",
    "santander_like_psi",
    "write_table",
]
