"""Generates the CPython function through which Python calls a compiled entry.

It handles only well-formed positional calls. It hands any other to a Python function, which
either explains the mistake or calls again properly. `linker.py` supplies that function.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from anachrony_env.native.atomics import MAX_ARGUMENT_WORDS, BoundLoop
from anachrony_env.native.compiler.linker import (
    WrapperSlot,
    is_callable_from_python,
    wrapper_symbol,
)
from anachrony_env.native.compiler.subset import kinds_of
from anachrony_env.native.record import offset_of, size_of

_BYTE, _INT, _WORD, _REAL = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.DoubleType()
_OBJECT, _VOID = _BYTE.as_pointer(), ir.VoidType()
_NULL = _OBJECT(None)
# Py_buffer: buf, obj, len, and seven more words that are not read here.
_VIEW = ir.LiteralStructType([_OBJECT, _OBJECT, _WORD, ir.ArrayType(_WORD, 7)])
# PyArrayObject after its header: data, nd, dimensions, strides, base, descr and flags.
_NDARRAY = ir.LiteralStructType(
    [_OBJECT, _INT, _WORD.as_pointer(), _OBJECT, _OBJECT, _OBJECT, _INT]
)
_C_CONTIGUOUS = _INT(1)
_FASTCALL = ir.FunctionType(_OBJECT, [_OBJECT, _OBJECT.as_pointer(), _WORD, _OBJECT])
_PIECE = ir.FunctionType(_INT, [_OBJECT, _WORD, _WORD])
_PY_EQ = _INT(2)
_PYBUF_SIMPLE = _INT(0)  # which implies contiguous


def add_wrapper(callee: Any, function: Any) -> None:
    if is_callable_from_python(function):
        _Wrapper(callee).emit(function)


def _field(build: Any, loop: Any, name: str, kind: Any, index: int = 0) -> Any:
    if index >= MAX_ARGUMENT_WORDS:
        raise ValueError("a loop has too many parameters")
    offset = _WORD(offset_of(BoundLoop, name) + 8 * index)
    return build.bitcast(build.gep(loop, [offset]), kind.as_pointer())


class _Wrapper:
    def __init__(self, callee: Any) -> None:
        self.callee = callee
        self.function = ir.Function(callee.module, _FASTCALL, wrapper_symbol(callee.name))
        self.function.attributes.add("optsize")
        self.build = ir.IRBuilder(self.function.append_basic_block())
        self.slow_path = self.function.append_basic_block()
        self.view = self.build.alloca(_VIEW)

    def emit(self, function: Any) -> None:
        build, kinds = self.build, kinds_of(function)
        _, objects, count, keywords = self.function.args
        self.require("==", keywords, _NULL)
        parameters = list(kinds.parameters.values())
        shared = len(parameters) - 2 if kinds.is_loop else len(parameters)

        def unboxed(index: int, kind: Any, slot: int) -> list[Any]:
            return self.unbox(build.load(build.gep(objects, [_WORD(index)])), kind, slot)

        def each_unboxed(first: int, stop: int) -> list[Any]:
            return [
                value
                for index in range(first, stop)
                for value in unboxed(index, parameters[index], WrapperSlot.FIRST_KIND + index)
            ]

        self.require(">=", count, _WORD(shared))
        arguments = each_unboxed(0, shared)
        if kinds.is_loop:
            with build.if_then(build.icmp_signed("==", count, _WORD(shared + 1))):
                (loop,) = unboxed(shared, BoundLoop, WrapperSlot.BOUND_LOOP)
                self.bind(loop, arguments, kinds.result)
                build.ret(self.box(None, None))
        self.require("==", count, _WORD(len(parameters)))
        arguments += each_unboxed(shared, len(parameters))
        thread = self.api("PyEval_SaveThread", _OBJECT)
        status, answer = self.call(build, arguments)
        self.callee.attributes.add("noinline")
        self.api("PyEval_RestoreThread", _VOID, thread)
        with build.if_then(build.icmp_signed("!=", status, _INT(0)), likely=False):
            number = self.api("PyLong_FromLongLong", _OBJECT, build.sext(status, _WORD))
            nothing = self.api("PyObject_CallOneArg", _OBJECT, self.slot(WrapperSlot.RAISE), number)
            self.api("Py_DecRef", _VOID, number)
            build.ret(nothing)
        build.ret(self.box(answer, kinds.result))

        build.position_at_end(self.slow_path)
        self.api("PyErr_Clear", _VOID)
        retry = self.slot(WrapperSlot.RETRY)
        build.ret(self.api("PyObject_Vectorcall", _OBJECT, retry, objects, count, keywords))

    def call(self, build: Any, arguments: list[Any]) -> tuple[Any, Any]:
        """The entry's status and result."""
        pair = build.call(self.callee, arguments)
        return build.extract_value(pair, 0), build.extract_value(pair, 1)

    def bind(self, loop: Any, arguments: list[Any], result: Any) -> None:
        """Fill a `BoundLoop`, with a function that reads the arguments back and calls the entry."""
        piece = ir.Function(self.callee.module, _PIECE, f"{self.callee.name}.piece")
        piece.linkage = "internal"
        build, (own, first, stop) = ir.IRBuilder(piece.append_basic_block()), piece.args
        loaded = []
        for index, value in enumerate(arguments):
            self.build.store(value, _field(self.build, loop, "arguments", value.type, index))
            loaded.append(build.load(_field(build, own, "arguments", value.type, index)))
        status, answer = self.call(build, [*loaded, first, stop])
        if result is int:
            with build.if_then(build.icmp_signed("==", status, _INT(0))):
                total = _field(build, own, "total", _WORD)
                build.atomic_rmw("add", total, answer, "monotonic")
        build.ret(status)
        self.build.store(piece, _field(self.build, loop, "function", piece.type))
        self.build.store(_WORD(0), _field(self.build, loop, "total", _WORD))

    def api(self, name: str, result: Any, *arguments: Any) -> Any:
        module, kind = self.callee.module, ir.FunctionType(result, [a.type for a in arguments])
        function = module.globals.get(name) or ir.Function(module, kind, name)
        return self.build.call(function, arguments)

    def slot(self, index: int) -> Any:
        return self.api("PyTuple_GetItem", _OBJECT, self.function.args[0], _WORD(int(index)))

    def require(self, symbol: str, left: Any, right: Any) -> None:
        passed = self.function.append_basic_block()
        self.build.cbranch(self.build.icmp_signed(symbol, left, right), passed, self.slow_path)
        self.build.position_at_end(passed)

    def unbox(self, argument: Any, kind: Any, slot: int) -> list[Any]:
        if kind is bool:
            truth = self.api("PyObject_IsTrue", _INT, argument)
            self.require(">=", truth, _INT(0))
            return [self.build.trunc(truth, _BYTE)]
        if kind is int or kind is float:
            name, result = (
                ("PyLong_AsLongLong", _WORD) if kind is int else ("PyFloat_AsDouble", _REAL)
            )
            number = self.api(name, result, argument)
            self.require("==", self.api("PyErr_Occurred", _OBJECT), _NULL)
            return [number]
        expected = self.slot(slot)
        if isinstance(kind, np.dtype):
            return self.unbox_array(argument, expected)
        # PyObject_IsInstance would be slow for a read-only record, whose class is a subclass.
        given = self.api("PyObject_Type", _OBJECT, argument)
        fits = self.api("PyType_IsSubtype", _INT, given, expected)
        self.api("Py_DecRef", _VOID, given)
        self.require("==", fits, _INT(1))
        start, size = self.memory(argument)
        self.require(">=", size, _WORD(size_of(kind)))
        return [start]

    def unbox_array(self, argument: Any, expected: Any) -> list[Any]:
        """The start and length. Reading NumPy's own fields is much faster than asking for them."""
        build = self.build
        given = self.api("PyObject_Type", _OBJECT, argument)
        fits = self.api("PyType_IsSubtype", _INT, given, self.slot(WrapperSlot.NDARRAY))
        self.api("Py_DecRef", _VOID, given)
        self.require("==", fits, _INT(1))
        fields = build.gep(argument, [_WORD(object.__basicsize__)])
        array = build.load(build.bitcast(fields, _NDARRAY.as_pointer()))
        start, axes, shape, _, _, dtype, flags = cgutils.unpack_tuple(build, array)
        same = self.api("PyObject_RichCompareBool", _INT, dtype, expected, _PY_EQ)
        self.require("==", same, _INT(1))
        self.require("!=", build.and_(flags, _C_CONTIGUOUS), _INT(0))
        length = cgutils.alloca_once_value(build, _WORD(1))
        with cgutils.for_range(build, axes) as axis:
            side = build.load(build.gep(shape, [axis.index]))
            build.store(build.mul(build.load(length), side), length)
        return [start, build.load(length)]

    def memory(self, argument: Any) -> tuple[Any, Any]:
        refused = self.api("PyObject_GetBuffer", _INT, argument, self.view, _PYBUF_SIMPLE)
        self.require("==", refused, _INT(0))
        view = self.build.load(self.view)
        # The caller's reference keeps the memory alive until the call returns.
        self.api("PyBuffer_Release", _VOID, self.view)
        return self.build.extract_value(view, 0), self.build.extract_value(view, 2)

    def box(self, value: Any, kind: Any) -> Any:
        if kind is None:
            none = self.slot(WrapperSlot.NONE)
            self.api("Py_IncRef", _VOID, none)
            return none
        if kind is bool:
            return self.api("PyBool_FromLong", _OBJECT, self.build.zext(value, _WORD))
        name = "PyLong_FromLongLong" if kind is int else "PyFloat_FromDouble"
        return self.api(name, _OBJECT, value)
