"""Calls of functions, switches and hooks, typed from annotations alone, and returns."""

import inspect
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.errors import TypingError

from anachrony_env.native.compiler.subset import kinds_of
from anachrony_env.native.compiler.types import (
    FLOAT64,
    INT,
    NOTHING,
    WORD,
    Operation,
    check_conversion,
    type_of_constant,
    type_of_kind,
)
from anachrony_env.native.dispatch import AnyHook, ExclusiveHook, Hook

MOST_INLINED_CASES = 24
"""Inlining a larger switch's functions gains nothing, and makes one that is slow to compile."""


@cache
def signature_of(function: Any) -> Any:
    """The Numba signature that a function's annotations give it."""
    kinds = kinds_of(function)
    return type_of_kind(kinds.result)(*map(type_of_kind, kinds.parameters.values()))


@cache
def _bind(function: Any, count: int, keywords: tuple[str, ...]) -> dict[str, Any]:
    """For each parameter, the position of its argument, or its default inside a list."""
    signature, plain = inspect.signature(function), count - len(keywords)
    try:
        bound = signature.bind(*range(plain), **{key: plain + i for i, key in enumerate(keywords)})
    except TypeError as error:
        raise TypingError(f"in the call of {function.__name__}: {error}") from None
    return {
        name: bound.arguments.get(name, [parameter.default])
        for name, parameter in signature.parameters.items()
    }


def call(function: Any, keywords: tuple[str, ...], *given: Any) -> Operation:
    """A direct call. The last of the `given` arguments are those named by `keywords`."""
    signature, sources = signature_of(function), _bind(function, len(given), keywords)
    kinds = [
        given[source] if isinstance(source, int) else type_of_constant(source[0], FLOAT64)
        for source in sources.values()
    ]
    for name, kind, wanted in zip(sources, kinds, signature.args, strict=True):
        check_conversion(kind, wanted, f"'{name}' of {function.__name__}")

    def emit(lower: Any, *values: Any) -> Any:
        arguments = [
            values[source] if isinstance(source, int) else lower.constant(source[0], kind)
            for source, kind in zip(sources.values(), kinds, strict=True)
        ]
        arguments = list(map(lower.convert, arguments, kinds, signature.args))
        callee = lower.program.declare(function)
        status, result = lower.call_conv.call_function(
            lower.builder, callee, signature.return_type, signature.args, arguments
        )
        lower.propagate(status)
        return result

    return Operation(signature.return_type, given, emit)


class _Cases:
    """Calls the functions of a table with the same arguments, and keeps the last result."""

    def __init__(
        self, lower: Any, table: Any, keywords: Any, given: Sequence[Any], values: Sequence[Any]
    ) -> None:
        self.lower, self.keywords, self.given, self.values = lower, keywords, given, values
        self.kind = signature_of(table.prototype).return_type
        self.result = cgutils.alloca_once(lower.builder, lower.context.get_value_type(self.kind))

    def call(self, function: Any) -> None:
        operation = call(function, self.keywords, *self.given)
        check_conversion(operation.result, self.kind, f"the result of {function.__name__}")
        value = self.lower.convert(
            operation.emit(self.lower, *self.values), operation.result, self.kind
        )
        self.lower.builder.store(value, self.result)


def switch(table: Any, keywords: tuple[str, ...], selector: Any, *given: Any) -> Operation:
    check_conversion(selector, INT, "the key")

    def emit(lower: Any, key: Any, *values: Any) -> Any:
        build, cases = lower.builder, _Cases(lower, table, keywords, given, values)
        functions = dict.fromkeys([table.prototype, *table.cases.values()])
        blocks = {function: build.append_basic_block() for function in functions}
        jump, end = build.switch(key, blocks[table.prototype]), build.append_basic_block()
        for number, function in table.cases.items():
            jump.add_case(WORD(int(number)), blocks[function])
        for function, block in blocks.items():
            build.position_at_end(block)
            cases.call(function)
            if len(functions) > MOST_INLINED_CASES:
                calls = (call for call in block.instructions if isinstance(call, ir.CallInstr))
                next(calls).attributes.add("noinline")
            build.branch(end)
        build.position_at_end(end)
        return build.load(cases.result)

    return Operation(signature_of(table.prototype).return_type, [INT, *given], emit)


def _is_on(build: Any, enabled: Any, bits: int) -> Any:
    return cgutils.is_not_null(build, build.and_(enabled, WORD(bits)))


def _call_each(cases: _Cases, table: Any, enabled: Any) -> None:
    build = cases.lower.builder
    cases.call(table.prototype)
    for bits, function in table.cases.items():
        with build.if_then(_is_on(build, enabled, bits)):
            cases.call(function)


def _call_until_true(cases: _Cases, table: Any, enabled: Any) -> None:
    build = cases.lower.builder
    cases.call(table.prototype)
    for bits, function in table.cases.items():
        undecided = build.not_(build.load(cases.result))
        with build.if_then(build.and_(undecided, _is_on(build, enabled, bits))):
            cases.call(function)


def _call_one(cases: _Cases, table: Any, enabled: Any) -> None:
    build = cases.lower.builder
    for (bits, function), (other_bits, other) in combinations(table.cases.items(), 2):
        both = build.and_(_is_on(build, enabled, bits), _is_on(build, enabled, other_bits))
        cases.lower.fail_if(both, ValueError, table.conflict(function, other))
    with build.if_then(build.not_(_is_on(build, enabled, sum(table.cases)))):
        cases.call(table.prototype)
    for bits, function in table.cases.items():
        with build.if_then(_is_on(build, enabled, bits)):
            cases.call(function)


_HOOKS = {Hook: _call_each, AnyHook: _call_until_true, ExclusiveHook: _call_one}


def hook(table: Any, keywords: tuple[str, ...], selector: Any, *given: Any) -> Operation:
    check_conversion(selector, INT, "the options that are on")

    def emit(lower: Any, enabled: Any, *values: Any) -> Any:
        cases = _Cases(lower, table, keywords, given, values)
        _HOOKS[type(table)](cases, table, enabled)
        return lower.builder.load(cases.result)

    return Operation(signature_of(table.prototype).return_type, [INT, *given], emit)


def returned(wanted: Any, kind: Any) -> Operation:
    """The conversion of a returned value to the annotated type."""
    if kind != NOTHING or wanted == NOTHING:
        check_conversion(kind, wanted, "the result")
        return Operation(wanted, [wanted], lambda lower, value: value)

    # Python ends a function with `return None` even after a `match` that covers every case.
    def emit(lower: Any, value: Any) -> Any:
        lower.fail_if(cgutils.true_bit, TypeError, "no value was returned")
        return lower.context.get_constant_null(wanted)

    return Operation(wanted, [kind], emit)


def _numba_builtin(function: Any, result: Any, operands: Sequence[Any]) -> Operation:
    def emit(lower: Any, *values: Any) -> Any:
        return lower.context.get_function(function, result(*operands))(lower.builder, values)

    return Operation(result, operands, emit)


def _range(first: Any, *others: Any) -> Operation:
    for kind in (first, *others):
        check_conversion(kind, INT, "an argument of range")
    return _numba_builtin(range, types.range_state64_type, [INT] * (1 + len(others)))


def _enumerate(items: Any, start: Any = None) -> Operation:
    if not isinstance(items, types.IterableType):
        raise TypingError(f"cannot loop over {items}")
    operands = [items] if start is None else [items, INT]
    return _numba_builtin(enumerate, types.EnumerateType(items), operands)


OVERLOADS: dict[Any, Any] = {range: _range, enumerate: _enumerate}
