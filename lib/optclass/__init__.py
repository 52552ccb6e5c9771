"""Which binary classifier is best, and how sure we can be."""

import lazy_loader

# __init__.pyi lists the names. Each is imported at its first use, since SciPy, scikit-learn and
# Matplotlib take several times as long to load as NumPy and pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
