"""Fields, items, loops over arrays, and the compiled versions of record.py's functions."""

import ctypes
import operator
from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin

from anachrony_env.native import record
from anachrony_env.native.compiler.arithmetic import basic, common_type, compare, intrinsic
from anachrony_env.native.compiler.types import (
    ADDRESS,
    BOOL,
    BYTE,
    FLOAT32,
    FLOAT64,
    INT,
    NOTHING,
    WORD,
    ArrayPointer,
    Buffer,
    ItemIterator,
    ItemSequence,
    Operation,
    Overload,
    RecordPointer,
    check_conversion,
    is_number,
    is_real,
    loaded_type,
    type_of_constant,
)

CACHE_LINE, VECTOR_BYTES = 64, 32
COPIED_IN_REGISTERS = range(8 * VECTOR_BYTES + 1, 14 * VECTOR_BYTES + 1)
"""For these sizes LLVM would call the C library, which takes longer than the copy."""
_INT32 = ir.IntType(32)


def _stored_as(ctype: Any) -> Any:
    reals = {ctypes.c_float: ir.FloatType(), ctypes.c_double: ir.DoubleType()}
    return reals.get(ctype) or ir.IntType(8 * ctypes.sizeof(ctype))


def _load(build: Any, address: Any, ctype: Any, kind: Any) -> Any:
    if not is_number(kind):
        return address
    # An overlay can start at any byte.
    value = build.load(build.bitcast(address, _stored_as(ctype).as_pointer()), align=1)
    if kind == BOOL:
        return build.icmp_unsigned("!=", value, BYTE(0))
    if kind == INT:
        return build.sext(value, WORD)
    return build.fpext(value, ir.DoubleType()) if kind == FLOAT64 else value


def _store(build: Any, address: Any, ctype: Any, value: Any) -> None:
    stored = _stored_as(ctype)
    if ctype is ctypes.c_bool:
        value = build.zext(value, stored)
    elif isinstance(stored, ir.IntType):
        value = build.trunc(value, stored)
    build.store(value, build.bitcast(address, stored.as_pointer()), align=1)


def _storable(ctype: Any, value: Any) -> Any:
    kind = loaded_type(ctype, FLOAT32)
    if not is_number(kind):
        raise TypingError(f"use copy() to overwrite a whole {kind}")
    check_conversion(value, kind, "the stored value")
    return kind


def _offset(build: Any, address: Any, offset: Any) -> Any:
    return build.gep(address, [offset], inbounds=True)


def _field(owner: Any, name: str) -> tuple[Any, Any]:
    if not isinstance(owner, RecordPointer) or name not in owner.ctype.SPECS:
        raise TypingError(f"{owner} has no field '{name}'")
    return record.ctype_of(owner.ctype.SPECS[name]), WORD(record.offset_of(owner.ctype, name))


def get_field(name: str, real: Any, owner: Any) -> Operation:
    ctype, offset = _field(owner, name)
    kind = loaded_type(ctype, real)

    def emit(lower: Any, address: Any) -> Any:
        return _load(lower.builder, _offset(lower.builder, address, offset), ctype, kind)

    return Operation(kind, [owner], emit)


def set_field(name: str, owner: Any, source: Any) -> Operation:
    ctype, offset = _field(owner, name)

    def emit(lower: Any, address: Any, value: Any) -> None:
        _store(lower.builder, _offset(lower.builder, address, offset), ctype, value)

    return Operation(NOTHING, [owner, _storable(ctype, source)], emit)


def _items(kind: Any) -> ItemSequence:
    if not isinstance(kind, ItemSequence):
        raise TypingError(f"expected an array or a buffer, not {kind}")
    return kind


def _length(build: Any, kind: ItemSequence, items: Any) -> Any:
    return build.extract_value(items, 1) if kind.length is None else WORD(kind.length)


