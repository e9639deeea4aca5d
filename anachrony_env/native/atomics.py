"""What compiled code needs to work with other threads. The compiler has its own version of each.

The atomic functions take an item of an array or buffer of 64-bit integers.
"""

import ctypes
import threading
from typing import Any

from anachrony_env.native.record import Array, Record, array, number

MAX_ARGUMENT_WORDS = 256
INT64 = number(-(2**63), 2**63 - 1)
_C_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_int64] * 3)
_LOCK = threading.Lock()


class BoundLoop(Record):
    """A compiled loop with its arguments. Pass one in place of `first` and `stop` to fill it."""

    function: int = INT64  # the address of a C function of this record's address, first and stop
    total: int = INT64  # the sum of the results of its calls
    arguments: Array[int] = array(MAX_ARGUMENT_WORDS, INT64)


def atomic_load(items: Any, index: int) -> int:
    """Read an item that another thread may be changing."""
    return atomic_add(items, index, 0)


def atomic_add(items: Any, index: int, amount: int) -> int:
    """Add to an item, and return what it was before."""
    with _LOCK:
        before = int(items[index])
        items[index] = before + amount
    return before


def compare_and_swap(items: Any, index: int, expected: int, new: int) -> bool:
    """Replace an item if it is as expected, and return whether it was."""
    with _LOCK:
        if items[index] != expected:
            return False
        items[index] = new
    return True


def call_address(function: int, first: int, second: int, third: int) -> int:
    """Call a C function of up to three integers or pointers. Nothing checks the address."""
    return int(_C_FUNCTION(function)(first, second, third))
