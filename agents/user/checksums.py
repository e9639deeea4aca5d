"""Telling whether a user's bot is still the one that it was."""

import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from hashlib import sha256

import numpy as np

from agents.storage.tensor_files import array_of, arrays_of

DEPTH = 8
"""How far into a bot its weights are looked for."""


def source_of(kind: type) -> str:
    """A class's name and its file's text. In a script, the lines that run it do not count."""
    try:
        holder = kind if kind.__module__ == "__main__" else sys.modules[kind.__module__]
        return f"{kind.__qualname__}\n{inspect.getsource(holder)}"
    except (OSError, TypeError, KeyError):
        return kind.__qualname__


def checksum_in(bot: object) -> str:
    """A hash of the arrays, tensors and collections of numbers that an object holds."""
    digest = sha256()
    for part in _weights_in(bot, DEPTH, set()):
        digest.update(part)
    return digest.hexdigest()


def _weights_in(value: object, depth: int, seen: set[int]) -> Iterator[bytes]:
    if id(value) in seen or inspect.isclass(value) or inspect.ismodule(value):
        return
    seen.add(id(value))
    if isinstance(checksum := getattr(type(value), "checksum", None), property) and depth < DEPTH:
        yield str(checksum.__get__(value)).encode()
    elif isinstance(value, os.PathLike):
        yield os.fsencode(value)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        yield value.tobytes()
    elif hasattr(type(value), "detach") and hasattr(type(value), "numpy"):
        yield array_of(value).tobytes()
    elif hasattr(type(value), "state_dict") and hasattr(type(value), "named_parameters"):
        yield from (array.tobytes() for array in arrays_of(value).values())
    elif depth:
        # A number that stands alone may be a clock or a counter, so only collections count.
        is_collection = isinstance(value, Mapping | list | tuple)
        inner = value if is_collection else getattr(value, "__dict__", {})
        for item in inner.values() if isinstance(inner, Mapping) else inner:  # type: ignore[union-attr]
            if not isinstance(item, int | float):
                yield from _weights_in(item, depth - 1, seen)
            elif is_collection:
                yield repr(item).encode()
