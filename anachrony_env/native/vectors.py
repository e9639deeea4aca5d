"""Arithmetic on a whole short array at once. The compiler has its own version of each function.

A vector is a NumPy array of flags or 32-bit integers. Compiled, it is held in the processor's
vector registers, so it can be a local variable but not an argument.
"""

import ctypes
from functools import cache
from itertools import compress
from operator import attrgetter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from anachrony_env.native.record import size_of

Vector: TypeAlias = NDArray[Any]
_FLAG, _NUMBER = np.dtype(np.bool_), np.dtype(np.int32)
_BITS = tuple(1 << place for place in range(64))
_LIMITS = {size: (-(256**size) // 2, 256**size // 2 - 1) for size in (1, 2, 4)}


@cache
def _column_layout(records: Any, field: str) -> tuple[Any, ...]:
    record = records._type_
    item, offset = record.SPECS[field].ctype, getattr(record, field).offset
    return records._length_, np.dtype(item), offset, size_of(record)


def column(records: Any, field: str) -> Any:
    """One field of each record in an array, for `vector` and `store`. It is the same memory."""
    if isinstance(records, tuple):  # part of a read-only record
        return tuple(map(attrgetter(field), records))
    length, item, offset, stride = _column_layout(records.__class__, field)
    return np.ndarray(length, item, records, offset, stride)


def vector(items: Any) -> Vector:
    """A copy of an array or a column."""
    # NumPy would take several times as long to find out a ctypes array's type by itself.
    if isinstance(items, ctypes.Array):
        return np.array(items[:], _FLAG if items._type_ is ctypes.c_bool else _NUMBER)
    values = np.asarray(items)
    return values.astype(_FLAG if values.dtype == _FLAG else _NUMBER)


def store(target: Any, values: Vector) -> None:
    """Write to an array or a column. A value that does not fit becomes the nearest that does."""
    if isinstance(target, tuple):
        raise TypeError("a read-only record cannot be changed")
    numbers = values.tolist()
    size = target.itemsize if isinstance(target, np.ndarray) else ctypes.sizeof(target._type_)
    low, high = _LIMITS[size]
    if min(numbers) < low or max(numbers) > high:
        numbers = [min(max(number, low), high) for number in numbers]
    target[:] = numbers


def sum_of(values: Vector) -> int:
    """The sum of some numbers, or how many flags are set."""
    return sum(values.tolist())


def bits_of(flags: Vector) -> int:
    """An integer with a bit for each flag, from the lowest. Unlike a vector, it can be passed."""
    return sum(compress(_BITS, flags.tolist()))


def places_of(flags: Vector | int) -> list[int]:
    """The places of the flags or bits that are set, to loop over without testing each."""
    if isinstance(flags, int):
        bits = flags % 2**64
        return [place for place in range(bits.bit_length()) if bits >> place & 1]
    return list(flags.nonzero()[0].tolist())


def lowest_place(bits: int) -> int:
    """The place of the lowest bit that is set, or 64 if none is."""
    bits = bits % 2**64 | 2**64
    return (bits & -bits).bit_length() - 1


def rolled(values: Vector, steps: int) -> Vector:
    """A vector that starts so many steps into this one, and wraps around."""
    steps %= len(values)
    return np.concatenate([values[steps:], values[:steps]])
