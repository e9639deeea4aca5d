"""Arithmetic on a whole short array at once. The compiler has its own version of each function.

A vector is a NumPy array of flags or 32-bit integers. Compiled, it is held in the processor's
vector registers, so it can be a local variable but not an argument.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from anachrony_env.native.record import size_of

Vector: TypeAlias = NDArray[Any]


def column(records: Any, field: str) -> Any:
    """One field of each record in an array, for `vector` and `store`. It is the same memory."""
    record = records._type_
    item, offset = record.SPECS[field].ctype, getattr(record, field).offset
    return np.ndarray(len(records), np.dtype(item), records, offset, size_of(record))


def vector(items: Any) -> Vector:
    """A copy of an array or a column."""
    values = np.array(items)
    return values if values.dtype == np.bool_ else values.astype(np.int32)


def store(target: Any, values: Vector) -> None:
    """Write to an array or a column. A value that does not fit becomes the nearest that does."""
    items = np.asarray(target)
    if items.dtype != np.bool_ and values.dtype != np.bool_:
        limits = np.iinfo(items.dtype)
        values = np.minimum(np.maximum(values, limits.min), limits.max)
    items[:] = values


def sum_of(values: Vector) -> int:
    """The sum of some numbers, or how many flags are set."""
    return int(values.sum())


def places_of(flags: Vector) -> list[int]:
    """The places of the flags that are set, to loop over without testing each."""
    return [place for place, is_set in enumerate(flags.tolist()) if is_set]


def rolled(values: Vector, steps: int) -> Vector:
    """A vector that starts so many steps into this one, and wraps around."""
    steps %= len(values)
    return np.concatenate([values[steps:], values[:steps]])