def _item_address(build: Any, kind: ItemSequence, items: Any, index: Any) -> Any:
    start = build.extract_value(items, 0) if isinstance(kind, Buffer) else items
    row = ir.ArrayType(BYTE, ctypes.sizeof(kind.item)).as_pointer()
    return build.bitcast(_offset(build, build.bitcast(start, row), index), ADDRESS)


def _item(build: Any, kind: ItemSequence, items: Any, index: Any) -> Any:
    return _load(build, _item_address(build, kind, items, index), kind.item, kind.dtype)


def _check_index(lower: Any, index: Any, length: Any) -> None:
    outside = lower.builder.icmp_unsigned(">=", index, length)
    lower.fail_if(outside, IndexError, "index out of range")


def checked_address(lower: Any, kind: ItemSequence, items: Any, index: Any) -> Any:
    _check_index(lower, index, _length(lower.builder, kind, items))
    return _item_address(lower.builder, kind, items, index)


def _get_item(kind: Any, position: Any) -> Operation:
    check_conversion(position, INT, "an index")
    if isinstance(kind, types.UniTuple):

        def select(lower: Any, items: Any, index: Any) -> Any:
            build = lower.builder
            _check_index(lower, index, WORD(len(kind)))
            return build.load(build.gep(cgutils.alloca_once_value(build, items), [WORD(0), index]))

        return Operation(kind.dtype, [kind, INT], select)

    def emit(lower: Any, items: Any, index: Any) -> Any:
        address = checked_address(lower, kind, items, index)
        return _load(lower.builder, address, kind.item, kind.dtype)

    return Operation(_items(kind).dtype, [kind, INT], emit)


def set_item(kind: Any, position: Any, source: Any) -> Operation:
    check_conversion(position, INT, "an index")
    if _items(kind).constant:
        raise TypingError("a tuple cannot be changed")

    def emit(lower: Any, items: Any, index: Any, value: Any) -> None:
        _store(lower.builder, checked_address(lower, kind, items, index), kind.item, value)

    return Operation(NOTHING, [kind, INT, _storable(kind.item, source)], emit)


def table(values: tuple[Any, ...], real: Any) -> Operation:
    """A global tuple of numbers, as a read-only buffer."""
    kinds = {type_of_constant(value, FLOAT64) for value in values}
    item: Any = ctypes.c_bool if kinds == {BOOL} else ctypes.c_int64
    if is_real(common_type(*kinds)):
        item = ctypes.c_float if real == FLOAT32 else ctypes.c_double

    def emit(lower: Any) -> Any:
        start = lower.program.constant(bytes((item * len(values))(*values)))
        return ir.Constant.literal_struct([start, WORD(len(values))])

    return Operation(Buffer(item, real, None, constant=True), [], emit)


def _len(kind: Any) -> Operation:
    if isinstance(kind, types.BaseTuple):
        return Operation(INT, [kind], lambda lower, items: WORD(len(kind)))
    return Operation(INT, [_items(kind)], lambda lower, items: _length(lower.builder, kind, items))


def _fold(lower: Any, kind: ItemSequence, items: Any, result: Any, step: Any) -> Any:
    """Start from zero, and replace the total with `step(total, item)` for each item."""
    build = lower.builder
    total = cgutils.alloca_once_value(build, lower.context.get_constant(result, 0))
    with cgutils.for_range(build, _length(build, kind, items)) as loop:
        build.store(step(build.load(total), _item(build, kind, items, loop.index)), total)
    return build.load(total)


def _sum(kind: Any) -> Operation:
    result = common_type(_items(kind).dtype)
    kinds = [result, kind.dtype]

    def emit(lower: Any, items: Any) -> Any:
        add = basic("add", *kinds)
        return _fold(lower, kind, items, result, lambda *pair: lower.run(add, kinds, pair))

    return Operation(result, [kind], emit)


