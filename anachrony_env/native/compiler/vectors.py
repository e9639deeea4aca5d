"""The compiled versions of vectors.py's functions, and operators that work lane by lane."""

import ctypes
import operator
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model

from anachrony_env.native import record, vectors
from anachrony_env.native.compiler.arithmetic import intrinsic
from anachrony_env.native.compiler.memory import regular_chunks
from anachrony_env.native.compiler.subset import is_record
from anachrony_env.native.compiler.types import (
    BOOL,
    INT,
    NOTHING,
    WORD,
    ArrayPointer,
    Operation,
    Overload,
    check_conversion,
)

MAX_LANES = 64
_FLAG, _NUMBER = ir.IntType(1), ir.IntType(32)
_ITEMS = (ctypes.c_bool, ctypes.c_int8, ctypes.c_int16, ctypes.c_int32)


def _padded(length: int) -> int:
    return 1 << (length - 1).bit_length()


class Lanes(types.Type):  # type: ignore[misc]
    """The type of a vector. Spare lanes pad it to a power of two, which LLVM handles far better."""

    def __init__(self, length: int, is_flags: bool) -> None:
        self.length, self.is_flags = length, is_flags
        self.held_as = ir.VectorType(_FLAG if is_flags else _NUMBER, _padded(length))
        super().__init__(f"vector of {length} {'flags' if is_flags else 'numbers'}")


class _Column(types.Type):  # type: ignore[misc]
    """Items that lie `stride` bytes apart. An array is a column without gaps."""

    def __init__(self, item: Any, length: int, stride: int) -> None:
        if item not in _ITEMS or length > MAX_LANES:
            raise TypingError(f"a vector holds up to {MAX_LANES} flags or 32-bit integers")
        self.length, self.is_flags = length, item is ctypes.c_bool
        self.lane, self.step = ir.IntType(8 * ctypes.sizeof(item)), stride // ctypes.sizeof(item)
        super().__init__(f"column of {length} {item.__name__}, {stride} bytes apart")


class _SetPlaces(types.SimpleIteratorType):  # type: ignore[misc]
    """An iterator that points to one bit for each place that is still to come."""

    def __init__(self, length: int) -> None:
        self.length = length
        super().__init__(f"places among {length}", INT)


register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.held_as))
register_model(_Column)(models.OpaqueModel)
register_model(_SetPlaces)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, WORD.as_pointer())
)


def column(field: Any, kind: Any) -> Operation:
    if not (isinstance(kind, ArrayPointer) and is_record(kind.item) and field in kind.item.SPECS):
        raise TypingError("column needs an array of records, and the name of one of their fields")
    item, offset = record.ctype_of(kind.item.SPECS[field]), record.offset_of(kind.item, field)
    result = _Column(item, len(kind.ctype()), ctypes.sizeof(kind.item))
    return Operation(result, [kind], lambda lower, start: lower.builder.gep(start, [WORD(offset)]))


def _as_column(kind: Any) -> _Column:
    if isinstance(kind, ArrayPointer):
        return _Column(kind.item, len(kind.ctype()), ctypes.sizeof(kind.item))
    if not isinstance(kind, _Column):
        raise TypingError(f"expected an array or a column, not {kind}")
    return kind


def _as_lanes(kind: Any) -> Lanes:
    if not isinstance(kind, Lanes):
        raise TypingError(f"expected a vector, not {kind}")
    return kind


def _pick(build: Any, values: Any, places: Sequence[int], more: Any = None) -> Any:
    """The lanes at these places. Those of `more` count on after those of `values`."""
    mask = list(places)
    return build.shuffle_vector(values, more or values, ir.VectorType(_NUMBER, len(mask))(mask))


