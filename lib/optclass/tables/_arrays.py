"""Questions to an array of pyarrow's strings, answered for a million cells in milliseconds."""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Text: TypeAlias = Any  # such an array
Mask: TypeAlias = NDArray[np.bool_]


def among(text: Text, words: list[str]) -> Mask:
    if len(words) == 1:
        return np.array(pc.equal(text, pa.scalar(words[0], text.type)))
    return np.array(pc.is_in(text, pa.array(words, text.type)))


def matches(text: Text, pattern: str) -> Mask:
    if not len(text):  # a pattern takes a while to compile
        return np.zeros(0, bool)
    return np.array(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def raw(text: Text) -> NDArray[np.uint8]:
    """The bytes of all the cells, and perhaps of others, which are much faster to search."""
    return np.frombuffer(text.buffers()[2] or b"", np.uint8)


def holding(text: Text, characters: str) -> Mask:
    """Which cells hold any of these characters of ASCII."""
    found = np.zeros(len(text), bool)
    for character in characters:
        if (raw(text) == ord(character)).any():
            found |= np.array(pc.match_substring(text, character))
    return found


def translated(text: Text, old: bytes, new: bytes) -> Text:
    """With each of the old characters of ASCII replaced by its new one."""
    data = pa.py_buffer(raw(text).tobytes().translate(bytes.maketrans(old, new)))
    buffers = [*text.buffers()[:2], data]
    return pa.Array.from_buffers(text.type, len(text), buffers, offset=text.offset)