def _contains(kind: Any, wanted: Any) -> Operation:
    def emit(lower: Any, items: Any, value: Any) -> Any:
        build = lower.builder

        def equals(item_kind: Any, item: Any) -> Any:
            return lower.run(compare("==", wanted, item_kind), [wanted, item_kind], [value, item])

        if isinstance(kind, types.BaseTuple):
            matches = map(equals, kind, cgutils.unpack_tuple(build, items, len(kind)))
            return reduce(build.or_, matches, cgutils.false_bit)
        item_kind = _items(kind).dtype
        return _fold(
            lower, kind, items, BOOL, lambda found, item: build.or_(found, equals(item_kind, item))
        )

    return Operation(BOOL, [kind, wanted], emit)


@lower_builtin("getiter", ItemSequence)  # type: ignore[untyped-decorator]
def _iterate(context: Any, build: Any, signature: Any, values: Any) -> Any:
    iterator = context.make_helper(build, signature.return_type)
    iterator.items = values[0]
    iterator.index = cgutils.alloca_once_value(build, WORD(0))
    return iterator._getvalue()


@lower_builtin("iternext", ItemIterator)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _next(context: Any, build: Any, signature: Any, values: Any, result: Any) -> None:
    kind = signature.args[0].items
    iterator = context.make_helper(build, signature.args[0], values[0])
    index = build.load(iterator.index)
    more = build.icmp_signed("<", index, _length(build, kind, iterator.items))
    result.set_valid(more)
    with build.if_then(more):
        result.yield_(_item(build, kind, iterator.items, index))
        build.store(build.add(index, WORD(1)), iterator.index)


def _size(kind: Any) -> int:
    if not isinstance(kind, RecordPointer | ArrayPointer):
        raise TypingError(f"expected a record or an array, not {kind}")
    return ctypes.sizeof(kind.ctype)


def _clear(kind: Any) -> Operation:
    size = WORD(_size(kind))
    return Operation(
        NOTHING, [kind], lambda lower, start: cgutils.memset(lower.builder, start, size, 0)
    )


def regular_chunks(length: int, most: int) -> list[range]:
    """Ranges that cover `length` places and are a power of two long. The last may overlap."""
    width = min(most, 1 << (length.bit_length() - 1))
    starts = (*range(0, length - width, width), length - width)
    return [range(start, start + width) for start in starts]