def _chunks(build: Any, start: Any, items: _Column) -> Iterator[tuple[range, Any]]:
    """Cover a column's memory with vectors of a regular size, and give their places and address."""
    span = (items.length - 1) * items.step + 1
    first = build.bitcast(start, items.lane.as_pointer())
    for places in regular_chunks(span, 256 // items.lane.width):
        chunk = ir.VectorType(items.lane, len(places))
        yield places, build.bitcast(build.gep(first, [WORD(places.start)]), chunk.as_pointer())


def _vector(kind: Any) -> Operation:
    items = _as_column(kind)
    result = Lanes(items.length, items.is_flags)

    def emit(lower: Any, start: Any) -> Any:
        build, width = lower.builder, result.held_as.count
        values = ir.VectorType(items.lane, width)(None)
        wanted = [min(lane, items.length - 1) * items.step for lane in range(width)]
        for places, address in _chunks(build, start, items):
            found = [places.index(place) if place in places else 0 for place in wanted]
            merged = [lane + width * (place in places) for lane, place in enumerate(wanted)]
            values = _pick(build, values, merged, _pick(build, build.load(address, align=1), found))
        if items.is_flags:
            return build.icmp_unsigned("!=", values, values.type(None))
        return build.sext(values, result.held_as)

    return Operation(result, [kind], emit)


def _spread(build: Any, value: Any, wanted: Any) -> Any:
    """A vector, a number or a flag, as a vector of the `wanted` type."""
    if not isinstance(value.type, ir.VectorType):
        value = build.trunc(value, _NUMBER) if value.type == WORD else value
        first = build.insert_element(ir.VectorType(value.type, 1)(None), value, _NUMBER(0))
        value = _pick(build, first, [0] * wanted.count)
    return build.zext(value, wanted)


def _extreme(name: str, lower: Any, a: Any, b: Any) -> Any:
    return intrinsic(lower, f"llvm.{name}.v{a.type.count}i32", a.type, a, b)


def _store(target: Any, source: Any) -> Operation:
    items, lanes = _as_column(target), _as_lanes(source)
    if items.length != lanes.length or items.is_flags > lanes.is_flags:
        raise TypingError(f"cannot store a {source} in this {target}")
    width, most = lanes.held_as.count, (1 << (items.lane.width - 1)) - 1

    def emit(lower: Any, start: Any, values: Any) -> None:
        build = lower.builder
        values = _spread(build, values, ir.VectorType(_NUMBER, width))
        for name, limit in (("smax", -most - 1), ("smin", most)):
            values = _extreme(name, lower, values, _spread(build, _NUMBER(limit), values.type))
        values = build.trunc(values, ir.VectorType(items.lane, width))
        if items.step == 1:
            for places, address in _chunks(build, start, items):
                build.store(_pick(build, values, places), address, align=1)
            return
        first = build.bitcast(start, items.lane.as_pointer())
        for place in range(items.length):
            address = build.gep(first, [WORD(place * items.step)])
            build.store(build.extract_element(values, _NUMBER(place)), address, align=1)

    return Operation(NOTHING, [target, source], emit)


def _bits(build: Any, flags: Any, length: int) -> Any:
    bits = build.zext(build.bitcast(flags, ir.IntType(flags.type.count)), WORD)
    return build.and_(bits, WORD((1 << length) - 1))


def _sum_of(kind: Any) -> Operation:
    lanes = _as_lanes(kind)

    def emit(lower: Any, values: Any) -> Any:
        build, width = lower.builder, lanes.held_as.count
        if lanes.is_flags:
            return build.ctpop(_bits(build, values, lanes.length))
        values = build.and_(values, values.type([-(lane < lanes.length) for lane in range(width)]))
        total = intrinsic(lower, f"llvm.vector.reduce.add.v{width}i32", _NUMBER, values)
        return build.sext(total, WORD)

    return Operation(INT, [kind], emit)


def _bits_of(kind: Any) -> Operation:
    if not _as_lanes(kind).is_flags:
        raise TypingError(f"expected a vector of flags, not a {kind}")
    return Operation(INT, [kind], lambda lower, flags: _bits(lower.builder, flags, kind.length))


def _places_of(kind: Any) -> Operation:
    packing = None if kind == INT else _bits_of(kind)

    def emit(lower: Any, flags: Any) -> Any:
        bits = packing.emit(lower, flags) if packing else flags
        return cgutils.alloca_once_value(lower.builder, bits)

    return Operation(_SetPlaces(kind.length if packing else WORD.width), [kind], emit)


@lower_builtin("iternext", _SetPlaces)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _next(context: Any, build: Any, signature: Any, values: Any, result: Any) -> None:
    bits = build.load(values[0])
    more = cgutils.is_not_null(build, bits)
    result.set_valid(more)
    with build.if_then(more):
        place = build.cttz(bits, _FLAG(1))
        # This spares the check of an index into an array of the same length.
        build.assume(build.icmp_unsigned("<", place, WORD(signature.args[0].length)))
        result.yield_(place)
        build.store(build.and_(bits, build.sub(bits, WORD(1))), values[0])


def _lowest_place(kind: Any) -> Operation:
    check_conversion(kind, INT, "the bits")
    return Operation(INT, [INT], lambda lower, bits: lower.builder.cttz(bits, _FLAG(0)))


def _rolled(kind: Any, distance: Any) -> Operation:
    length = _as_lanes(kind).length
    check_conversion(distance, INT, "the steps")

    def emit(lower: Any, values: Any, steps: Any) -> Any:
        build, result = lower.builder, values
        ahead = build.add(build.srem(steps, WORD(length)), WORD(length))
        for place in range(length):
            source = build.urem(build.add(ahead, WORD(place)), WORD(length))
            result = build.insert_element(
                result, build.extract_element(values, source), WORD(place)
            )
        return result

    return Operation(kind, [kind, INT], emit)


def _lanewise(takes_flags: bool, gives_flags: bool, emit: Any, *kinds: Any) -> Operation:
    """An operation on vectors of one length. A number or a flag stands in every lane."""
    lengths = {kind.length for kind in kinds if isinstance(kind, Lanes)}
    if len(lengths) != 1 or not all(isinstance(k, Lanes) or k in (INT, BOOL) for k in kinds):
        raise TypingError("expected integers, flags and vectors of one length")
    if takes_flags != all(kind == BOOL or getattr(kind, "is_flags", False) for kind in kinds):
        raise TypingError(f"this needs {'only flags' if takes_flags else 'a number'}")
    (length,) = lengths
    operand = Lanes(length, takes_flags).held_as

    def on_lanes(lower: Any, *values: Any) -> Any:
        return emit(lower, *(_spread(lower.builder, value, operand) for value in values))

    return Operation(Lanes(length, gives_flags), kinds, on_lanes)


def _instruction(name: str, *first: str) -> Any:
    return lambda lower, *values: getattr(lower.builder, name)(*first, *values)


_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
OPERATORS: dict[Any, Overload] = {
    **{
        getattr(operator, name): partial(_lanewise, False, False, _instruction(name))
        for name in ("add", "sub", "mul")
    },
    **{
        getattr(operator, name): partial(_lanewise, False, True, _instruction("icmp_signed", sign))
        for name, sign in _COMPARISONS.items()
    },
    operator.and_: partial(_lanewise, True, True, _instruction("and_")),
    operator.or_: partial(_lanewise, True, True, _instruction("or_")),
    operator.invert: partial(_lanewise, True, True, _instruction("not_")),
}
"""What an operator does if one of its operands is a vector."""


def or_lanewise(function: Any, overload: Overload, *kinds: Any) -> Operation:
    has_vector = function in OPERATORS and any(isinstance(kind, Lanes) for kind in kinds)
    return (OPERATORS[function] if has_vector else overload)(*kinds)


OVERLOADS: dict[Any, Overload] = {
    vectors.vector: _vector,
    vectors.store: _store,
    vectors.sum_of: _sum_of,
    vectors.bits_of: _bits_of,
    vectors.places_of: _places_of,
    vectors.lowest_place: _lowest_place,
    vectors.rolled: _rolled,
    np.maximum: lambda a, b: _lanewise(False, False, partial(_extreme, "smax"), a, b),
    np.minimum: lambda a, b: _lanewise(False, False, partial(_extreme, "smin"), a, b),
}
