"""A hash of everything that goes into a compiled unit, found without importing Numba.

It reads functions from memory, not from their files: a file edited after its import would
otherwise put the old code into the cache under the new key.
"""

import dis
import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numpy as np

from anachrony_env.native.compiler.linker import host
from anachrony_env.native.compiler.subset import (
    annotations_of,
    is_enumeration,
    is_fast_math,
    is_record,
    is_unrolled,
)
from anachrony_env.native.dispatch import DispatchTable
from anachrony_env.native.record import Repeated, Scalar

_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]
_LIBRARIES = ("math", "numpy")
_OWN_SOURCE = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
).hexdigest()


def fingerprint(entries: Iterable[Any], imported: Mapping[Any, str], others: Iterable[str]) -> str:
    """The key of a unit that calls the symbols in `imported`, from units with keys `others`."""
    dependencies = _Dependencies(imported)
    lines = [_toolchain(), *others, *map(dependencies.token, entries)]
    # The list grows as it is read.
    lines.extend(dependencies.describe(item) for item in dependencies.found)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:32]


@cache
def _toolchain() -> str:
    return repr((_OWN_SOURCE, sys.version, version("numba"), llvmlite.__version__, host()))


def _global_names(code: CodeType) -> Iterator[str]:
    # dis.get_instructions would take most of a second over the rules.
    data, high = code.co_code, 0
    for operation, low in zip(data[::2], data[1::2], strict=True):
        if operation == _LOAD_GLOBAL:
            yield code.co_names[(high | low) >> 1]
        high = (high | low) << 8 if operation == dis.EXTENDED_ARG else 0


class _Dependencies:
    def __init__(self, imported: Mapping[Any, str]) -> None:
        self.imported = imported
        self.found: list[Any] = []
        self.numbers: dict[int, int] = {}

    def token(self, value: Any, attributes: tuple[str, ...] = ()) -> str:
        """Text that stands for a value. Large things get a number and are described once."""
        if value is None or isinstance(value, int | float | str):
            return repr(value)
        if isinstance(value, ModuleType):
            if value.__name__ in _LIBRARIES:
                return value.__name__
            # Any name that the function uses may be one that it reads from this module.
            return " ".join(
                f"{name}={self.token(vars(value)[name], attributes[:at] + attributes[at + 1 :])}"
                for at, name in enumerate(attributes)
                if name in vars(value)
            )
        if id(value) not in self.numbers:
            self.numbers[id(value)] = len(self.found)
            self.found.append(value)
        return f"#{self.numbers[id(value)]}"

    def describe(self, value: Any) -> str:
        parts: Iterable[Any]
        if isinstance(value, FunctionType):
            return self.imported.get(value) or self.function(value)
        if isinstance(value, DispatchTable):
            parts = [value.prototype, *value.cases, *value.cases.values()]
        elif isinstance(value, tuple):
            parts = value
        elif is_enumeration(value):
            parts = [repr(value.__members__)]
        elif is_record(value):
            parts = [value.__name__, *value.SPECS, *value.SPECS.values()]
        elif isinstance(value, Repeated):
            parts = [value.item, value.length]
        elif isinstance(value, Scalar):
            parts = [value.ctype, value.default]
        elif isinstance(value, np.float32) or hasattr(value, "__origin__"):
            parts = [repr(value), *getattr(value, "__args__", ())]
        else:
            parts = [getattr(value, "__module__", ""), getattr(value, "__qualname__", "")]
        return f"{type(value).__name__}({', '.join(map(self.token, parts))})"

    def function(self, function: FunctionType) -> str:
        code, scope = function.__code__, function.__globals__
        keyword_defaults = function.__kwdefaults__ or {}
        used = [
            *code.co_consts,
            *(scope.get(name) for name in dict.fromkeys(_global_names(code))),
            *(cell.cell_contents for cell in function.__closure__ or ()),
            *(function.__defaults__ or ()),
            *keyword_defaults,
            *keyword_defaults.values(),
            *annotations_of(function).values(),
        ]
        # The name, file and lines appear in error messages.
        place = function.__name__, Path(code.co_filename).name, code.co_firstlineno
        body = code.co_code.hex(), code.co_linetable.hex(), code.co_names, code.co_varnames
        values = [self.token(value, code.co_names) for value in used]
        modes = is_fast_math(function), is_unrolled(function)
        return repr((place, body, modes, values))
