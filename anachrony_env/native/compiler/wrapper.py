"""Generates the CPython function through which Python calls a compiled entry.

It handles only well-formed positional calls. It hands any other to a Python function, which
either explains the mistake or calls again properly. `linker.py` supplies that function.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from anachrony_env.native.compiler.linker import (
    WrapperSlot,
    is_callable_from_python,
    wrapper_symbol,
)
from anachrony_env.native.compiler.subset import kinds_of
from anachrony_env.native.record import size_of

_BYTE, _INT, _WORD, _REAL = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.DoubleType()
_OBJECT, _VOID = _BYTE.as_pointer(), ir.VoidType()
_NULL = _OBJECT(None)
# Py_buffer: buf, obj, len, and seven more words that are not read here.
_VIEW = ir.LiteralStructType([_OBJECT, _OBJECT, _WORD, ir.ArrayType(_WORD, 7)])
_FASTCALL = ir.FunctionType(_OBJECT, [_OBJECT, _OBJECT.as_pointer(), _WORD, _OBJECT])
_PY_EQ = _INT(2)
_PYBUF_SIMPLE = _INT(0)  # which implies contiguous


def add_wrapper(callee: Any, function: Any) -> None:
    if is_callable_from_python(function):
        _Wrapper(callee).emit(function)


class _Wrapper:
    def __init__(self, callee: Any) -> None:
        self.callee = callee
        self.function = ir.Function(callee.module, _FASTCALL, wrapper_symbol(callee.name))
        self.build = ir.IRBuilder(self.function.append_basic_block())
        self.slow_path = self.function.append_basic_block()
        self.view = self.build.alloca(_VIEW)
        self.result = self.build.alloca(callee.args[0].type.pointee)

    def emit(self, function: Any) -> None:
        build, kinds = self.build, kinds_of(function)
        _, objects, count, keywords = self.function.args
        self.require("==", count, _WORD(len(kinds.parameters)))
        self.require("==", keywords, _NULL)
        arguments = [self.result]
        for index, kind in enumerate(kinds.parameters.values()):
            arguments += self.unbox(build.load(build.gep(objects, [_WORD(index)])), kind, index)
        thread = self.api("PyEval_SaveThread", _OBJECT)
        status = build.call(self.callee, arguments)
        self.callee.attributes.add("noinline")
        self.api("PyEval_RestoreThread", _VOID, thread)
        with build.if_then(build.icmp_signed("!=", status, _INT(0)), likely=False):
            number = self.api("PyLong_FromLongLong", _OBJECT, build.sext(status, _WORD))
            nothing = self.api("PyObject_CallOneArg", _OBJECT, self.slot(WrapperSlot.RAISE), number)
            self.api("Py_DecRef", _VOID, number)
            build.ret(nothing)
        build.ret(self.box(build.load(self.result), kinds.result))

        build.position_at_end(self.slow_path)
        self.api("PyErr_Clear", _VOID)
        retry = self.slot(WrapperSlot.RETRY)
        build.ret(self.api("PyObject_Vectorcall", _OBJECT, retry, objects, count, keywords))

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

    def unbox(self, argument: Any, kind: Any, index: int) -> list[Any]:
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
        expected = self.slot(WrapperSlot.FIRST_KIND + index)
        if isinstance(kind, np.dtype):
            dtype = self.api("PyObject_GetAttr", _OBJECT, argument, self.slot(WrapperSlot.DTYPE))
            self.require("!=", dtype, _NULL)
            same = self.api("PyObject_RichCompareBool", _INT, dtype, expected, _PY_EQ)
            self.api("Py_DecRef", _VOID, dtype)
            self.require("==", same, _INT(1))
            start, size = self.memory(argument)
            return [start, self.build.udiv(size, _WORD(kind.itemsize))]
        # PyObject_IsInstance would be slow for a read-only record, whose class is a subclass.
        given = self.api("PyObject_Type", _OBJECT, argument)
        fits = self.api("PyType_IsSubtype", _INT, given, expected)
        self.api("Py_DecRef", _VOID, given)
        self.require("==", fits, _INT(1))
        start, size = self.memory(argument)
        self.require(">=", size, _WORD(size_of(kind)))
        return [start]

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
