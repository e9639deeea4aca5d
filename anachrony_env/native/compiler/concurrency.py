"""The compiled versions of atomics.py's functions."""

import ctypes
from typing import Any

from llvmlite import ir
from numba.core.errors import TypingError

from anachrony_env.native import atomics
from anachrony_env.native.compiler.memory import checked_address
from anachrony_env.native.compiler.types import (
    BOOL,
    INT,
    WORD,
    ItemSequence,
    Operation,
    Overload,
    check_conversion,
)

_C_FUNCTION = ir.FunctionType(ir.IntType(32), [WORD] * 3)


def _integers(*kinds: Any) -> list[Any]:
    for kind in kinds:
        check_conversion(kind, INT, "an argument")
    return [INT] * len(kinds)


def _atomic(result: Any, instruction: Any, kind: Any, *numbers: Any) -> Operation:
    if not isinstance(kind, ItemSequence) or kind.item is not ctypes.c_int64 or kind.constant:
        raise TypingError(f"an atomic function needs 64-bit integers to change, not {kind}")

    def emit(lower: Any, items: Any, index: Any, *values: Any) -> Any:
        address = checked_address(lower, kind, items, index)
        return instruction(
            lower.builder, lower.builder.bitcast(address, WORD.as_pointer()), *values
        )

    return Operation(result, [kind, *_integers(*numbers)], emit)


def _load(kind: Any, position: Any) -> Operation:
    return _atomic(INT, lambda build, item: build.load_atomic(item, "seq_cst", 8), kind, position)


def _add(kind: Any, position: Any, addend: Any) -> Operation:
    def add(build: Any, item: Any, amount: Any) -> Any:
        return build.atomic_rmw("add", item, amount, "seq_cst")

    return _atomic(INT, add, kind, position, addend)


def _compare_and_swap(kind: Any, position: Any, old: Any, replacement: Any) -> Operation:
    def swap(build: Any, item: Any, expected: Any, new: Any) -> Any:
        return build.extract_value(build.cmpxchg(item, expected, new, "seq_cst"), 1)

    return _atomic(BOOL, swap, kind, position, old, replacement)


def _call_address(function: Any, first: Any, second: Any, third: Any) -> Operation:
    def emit(lower: Any, address: Any, *values: Any) -> Any:
        build = lower.builder
        return build.sext(
            build.call(build.inttoptr(address, _C_FUNCTION.as_pointer()), values), WORD
        )

    return Operation(INT, _integers(function, first, second, third), emit)


OVERLOADS: dict[Any, Overload] = {
    atomics.atomic_load: _load,
    atomics.atomic_add: _add,
    atomics.compare_and_swap: _compare_and_swap,
    atomics.call_address: _call_address,
}
