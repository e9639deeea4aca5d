"""Turns a function into Numba IR with its globals resolved and its operations as overloads."""

import inspect
from collections.abc import Hashable, Iterator
from functools import cache, partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import bytecode, interpreter, ir
from numba.core.errors import TypingError

from anachrony_env.native import record
from anachrony_env.native.compiler import arithmetic, calls, concurrency, memory, vectors
from anachrony_env.native.compiler.subset import is_enumeration, is_fast_math, is_record
from anachrony_env.native.compiler.types import FLOAT32, FLOAT64, Overload
from anachrony_env.native.dispatch import DispatchTable, Switch
from anachrony_env.native.vectors import column

OVERLOADS = arithmetic.OVERLOADS | memory.OVERLOADS | calls.OVERLOADS
OVERLOADS |= concurrency.OVERLOADS | vectors.OVERLOADS
_TAKE_A_CLASS: dict[Any, Overload] = {
    record.scratch: memory.scratch,
    record.overlay: memory.overlay,
}
_LEFT_TO_NUMBA = {
    "build_tuple",
    "exhaust_iter",
    "getiter",
    "iternext",
    "pair_first",
    "pair_second",
    "static_getitem",
}
_DYNAMIC: Any = object()
"""Stands for a value that is known only at run time."""


def real_type(function: Any) -> Any:
    """The type of float constants and of real() fields in a function."""
    return FLOAT32 if is_fast_math(function) else FLOAT64


class _BytecodeReader(interpreter.Interpreter):  # type: ignore[misc]
    """Numba's reader, corrected where it departs from Python."""

    def op_TO_BOOL(self, inst: Any, val: str, res: str) -> None:  # noqa: N802
        # Numba leaves the value as it is, but from Python 3.13 this is all that `not not x` does.
        convert = self.store(ir.Global("bool", bool, self.loc), f"$to_bool{inst.offset}")
        self.store(ir.Expr.call(convert, (self.get(val),), (), self.loc), res)

    def _remove_unused_temporaries(self) -> None:
        # Numba also merges a temporary into the variable that it is assigned to, which loses the
        # value of `(x := y)`.
        unused = self.assigner.unused_dests
        self.current_block.body = [
            statement
            for statement in self.current_block.body
            if not (
                isinstance(statement, ir.Assign)
                and statement.target.is_temp
                and statement.target.name in unused
            )
        ]


def translate(function: Any) -> Any:
    identity = bytecode.FunctionIdentity.from_function(function)
    code = _BytecodeReader(identity).interpret(bytecode.ByteCode(identity))
    _Rewriter(function, code).run()
    return code


@cache
def _parameters(overload: Overload) -> inspect.Signature:
    return inspect.signature(overload)


def _operation(overload: Overload, operands: list[Any], loc: Any) -> Any:
    return ir.Expr("operation", loc, overload=overload, operands=operands)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.float32)


