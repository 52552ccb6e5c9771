"""The book's data, as DataFrames with snake_case columns and a 0/1 column ``target``."""

import lazy_loader

# __init__.pyi lists the names. Each is imported at its first use, since only some need SciPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
