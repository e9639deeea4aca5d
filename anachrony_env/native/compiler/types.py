"""Numba types for pointers into records and buffers, and the form of one typed operation."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.errors import TypingError
from numba.extending import models, register_model

from anachrony_env.native.compiler.subset import is_record

INT, BOOL, NOTHING = types.int64, types.boolean, types.none
FLOAT32, FLOAT64 = types.float32, types.float64
BYTE, WORD = ir.IntType(8), ir.IntType(64)
ADDRESS = BYTE.as_pointer()


@dataclass(frozen=True)
class Operation:
    """An operation on known types: `emit(lowering, *values)` gets values of types `operands`."""

    result: Any
    operands: Sequence[Any]
    emit: Callable[..., Any]


Overload = Callable[..., Operation]
"""Gives the operation for the types of its operands, or raises `TypingError`."""


class RecordPointer(types.Type):  # type: ignore[misc]
    def __init__(self, record: Any) -> None:
        self.ctype = record
        super().__init__(record.__name__)

    @property
    def key(self) -> Any:
        return self.ctype


class ItemSequence(types.IterableType):  # type: ignore[misc]
    """Consecutive items, stored as the ctypes type `item` and loaded as `dtype`."""

    def __init__(self, item: Any, real: Any, length: int | None, constant: bool = False) -> None:
        self.item, self.length, self.constant = item, length, constant
        self.dtype = loaded_type(item, real)
        super().__init__(f"array of {'' if length is None else f'{length} '}{self.dtype}")

    @property
    def key(self) -> Any:
        return self.item, self.dtype, self.length, self.constant

    @property
    def iterator_type(self) -> Any:
        return ItemIterator(self)


class ArrayPointer(ItemSequence):
    """An array inside a record. Its length is part of its type."""

    @property
    def ctype(self) -> Any:
        return self.item * self.length


class Buffer(ItemSequence):
    """A pointer and a length: a NumPy argument or a constant table."""


class ItemIterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, items: ItemSequence) -> None:
        self.items = items
        super().__init__(f"iterator over {items}", items.dtype)

    @property
    def key(self) -> Any:
        return self.items


class _BufferModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Buffer) -> None:
        super().__init__(manager, kind, [("start", types.voidptr), ("length", INT)])


class _IteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: ItemIterator) -> None:
        members = [("items", kind.items), ("index", types.EphemeralPointer(INT))]
        super().__init__(manager, kind, members)


register_model(RecordPointer)(models.OpaqueModel)
register_model(ArrayPointer)(models.OpaqueModel)
register_model(Buffer)(_BufferModel)
register_model(ItemIterator)(_IteratorModel)


def loaded_type(ctype: Any, real: Any) -> Any:
    """The type of a field or item once loaded. A 32-bit float loads as `real`."""
    if is_record(ctype):
        return RecordPointer(ctype)
    if issubclass(ctype, ctypes.Array):
        return ArrayPointer(ctype._type_, real, ctype._length_)
    return {ctypes.c_bool: BOOL, ctypes.c_float: real, ctypes.c_double: FLOAT64}.get(ctype, INT)


def type_of_kind(kind: Any) -> Any:
    if isinstance(kind, tuple):
        return types.Tuple([type_of_kind(item) for item in kind])
    if isinstance(kind, np.dtype):
        return Buffer(np.ctypeslib.as_ctypes_type(kind), FLOAT32, None)
    if is_record(kind):
        return RecordPointer(kind)
    return {int: INT, bool: BOOL, float: FLOAT64, None: NOTHING}[kind]


def type_of_constant(value: Any, real: Any) -> Any:
    if isinstance(value, tuple):
        return types.Tuple([type_of_constant(item, real) for item in value])
    if value is None or isinstance(value, bool):
        return NOTHING if value is None else BOOL
    if isinstance(value, int):
        if not -(1 << 63) <= value < 1 << 63:
            raise TypingError(f"{value} does not fit a signed 64-bit integer")
        return INT
    if isinstance(value, float | np.float32):
        return real if isinstance(value, float) else FLOAT32
    raise TypingError(f"{value!r} is not a value that compiled code can hold")


def is_real(kind: Any) -> bool:
    return kind in (FLOAT32, FLOAT64)


def is_number(kind: Any) -> bool:
    return kind in (INT, BOOL, FLOAT32, FLOAT64)


def check_conversion(source: Any, target: Any, what: str) -> None:
    """Refuse any conversion but those between numbers that Python also makes unasked."""
    if source == target or target == NOTHING:
        return
    if (source in (INT, BOOL) and is_number(target)) or (is_real(source) and is_real(target)):
        return
    tuples = isinstance(source, types.BaseTuple) and isinstance(target, types.BaseTuple)
    if not tuples or len(source) != len(target):
        raise TypingError(f"{what} must be {target}, not {source}")
    for item, wanted in zip(source, target, strict=True):
        check_conversion(item, wanted, what)
