"""The words in which people write the two classes. All are in lower case."""

from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd

_FALSE_AND_TRUE = [("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y")]
# These are opposites too, but in a column of features they are a number and plain words.
_OTHER_OPPOSITES = [("-1", "1"), ("negative", "positive")]

TRUTHS = {word: word == true for false, true in _FALSE_AND_TRUE for word in (false, true)}
# An outcome in these words needs no pos_label.
IS_HIT = TRUTHS | {"-1": False}
# A file may have 1 where the program that wrote it had True.
SYNONYMS = {"1": "true", "true": "1", "0": "false", "false": "0"}


def are_the_two_classes(label: object, pos_label: object, y: object) -> bool:
    """Whether `pos_label`, which no row has, is the other class, and no misspelling of `label`."""
    words = {_word(label), _word(pos_label)}
    if any(words == set(pair) for pair in _FALSE_AND_TRUE + _OTHER_OPPOSITES):
        return True
    dtype = getattr(y, "dtype", None)
    declared = dtype.categories.tolist() if isinstance(dtype, pd.CategoricalDtype) else []
    return len(words) == len(declared) == 2 and pos_label in declared


def _word(label: object) -> str:
    """One word for "Yes" and "yes ", and for True, 1 and 1.0."""
    if isinstance(label, Real | Decimal | np.bool_) and label in (-1, 0, 1):
        return str(int(float(label)))
    return str(label).strip().casefold()
