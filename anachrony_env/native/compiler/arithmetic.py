"""Operators and numeric built-ins, with Python's results and no undefined behaviour.

Numba's own treat overflow, wide shifts and int(nan) as impossible, which would let the
optimiser drop a bounds check. Each also costs a search through all of its overloads.
"""

import math
import operator
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core.errors import TypingError

from anachrony_env.native.compiler.types import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT,
    WORD,
    Operation,
    Overload,
    is_number,
    is_real,
)


def common_type(*kinds: Any) -> Any:
    """The type that an operation works in. As in NumPy, a float32 operand decides it."""
    for kind in kinds:
        if not is_number(kind):
            raise TypingError(f"expected a number, not {kind}")
    return FLOAT32 if FLOAT32 in kinds else FLOAT64 if FLOAT64 in kinds else INT


def _integers(*kinds: Any) -> list[Any]:
    if common_type(*kinds) != INT:
        raise TypingError("this operator compiles for integers only")
    return [INT] * len(kinds)


def intrinsic(lower: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return lower.builder.call(lower.module.declare_intrinsic(name, (), kind), values)


def _real_function(lower: Any, name: str, *values: Any) -> Any:
    kind = values[0].type
    return intrinsic(lower, f"llvm.{name}.{kind.intrinsic_name}", kind, *values)


def basic(name: str, left: Any, right: Any) -> Operation:
    """Addition, subtraction or multiplication."""
    kind = common_type(left, right)

    def emit(lower: Any, a: Any, b: Any) -> Any:
        if kind == INT:
            return getattr(lower.builder, name)(a, b)
        return getattr(lower.builder, f"f{name}")(a, b, flags=lower.float_flags)

    return Operation(kind, [kind, kind], emit)


def _bitwise(name: str, left: Any, right: Any) -> Operation:
    operands = [BOOL, BOOL] if left == right == BOOL else _integers(left, right)
    return Operation(operands[0], operands, lambda lower, a, b: getattr(lower.builder, name)(a, b))


def _shift(leftward: bool, left: Any, right: Any) -> Operation:
    def emit(lower: Any, value: Any, count: Any) -> Any:
        build = lower.builder
        lower.fail_if(build.icmp_signed("<", count, WORD(0)), ValueError, "negative shift count")
        wide = build.icmp_signed(">", count, WORD(63))
        if leftward:
            return build.select(wide, WORD(0), build.shl(value, count))
        return build.ashr(value, build.select(wide, WORD(63), count))

    return Operation(INT, _integers(left, right), emit)


def _floor_divide(remainder: bool, left: Any, right: Any) -> Operation:
    def emit(lower: Any, a: Any, b: Any) -> Any:
        build = lower.builder
        lower.fail_if(build.icmp_signed("==", b, WORD(0)), ZeroDivisionError, "division by zero")
        # The processor traps on the least integer divided by -1.
        negates = build.icmp_signed("==", b, WORD(-1))
        a, b = build.select(negates, build.neg(a), a), build.select(negates, WORD(1), b)
        rest = build.srem(a, b)
        rounded_up = build.and_(
            build.icmp_signed("!=", rest, WORD(0)),
            build.icmp_signed("<", build.xor(rest, b), WORD(0)),
        )
        if remainder:
            return build.select(rounded_up, build.add(rest, b), rest)
        return build.sub(build.sdiv(a, b), build.zext(rounded_up, WORD))

    return Operation(INT, _integers(left, right), emit)


def _divide(left: Any, right: Any) -> Operation:
    kind = common_type(left, right, FLOAT64)

    def emit(lower: Any, a: Any, b: Any) -> Any:
        if kind == FLOAT64 and not lower.fast_math:
            zero = lower.builder.fcmp_ordered("==", b, b.type(0))
            lower.fail_if(zero, ZeroDivisionError, "division by zero")
        return lower.builder.fdiv(a, b, flags=lower.float_flags)

    return Operation(kind, [kind, kind], emit)


def _compared(build: Any, symbol: str, a: Any, b: Any) -> Any:
    if a.type == WORD:
        return build.icmp_signed(symbol, a, b)
    return (build.fcmp_unordered if symbol == "!=" else build.fcmp_ordered)(symbol, a, b)


def compare(symbol: str, left: Any, right: Any) -> Operation:
    kind = common_type(left, right)
    return Operation(BOOL, [kind, kind], lambda lower, a, b: _compared(lower.builder, symbol, a, b))


def _extreme(symbol: str, first: Any, second: Any, *others: Any) -> Operation:
    kind = common_type(first, second, *others)

    def emit(lower: Any, *values: Any) -> Any:
        build = lower.builder
        return reduce(lambda a, b: build.select(_compared(build, symbol, b, a), b, a), values)

    return Operation(kind, [kind] * (2 + len(others)), emit)


def _negate(operand: Any) -> Operation:
    kind = common_type(operand)
    name = "neg" if kind == INT else "fneg"
    return Operation(kind, [kind], lambda lower, value: getattr(lower.builder, name)(value))


def _absolute(operand: Any) -> Operation:
    kind = common_type(operand)

    def emit(lower: Any, value: Any) -> Any:
        if kind != INT:
            return _real_function(lower, "fabs", value)
        build = lower.builder
        return build.select(build.icmp_signed("<", value, WORD(0)), build.neg(value), value)

    return Operation(kind, [kind], emit)


def _convert(target: Any, operand: Any) -> Operation:
    common_type(operand)
    if target != INT or not is_real(operand):
        return Operation(target, [target], lambda lower, value: value)

    def emit(lower: Any, value: Any) -> Any:
        if not lower.fast_math:
            size = _real_function(lower, "fabs", value)
            too_large = lower.builder.fcmp_unordered(">=", size, value.type(2.0**63))
            lower.fail_if(too_large, ValueError, "this float does not fit an integer")
        return intrinsic(lower, f"llvm.fptosi.sat.i64.{value.type.intrinsic_name}", WORD, value)

    return Operation(INT, [operand], emit)


def _not(operand: Any) -> Operation:
    common_type(operand)
    return Operation(BOOL, [BOOL], lambda lower, value: lower.builder.not_(value))


def _invert(operand: Any) -> Operation:
    return Operation(INT, _integers(operand), lambda lower, value: lower.builder.not_(value))


def _math(name: str, refused: str | None, operand: Any) -> Operation:
    """A function of `math`. `refused` compares an argument outside its domain with zero."""
    common_type(operand)

    def emit(lower: Any, value: Any) -> Any:
        if lower.fast_math and operand == FLOAT32:
            narrow = lower.builder.fptrunc(value, ir.FloatType())
            return lower.builder.fpext(_real_function(lower, name, narrow), value.type)
        if refused and not lower.fast_math:
            outside = lower.builder.fcmp_ordered(refused, value, value.type(0))
            lower.fail_if(outside, ValueError, "math domain error")
        return _real_function(lower, name, value)

    return Operation(FLOAT64, [FLOAT64], emit)


def member(enumeration: Any, operand: Any) -> Operation:
    """A call of an IntEnum class, which checks that the value is one of its members."""

    def emit(lower: Any, value: Any) -> Any:
        build = lower.builder
        differs = [build.icmp_signed("!=", value, WORD(int(item))) for item in enumeration]
        lower.fail_if(reduce(build.and_, differs), ValueError, f"not a {enumeration.__name__}")
        return value

    return Operation(INT, _integers(operand), emit)


OVERLOADS: dict[Any, Overload] = {
    operator.add: partial(basic, "add"),
    operator.sub: partial(basic, "sub"),
    operator.mul: partial(basic, "mul"),
    operator.truediv: _divide,
    operator.floordiv: partial(_floor_divide, False),
    operator.mod: partial(_floor_divide, True),
    operator.and_: partial(_bitwise, "and_"),
    operator.or_: partial(_bitwise, "or_"),
    operator.xor: partial(_bitwise, "xor"),
    operator.lshift: partial(_shift, True),
    operator.rshift: partial(_shift, False),
    operator.eq: partial(compare, "=="),
    operator.ne: partial(compare, "!="),
    operator.lt: partial(compare, "<"),
    operator.le: partial(compare, "<="),
    operator.gt: partial(compare, ">"),
    operator.ge: partial(compare, ">="),
    operator.neg: _negate,
    operator.not_: _not,
    operator.invert: _invert,
    min: partial(_extreme, "<"),
    max: partial(_extreme, ">"),
    abs: _absolute,
    int: partial(_convert, INT),
    bool: partial(_convert, BOOL),
    float: partial(_convert, FLOAT64),
    np.float32: partial(_convert, FLOAT32),
    math.exp: partial(_math, "exp", None),
    math.log: partial(_math, "log", "<="),
    math.sqrt: partial(_math, "sqrt", "<"),
    math.tanh: partial(_math, "tanh", None),
}
