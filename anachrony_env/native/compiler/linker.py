"""Loads an object file into this process and gives Python its entries. Needs only llvmlite."""

import ctypes
import inspect
import operator
import os
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from functools import cache
from typing import Any, NoReturn

import llvmlite.binding as llvm
import numpy as np

from anachrony_env.native.atomics import BoundLoop
from anachrony_env.native.compiler.subset import kinds_of

_METH_FASTCALL_WITH_KEYWORDS = 0x82
_keep_alive: list[Any] = []
"""Loaded code stays for the life of the process, because other units call into it."""


class WrapperSlot(IntEnum):
    """Positions in the tuple that a generated wrapper gets as `self`."""

    RETRY = 0
    RAISE = 1
    NONE = 2
    NDARRAY = 3
    BOUND_LOOP = 4
    FIRST_KIND = 5


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@cache
def host() -> tuple[str, str, str]:
    """The platform, the processor and its features. As in Numba, two variables can name them."""
    name = os.environ.get("NUMBA_CPU_NAME")
    features = os.environ.get("NUMBA_CPU_FEATURES", "" if name == "generic" else None)
    if features is None:
        try:
            # LLVM uses SSE4a for some shuffles of bytes, and AMD's processors run it slowly.
            features = llvm.get_host_cpu_features().flatten().replace("+sse4a", "-sse4a")
        except RuntimeError:
            features = ""
    return llvm.get_process_triple(), name or llvm.get_host_cpu_name(), features


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, cpu, features = host()
    target = llvm.Target.from_triple(triple)
    if triple.startswith("x86_64") and "linux" in triple:
        # Calls are then direct. It needs a unit's code and data side by side: see `link`.
        return target.create_target_machine(cpu, features, 3, "pic", "small", jit=True)
    # The relocation model that Numba chooses for the same loader.
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu=cpu, features=features, opt=3, reloc=reloc, jit=True)


def wrapper_symbol(symbol: str) -> str:
    return f"{symbol}.python"


def is_callable_from_python(function: Any) -> bool:
    return any(kinds_of(function).result is kind for kind in (int, bool, float, None))


def link(code: bytes, symbols: Iterable[str]) -> Any:
    """Load an object file, and let those loaded later call `symbols`."""
    # llvmlite's own memory manager reserves one block for the whole file.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine(), use_lmm=True)
    # LLVM reads the bytes in place.
    _keep_alive.append((engine, code))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    for symbol in symbols:
        llvm.add_symbol(symbol, engine.get_function_address(symbol))
    return engine


def python_function(
    engine: Any, symbol: str, function: Any, errors: Mapping[int, Any]
) -> Callable[..., Any]:
    """A built-in function that runs the compiled `function` without the GIL."""
    signature, kinds = inspect.signature(function), kinds_of(function).parameters

    def retry(*args: Any, **kwargs: Any) -> Any:
        binds = kinds_of(function).is_loop and bool(args) and type(args[-1]) is BoundLoop
        try:
            bound = signature.bind(*((*args[:-1], 0, 0) if binds else args), **kwargs)
        except TypeError as error:
            raise TypeError(f"{function.__name__}(): {error}") from None
        bound.apply_defaults()
        checked = [
            _checked(f"'{name}' of {function.__name__}", value, kinds[name])
            for name, value in bound.arguments.items()
        ]
        return compiled(*checked[:-2], args[-1]) if binds else compiled(*checked)

    def fail(number: int) -> NoReturn:
        module, name, arguments = errors[number]
        raise pkgutil.resolve_name(f"{module}:{name}")(*arguments)

    definition = _MethodDefinition(
        function.__name__.encode(),
        engine.get_function_address(wrapper_symbol(symbol)),
        _METH_FASTCALL_WITH_KEYWORDS,
        (function.__doc__ or "").encode(),
    )
    # Never freed: the function reads it as it is destroyed, in any order at shutdown.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(definition))
    create = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
    )(("PyCFunction_NewEx", ctypes.pythonapi))
    slots = (retry, fail, None, np.ndarray, BoundLoop, *kinds.values())
    compiled: Callable[..., Any] = create(ctypes.addressof(definition), slots, None)
    return compiled


def raise_error(compiled: Any, number: int) -> None:
    """Raise the error behind a status of a compiled function."""
    compiled.__self__[WrapperSlot.RAISE](number)


def _checked(what: str, value: Any, kind: Any) -> Any:
    """An argument in a form that the wrapper accepts."""
    given = type(value).__name__
    if isinstance(kind, np.dtype):
        if not isinstance(value, np.ndarray) or value.dtype != kind:
            given = f"one of {value.dtype}" if isinstance(value, np.ndarray) else given
            raise TypeError(f"{what} must be a NumPy array of {kind}, not {given}")
        if not value.flags.c_contiguous:
            raise ValueError(f"{what} must be a contiguous array")
        return value
    if kind is int and hasattr(value, "__index__"):
        if not -(1 << 63) <= operator.index(value) < 1 << 63:
            raise OverflowError(f"{what} must fit a signed 64-bit integer, unlike {value}")
        return operator.index(value)
    if kind is bool or (kind is float and hasattr(value, "__float__")):
        return kind(value)
    if not issubclass(type(value), kind):
        raise TypeError(f"{what} must be {kind.__name__}, not {given}")
    return value
