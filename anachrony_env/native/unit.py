"""Groups of plain functions that are compiled together, cached, and called from Python."""

import re
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, cast

from anachrony_env.native.compiler import cache
from anachrony_env.native.compiler.subset import CompileError, fast_math, unrolled
from anachrony_env.native.dispatch import F

__all__ = ["CompileError", "Unit", "fast_math", "unrolled"]


class Unit:
    """Some entry functions and everything that they call.

    Entries of the units in `uses` are called in place, not compiled again. Nothing is read
    from the functions until the unit is first used, so rules can register themselves until then.
    """

    def __init__(
        self, name: str, entries: Sequence[Callable[..., Any]], uses: Sequence["Unit"] = ()
    ) -> None:
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            raise ValueError(f"a unit's name may hold only letters, digits, _ . and -: {name!r}")
        self.name = name
        self.entries = tuple(dict.fromkeys(entries))
        self.uses = tuple(uses)
        self._lock = threading.Lock()
        self._errors: dict[int, Any] = {}
        self._functions: dict[Any, Callable[..., Any]] | None = None

    @cached_property
    def key(self) -> str:
        """The unit's name and a hash of everything that is compiled into it."""
        from anachrony_env.native.compiler.fingerprint import fingerprint  # imports llvmlite

        others = [unit.key for unit in self.uses]
        return f"{self.name}-{fingerprint(self.entries, self._imports(), others)}"

    def is_cached(self) -> bool:
        """Whether `load` can finish without compiling."""
        if self._functions is not None:
            return True
        return all(unit.is_cached() for unit in self.uses) and cache.read(self.key) is not None

    def load(self) -> None:
        """Load the machine code from the cache, compiling it first if it is not there."""
        with self._lock:
            if self._functions is not None:
                return
            from anachrony_env.native.compiler import linker

            for unit in self.uses:
                unit.load()
                self._errors |= unit._errors
            built, exports = cache.fetch(self.key, self._compile), self._exports()
            self._errors |= built.errors
            engine = linker.link(built.code, exports.values())
            self._functions = {
                function: linker.python_function(engine, symbol, function, self._errors)
                for function, symbol in exports.items()
                if linker.is_callable_from_python(function)
            }

    def compiled(self, function: F) -> F:
        """The compiled version of an entry. It releases the GIL while it runs."""
        if function not in self.entries:
            raise ValueError(f"{function.__name__} is not an entry of the unit '{self.name}'")
        self.load()
        assert self._functions is not None
        if function not in self._functions:
            raise TypeError(f"only compiled code can take the result of {function.__name__}")
        return cast(F, self._functions[function])

    def _exports(self) -> dict[Any, str]:
        return {function: f"{self.key}.{index}" for index, function in enumerate(self.entries)}

    def _imports(self) -> dict[Any, str]:
        return {
            function: symbol
            for unit in self.uses
            for function, symbol in (unit._imports() | unit._exports()).items()
            if function not in self.entries
        }

    def _compile(self) -> cache.ObjectCode:
        print(f"anachrony: compiling '{self.name}' (once; it is then cached)", file=sys.stderr)
        from anachrony_env.native.compiler.program import compile_unit  # imports Numba

        return compile_unit(self._exports(), self._imports())
