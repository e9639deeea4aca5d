"""Flat, fixed-size records, each derived from one annotated class.

A record is a `ctypes.Structure` whose fields also know their bounds and names. The same
description drives the compiler, JSON positions and the observation layout.
"""

import ctypes
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Protocol, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

NONE = -1
"""The value of an optional field that holds nothing."""

T = TypeVar("T")
R = TypeVar("R", bound="Record")
Names: TypeAlias = type[IntEnum] | Sequence[str]

# One-dimensional contiguous buffers, the only arguments whose length is not fixed.
Int8s: TypeAlias = NDArray[np.int8]
Int32s: TypeAlias = NDArray[np.int32]
Int64s: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float32]


class Array(Protocol[T]):
    """A fixed-length array inside a record."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __iter__(self) -> Iterator[T]: ...
    def __len__(self) -> int: ...


@dataclass(frozen=True)
class Scalar:
    """A number, flag or name. With `names`, the value is an index into them, or `NONE`."""

    ctype: Any
    low: float
    high: float
    default: int = 0
    names: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Repeated:
    """An array, with one key for each item if it is indexed by names."""

    item: "Spec"
    length: int
    keys: tuple[str, ...] | None = None


Spec: TypeAlias = "Scalar | Repeated | type[Record]"


def labels(names: Names) -> tuple[str, ...]:
    """The lower-case names of an enumeration, in order."""
    if isinstance(names, type):
        return tuple(member.name.lower() for member in names)
    return tuple(names)


def _narrowest(low: int, high: int) -> Any:
    for ctype in (ctypes.c_int8, ctypes.c_int16, ctypes.c_int32):
        limit = 1 << (8 * ctypes.sizeof(ctype) - 1)
        if -limit <= low and high < limit:
            return ctype
    return ctypes.c_int64


def number(low: int, high: int) -> Any:
    """An integer field with inclusive bounds."""
    return Scalar(_narrowest(low, high), low, high, default=min(max(0, low), high))


def optional_number(high: int) -> Any:
    """An integer field from 0 to `high`, or `NONE`, which is its default."""
    return Scalar(_narrowest(NONE, high), NONE, high, default=NONE)


def flag() -> Any:
    """A true-or-false field."""
    return Scalar(ctypes.c_bool, 0, 1)


def real() -> Any:
    """A 32-bit floating-point field."""
    return Scalar(ctypes.c_float, -np.inf, np.inf)


def one_of(names: Names, *, optional: bool = False) -> Any:
    """A field that holds the index of one of `names`."""
    low, high = (NONE if optional else 0), len(names) - 1
    return Scalar(_narrowest(low, high), low, high, default=low, names=labels(names))


def array(index: int | Names, item: Spec) -> Any:
    """An array field, with a given length or with one item for each name."""
    if isinstance(index, int):
        return Repeated(item, index)
    return Repeated(item, len(index), labels(index))


def ctype_of(spec: Spec) -> Any:
    if isinstance(spec, Scalar):
        return spec.ctype
    if isinstance(spec, Repeated):
        return ctype_of(spec.item) * spec.length
    return spec


if TYPE_CHECKING:
    # ctypes' stubs accept any attribute, which would hide a misspelt field from mypy.
    class _Structure:
        @classmethod
        def from_buffer(cls, source: Any, offset: int = 0) -> Self: ...
        @classmethod
        def from_buffer_copy(cls, source: Any, offset: int = 0) -> Self: ...
        def __buffer__(self, flags: int, /) -> memoryview: ...
        def __bytes__(self) -> bytes: ...

    _StructureType = type
else:
    _Structure = ctypes.Structure
    _StructureType = type(ctypes.Structure)


def _annotations(namespace: dict[str, Any]) -> dict[str, Any]:
    """The annotations of a class that is still being made."""
    if sys.version_info >= (3, 14):
        import annotationlib

        if annotate := annotationlib.get_annotate_from_class_namespace(namespace):
            # Only a nested record's annotation is used, so others may name later classes.
            return annotationlib.call_annotate_function(annotate, annotationlib.Format.FORWARDREF)
    return dict(namespace.get("__annotations__", {}))


def _is_spec(spec: Any) -> bool:
    return isinstance(spec, Scalar | Repeated | _RecordType)


class _RecordType(_StructureType):
    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        if "SPECS" in namespace:  # a read-only class, which inherits its fields
            return super().__new__(cls, name, bases, namespace)
        is_base = bases == (_Structure,)
        annotations = {} if is_base else _annotations(namespace)
        if not is_base and not annotations:
            raise TypeError(f"the record {name} has no fields; annotate each one")
        # A field with no value is a nested record, named by its annotation.
        specs = {field: namespace.pop(field, kind) for field, kind in annotations.items()}
        for field, spec in specs.items():
            if not _is_spec(spec):
                raise TypeError(
                    f"{name}.{field} needs a value such as number(0, 9), or a record class as "
                    f"its annotation, not {spec!r}"
                )
        namespace["SPECS"] = specs
        namespace["__slots__"] = ()
        namespace["_fields_"] = [(field, ctype_of(spec)) for field, spec in specs.items()]
        return super().__new__(cls, name, bases, namespace)


class Record(_Structure, metaclass=_RecordType):
    """The base of all records. `Cls()` is all zeros; `Cls.blank()` has each field's default."""

    SPECS: ClassVar[dict[str, Spec]]

    @classmethod
    def blank(cls) -> Self:
        return cls.from_buffer_copy(_blank_bytes(cls))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_buffer_copy, (bytes(self),)