def _vectors_of(build: Any, start: Any, size: int) -> list[Any]:
    """The addresses of vectors that cover so many bytes."""
    chunks = regular_chunks(size, VECTOR_BYTES)
    lane = ir.IntType(min(64, 8 * len(chunks[0])))
    kind = ir.VectorType(lane, 8 * len(chunks[0]) // lane.width).as_pointer()
    return [build.bitcast(_offset(build, start, WORD(chunk.start)), kind) for chunk in chunks]


def _copy(target: Any, source: Any) -> Operation:
    size = _size(target)
    if size != _size(source):
        raise TypingError(f"cannot copy {_size(source)} bytes of {source} over {size} of {target}")

    def emit(lower: Any, to: Any, start: Any) -> None:
        build = lower.builder
        if size not in COPIED_IN_REGISTERS:
            cgutils.raw_memmove(build, to, start, WORD(size), 1)
            return
        values = [build.load(address, align=1) for address in _vectors_of(build, start, size)]
        for value, address in zip(values, _vectors_of(build, to, size), strict=True):
            build.store(value, address, align=1)

    return Operation(NOTHING, [target, source], emit)


def _differs(first: Any, second: Any) -> Operation:
    if _size(first) != _size(second):
        raise TypingError(f"cannot compare {first} with {second}, which has another size")

    def emit(lower: Any, *starts: Any) -> Any:
        build = lower.builder
        pairs = zip(*(_vectors_of(build, start, _size(first)) for start in starts), strict=True)
        changes = [build.xor(build.load(a, align=1), build.load(b, align=1)) for a, b in pairs]
        lane, count = changes[0].type.element, changes[0].type.count
        name = f"llvm.vector.reduce.or.v{count}i{lane.width}"
        return cgutils.is_not_null(build, intrinsic(lower, name, lane, reduce(build.or_, changes)))

    return Operation(BOOL, [first, second], emit)


def _reset(kind: Any) -> Operation:
    if not isinstance(kind, RecordPointer):
        raise TypingError(f"expected a record, not {kind}")

    def emit(lower: Any, start: Any) -> None:
        _copy(kind, kind).emit(lower, start, lower.program.constant(bytes(kind.ctype.blank())))

    return Operation(NOTHING, [kind], emit)


def scratch(ctype: Any) -> Operation:
    kind = RecordPointer(ctype)

    def emit(lower: Any) -> Any:
        with lower.builder.goto_entry_block():
            storage = lower.builder.alloca(ir.ArrayType(BYTE, _size(kind)))
            storage.align = 64 if _size(kind) >= 1024 else 16
        start = lower.builder.bitcast(storage, ADDRESS)
        _clear(kind).emit(lower, start)
        return start

    return Operation(kind, [], emit)


def overlay(ctype: Any, source: Any, position: Any) -> Operation:
    kind, raw = RecordPointer(ctype), Buffer(ctypes.c_int8, FLOAT32, None)
    check_conversion(source, raw, "the buffer")
    check_conversion(position, INT, "the offset")

    def emit(lower: Any, buffer: Any, offset: Any) -> Any:
        build = lower.builder
        last = build.sub(_length(build, raw, buffer), WORD(_size(kind)))
        outside = build.or_(
            build.icmp_signed("<", offset, WORD(0)), build.icmp_signed(">", offset, last)
        )
        lower.fail_if(outside, IndexError, "overlay outside its buffer")
        return _item_address(build, raw, buffer, offset)

    return Operation(kind, [raw, INT], emit)


def _bytes_of(kind: Any) -> Operation:
    size, raw = WORD(_size(kind)), Buffer(ctypes.c_int8, FLOAT32, None)

    def emit(lower: Any, start: Any) -> Any:
        return cgutils.make_anonymous_struct(lower.builder, [start, size])

    return Operation(raw, [kind], emit)


def _fetch_line(lower: Any, start: Any, offset: Any, writes: bool = False) -> None:
    signature = ir.FunctionType(ir.VoidType(), [ADDRESS, _INT32, _INT32, _INT32])
    hint = lower.module.declare_intrinsic("llvm.prefetch.p0", (), signature)
    lower.builder.call(
        hint, [lower.builder.gep(start, [offset]), _INT32(int(writes)), _INT32(3), _INT32(1)]
    )


def _prefetch(kind: Any) -> Operation:
    size = _size(kind)

    def emit(lower: Any, start: Any) -> None:
        # The last byte too, because the target need not start a line.
        for offset in (*range(0, size, CACHE_LINE), size - 1):
            _fetch_line(lower, start, WORD(offset))

    return Operation(NOTHING, [kind], emit)


def _prefetch_bytes(source: Any, position: Any, amount: Any) -> Operation:
    raw = Buffer(ctypes.c_int8, FLOAT32, None)
    for kind, wanted in ((source, raw), (position, INT), (amount, INT)):
        check_conversion(kind, wanted, "an argument of prefetch_bytes")

    def emit(lower: Any, buffer: Any, offset: Any, size: Any) -> None:
        build = lower.builder
        start = build.gep(build.extract_value(buffer, 0), [offset])
        with cgutils.for_range_slice(build, WORD(0), size, WORD(CACHE_LINE)) as (line, _):
            _fetch_line(lower, start, line, writes=True)
        _fetch_line(lower, start, build.sub(size, WORD(1)), writes=True)

    return Operation(NOTHING, [raw, INT, INT], emit)


OVERLOADS: dict[Any, Overload] = {
    operator.getitem: _get_item,
    operator.contains: _contains,
    len: _len,
    sum: _sum,
    record.bytes_of: _bytes_of,
    record.clear: _clear,
    record.copy: _copy,
    record.differs: _differs,
    record.reset: _reset,
    record.prefetch: _prefetch,
    record.prefetch_bytes: _prefetch_bytes,
}
