"""What the compiler reads from a plain function: its signature and its markers."""

import inspect
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any, get_args, get_origin

import numpy as np

from anachrony_env.native.record import Floats, Int8s, Int32s, Int64s, Record

_BUFFERS = ((Int8s, np.int8), (Int32s, np.int32), (Int64s, np.int64), (Floats, np.float32))


class CompileError(Exception):
    """A function is outside the subset of Python that compiles."""

    def __init__(self, function: Any, problem: str, line: int | None = None) -> None:
        code = function.__code__
        place = f"{code.co_filename}, line {line or code.co_firstlineno}"
        super().__init__(f"cannot compile {function.__qualname__} ({place}): {problem}")


def is_fast_math(function: Any) -> bool:
    return "fast_math" in vars(function)


def is_unrolled(function: Any) -> bool:
    return "unrolled" in vars(function)


def is_record(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Record)


def is_enumeration(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, IntEnum)


@dataclass(frozen=True)
class Kinds:
    """A signature. Each kind is int, bool, float, None, a record class or a buffer's dtype.

    A result can also be a tuple of kinds.
    """

    parameters: dict[str, Any]
    result: Any

    @property
    def is_loop(self) -> bool:
        """Whether threads can share the function's work, each with its own range of rows."""
        last = list(self.parameters.items())[-2:]
        is_range = [(name, kind is int) for name, kind in last] == [("first", True), ("stop", True)]
        return is_range and (self.result is None or self.result is int)


def annotations_of(function: Any) -> dict[str, Any]:
    try:
        return inspect.get_annotations(function, eval_str=True)
    except NameError as error:
        raise CompileError(function, f"an annotation cannot be read: {error}") from None


@cache
def kinds_of(function: Any) -> Kinds:
    code = function.__code__
    if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS | inspect.CO_GENERATOR):
        raise CompileError(function, "*args, **kwargs and generators do not compile")
    annotations = annotations_of(function)

    def kind(name: str, annotation: Any) -> Any:
        if annotation in (int, bool, float, None) or is_record(annotation):
            return annotation
        if is_enumeration(annotation):
            return int
        if name == "return" and get_origin(annotation) is tuple:
            return tuple(kind(name, item) for item in get_args(annotation))
        for buffer, scalar in _BUFFERS:
            if annotation == buffer:
                return np.dtype(scalar)
        raise CompileError(
            function,
            f"'{name}' must be annotated as int, an IntEnum, bool, float, a record, "
            "Int8s, Int32s, Int64s or Floats",
        )

    names = (*code.co_varnames[: code.co_argcount + code.co_kwonlyargcount], "return")
    kinds = {name: kind(name, annotations.get(name, ...)) for name in names}
    result = kinds.pop("return")
    return Kinds(kinds, result)