@cache
def _blank_bytes(spec: Spec) -> bytes:
    if isinstance(spec, Scalar):
        return bytes(spec.ctype(spec.default))
    if isinstance(spec, Repeated):
        return _blank_bytes(spec.item) * spec.length
    data = bytearray(size_of(spec))
    for field, inner in spec.SPECS.items():
        start, blank = offset_of(spec, field), _blank_bytes(inner)
        data[start : start + len(blank)] = blank
    return bytes(data)


def size_of(spec: Spec) -> int:
    return ctypes.sizeof(ctype_of(spec))


def offset_of(record: type[Record], field: str) -> int:
    return int(getattr(record, field).offset)


def read_only(record: R) -> R:
    """A copy that refuses every assignment, at any depth. `copy.copy` of it is writable."""
    frozen: R = _read_only_class(type(record)).from_buffer_copy(record)
    return frozen


def _refuse_write(*_: object) -> NoReturn:
    raise TypeError(
        "these values are shared by every game and are read-only; "
        "to play with others, use GameConfig(components=...)"
    )


class _ReadOnlyArray(tuple[Any, ...]):
    """A tuple, because NumPy could write to a ctypes array through its buffer."""

    original: Any
    __setitem__ = _refuse_write


def _frozen(value: Any) -> Any:
    if isinstance(value, Record):
        return read_only(value)
    if not isinstance(value, ctypes.Array):
        return value
    items = _ReadOnlyArray(map(_frozen, value))
    items.original = type(value).from_buffer_copy(value)
    return items


@cache
def _read_only_class(kind: type[Record]) -> Any:
    def part(field: Any) -> Any:
        return cached_property(lambda record: _frozen(field.__get__(record)))

    parts = (name for name, spec in kind.SPECS.items() if not isinstance(spec, Scalar))
    namespace = {
        "SPECS": kind.SPECS,
        "__setattr__": _refuse_write,
        "__delattr__": _refuse_write,
        "__reduce__": lambda record: (kind.from_buffer_copy, (bytes(record),)),
        **{name: part(getattr(kind, name)) for name in parts},
    }
    return _RecordType(f"ReadOnly{kind.__name__}", (kind,), namespace)


# The compiler has its own version of each function below.


def clear(target: Any) -> None:
    """Set every byte of a record or array to zero."""
    ctypes.memset(ctypes.addressof(target), 0, ctypes.sizeof(target))


def reset(target: Record) -> None:
    """Give every field of a record its default."""
    copy(target, target.blank())


def copy(target: Any, source: Any) -> None:
    """Copy a record or array over another of the same size."""
    if type(source) is _ReadOnlyArray:
        source = source.original
    if ctypes.sizeof(target) != ctypes.sizeof(source):
        raise TypeError(f"cannot copy {type(source).__name__} over {type(target).__name__}")
    ctypes.memmove(ctypes.addressof(target), ctypes.addressof(source), ctypes.sizeof(target))


def differs(first: Any, second: Any) -> bool:
    """Whether two records or arrays of the same size differ in any byte."""
    return bytes(first) != bytes(second)


def scratch(record: type[R]) -> R:
    """A zeroed record that lives until the calling function returns."""
    return record()


def overlay(record: type[R], buffer: Int8s, offset: int) -> R:
    """The record that starts `offset` bytes into `buffer`."""
    if not 0 <= offset <= buffer.nbytes - size_of(record):
        raise IndexError("overlay outside its buffer")
    return record.from_buffer(buffer, offset)


def bytes_of(target: Any) -> Int8s:
    """A record or array as a buffer. It is the same memory."""
    return np.frombuffer(target, np.int8)


def prefetch(target: Any) -> None:
    """Hint that a record or array is about to be read."""


def prefetch_bytes(buffer: Int8s, start: int, size: int) -> None:
    """Hint that part of a buffer is about to be used. It may lie outside, as nothing is read."""