class _Rewriter:
    def __init__(self, function: Any, code: Any) -> None:
        self.function, self.code, self.real = function, code, real_type(function)
        self.definitions: dict[str, list[Any]] = {}
        for block in code.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                self.definitions.setdefault(assignment.target.name, []).append(assignment.value)

    def run(self) -> None:
        for block in self.code.blocks.values():
            block.body = [new for old in block.body for new in self.statement(old, block.scope)]
        defined = {
            assignment.target.name
            for block in self.code.blocks.values()
            for assignment in block.find_insts(ir.Assign)
        }
        for block in self.code.blocks.values():
            for statement in block.body:
                for variable in statement.list_vars():
                    if variable.name not in defined:
                        problem = f"{self.known(variable)!r} cannot be used as a value"
                        raise TypingError(problem, loc=statement.loc)

    def known(self, value: Any, seen: tuple[str, ...] = ()) -> Any:
        """The Python object that an IR value always stands for, or `_DYNAMIC`."""
        if isinstance(value, ir.Global | ir.FreeVar | ir.Const):
            if value.value is ir.UNDEFINED:
                raise TypingError(f"'{value.name}' is not defined", loc=value.loc)
            return value.value
        if isinstance(value, ir.Var) and value.name not in seen:
            found = _DYNAMIC
            for definition in self.definitions.get(value.name, ()):
                one = self.known(definition, (*seen, value.name))
                # Numbers are left to LLVM: following them through loops would be slow.
                if (
                    one is _DYNAMIC
                    or _is_number(one)
                    or (found is not _DYNAMIC and found is not one)
                ):
                    return _DYNAMIC
                found = one
            return found
        if isinstance(value, ir.Expr) and value.op == "getattr":
            owner = self.known(value.value, seen)
            if isinstance(owner, ModuleType) or is_enumeration(owner):
                if not hasattr(owner, value.attr):
                    raise TypingError(f"{owner.__name__} has no '{value.attr}'", loc=value.loc)
                return getattr(owner, value.attr)
        if isinstance(value, ir.Expr) and value.op == "call" and len(value.args) == 1:
            callee = self.known(value.func, seen)
            if _is_exception(callee) and isinstance(text := self.known(value.args[0]), str):
                return callee(text)
        if isinstance(value, ir.Expr) and value.op == "build_tuple" and value.items:
            # From Python 3.13, a call's keywords are a tuple of names, which only Numba reads.
            items = tuple(self.known(item, seen) for item in value.items)
            if all(isinstance(item, str) for item in items):
                return items
        return _DYNAMIC

    def statement(self, old: Any, scope: Any) -> Iterator[Any]:
        loc = old.loc
        if isinstance(old, ir.Assign):
            value = self.value(old.value, loc)
            if value is not None:
                yield ir.Assign(value, old.target, loc)
        elif isinstance(old, ir.SetAttr):
            store = _operation(partial(memory.set_field, old.attr), [old.target, old.value], loc)
            yield ir.Assign(store, scope.make_temp(loc), loc)
        elif isinstance(old, ir.SetItem):
            store = _operation(memory.set_item, [old.target, old.index, old.value], loc)
            yield ir.Assign(store, scope.make_temp(loc), loc)
        elif isinstance(old, ir.Raise):
            error = self.known(old.exception)
            error = error() if _is_exception(error) else error
            if not isinstance(error, Exception):
                raise TypingError('only raise SomeError("constant text") compiles', loc=loc)
            yield ir.StaticRaise(type(error), error.args, loc)
        elif isinstance(old, ir.Jump | ir.Branch | ir.Return):
            yield old
        else:
            raise TypingError("this statement does not compile", loc=loc)

    def value(self, old: Any, loc: Any) -> Any:
        """The new right-hand side, or None for an object that exists only while compiling."""
        known = self.known(old)
        if known is _DYNAMIC:
            return self.expression(old, loc) if isinstance(old, ir.Expr) else old
        if known is None or _is_number(known):
            return ir.Const(known, loc)
        if isinstance(known, tuple) or is_enumeration(known):
            if not all(map(_is_number, known)):
                return None
            if isinstance(old, ir.Var | ir.Const):
                return old
            return _operation(partial(memory.table, tuple(known), self.real), [], loc)
        return None

    def expression(self, old: Any, loc: Any) -> Any:
        match old.op:
            case "call":
                return self.call(old, loc)
            case "getattr":
                return _operation(partial(memory.get_field, old.attr, self.real), [old.value], loc)
            case "cast":
                result = calls.signature_of(self.function).return_type
                return _operation(partial(calls.returned, result), [old.value], loc)
            case "getitem":
                return self.builtin(old.fn, [old.value, old.index], loc)
            case "unary":
                return self.builtin(old.fn, [old.value], loc)
            case "binop":
                return self.builtin(old.fn, [old.lhs, old.rhs], loc)
            case "inplace_binop":
                return self.builtin(old.immutable_fn, [old.lhs, old.rhs], loc)
            case "null":
                return None
        if old.op not in _LEFT_TO_NUMBA:
            raise TypingError(f"this expression ({old.op}) does not compile", loc=loc)
        return old

    def builtin(self, function: Any, operands: list[Any], loc: Any) -> Any:
        name = getattr(function, "__name__", function)
        if not isinstance(function, Hashable) or function not in OVERLOADS:
            raise TypingError(f"'{name}' does not compile", loc=loc)
        try:
            _parameters(OVERLOADS[function]).bind(*operands)
        except TypeError:
            problem = f"'{name}' does not compile with {len(operands)} argument(s)"
            raise TypingError(problem, loc=loc) from None
        return _operation(
            partial(vectors.or_lanewise, function, OVERLOADS[function]), operands, loc
        )

    def call(self, old: Any, loc: Any) -> Any:
        callee, keywords = self.known(old.func), tuple(name for name, _ in old.kws)
        operands = [*old.args, *(value for _, value in old.kws)]
        if callee is _DYNAMIC or old.vararg or old.varkwarg:
            raise TypingError("only plain calls of global functions compile", loc=loc)
        if _is_exception(callee):
            raise TypingError('only raise SomeError("constant text") compiles', loc=loc)
        if isinstance(callee, DispatchTable) and old.args:
            overload = calls.switch if isinstance(callee, Switch) else calls.hook
            return _operation(partial(overload, callee, keywords), operands, loc)
        if callee is column and len(old.args) == 2:
            return _operation(partial(vectors.column, self.known(operands[1])), operands[:1], loc)
        if isinstance(callee, FunctionType) and callee not in OVERLOADS | _TAKE_A_CLASS:
            return _operation(partial(calls.call, callee, keywords), operands, loc)
        if keywords and (callee, keywords) != (enumerate, ("start",)):
            raise TypingError("a built-in takes no keyword arguments when compiled", loc=loc)
        first = self.known(operands[0]) if operands else _DYNAMIC
        if callee in _TAKE_A_CLASS:
            if not is_record(first):
                raise TypingError(f"{callee.__name__} needs a record class first", loc=loc)
            return _operation(partial(_TAKE_A_CLASS[callee], first), operands[1:], loc)
        if callee is len and (isinstance(first, tuple) or is_enumeration(first)):
            return ir.Const(len(first), loc)
        if is_enumeration(callee):
            return _operation(partial(arithmetic.member, callee), operands, loc)
        return self.builtin(callee, operands, loc)


def _is_exception(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, Exception)
