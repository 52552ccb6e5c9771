from ._tables import read_table, write_table
from .bank_marketing import load_bank_marketing
from .churn import load_churn
from .laplace import make_laplace
from .santander import load_santander, make_santander_like, santander_like_psi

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
