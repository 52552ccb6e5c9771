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


def _blocks(data: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    """Views that fit the processor's cache."""
    return [data[start : start + 2**16] for start in range(0, len(data), 2**16)]


def holding(text: Text, characters: str) -> Mask:
    """Which cells hold any of these characters of ASCII."""
    found = np.zeros(len(text), bool)
    for character in characters:
        if any(ord(character) in block.tobytes() for block in _blocks(raw(text))):
            found |= np.array(pc.match_substring(text, character))
    return found


def replaced(text: Text, first: str, last: str, new: str) -> Text:
    """With a new character of ASCII in place of each from the first to the last."""
    data = pa.allocate_buffer(len(raw(text)))
    for old, out in zip(_blocks(raw(text)), _blocks(np.frombuffer(data, np.uint8)), strict=True):
        is_old = (old - np.uint8(ord(first)) <= ord(last) - ord(first)).view(np.uint8)
        # Bytes wrap round, and their arithmetic is several times as fast as `np.where`.
        out[:] = old + is_old * (np.uint8(ord(new)) - old)
    buffers = [*text.buffers()[:2], data]
    return pa.Array.from_buffers(text.type, len(text), buffers, offset=text.offset)


def without(text: Text, missing: Mask) -> Text:
    """With null in place of the missing cells, and no copy of the others."""
    valid = pa.py_buffer(np.packbits(np.pad(~missing, (text.offset, 0)), bitorder="little"))
    buffers = [valid, *text.buffers()[1:]]
    return pa.Array.from_buffers(text.type, len(text), buffers, offset=text.offset)
