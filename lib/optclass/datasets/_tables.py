"""The reader and writer of users' files, here since a lazy package names only its own modules."""

from optclass.tables.reading import read_table
from optclass.tables.writing import write_table

__all__ = ["read_table", "write_table"]
