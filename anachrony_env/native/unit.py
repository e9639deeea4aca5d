"""Groups of plain functions that are compiled together, cached, and called from Python."""

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, cast

from anachrony_env.native.compiler import cache
from anachrony_env.native.compiler.child import ChildCompiler
from anachrony_env.native.compiler.subset import CompileError
from anachrony_env.native.dispatch import F
from anachrony_env.native.fork_safe import ForkSafe

__all__ = ["CompileError", "Unit", "say"]


def say(message: str) -> None:
    """Tell the user why something is slow."""
    with suppress(AttributeError, OSError):  # a program may have no stderr, or a broken one
        sys.stderr.write(f"anachrony: {message}\n")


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
        self._guard = ForkSafe()
        self._errors: dict[int, Any] = {}
        self._functions: dict[Any, Callable[..., Any]] | None = None
        self._child: ChildCompiler | None = None

    @cached_property
    def key(self) -> str:
        """The unit's name and a hash of everything that is compiled into it."""
        from anachrony_env.native.compiler.fingerprint import fingerprint  # imports llvmlite

        others = [unit.key for unit in self.uses]
        return f"{self.name}-{fingerprint(self.entries, self._imports(), others)}"

    @property
    def is_loaded(self) -> bool:
        return self._functions is not None

    def is_cached(self) -> bool:
        """Whether `load` can finish without compiling."""
        if self.is_loaded:
            return True
        return all(unit.is_cached() for unit in self.uses) and cache.read(self.key) is not None

    def load(self) -> None:
        """Load the machine code from the cache, compiling it first if it is not there."""
        with self._guard.lock:
            if self.is_loaded:
                return
            for unit in self.uses:
                unit.load()
            self._adopt(cache.fetch(self.key, self._compile, self._announce_wait))

    def try_load(self, address: str | None = None) -> bool:
        """Load a unit that uses no other, if that needs no wait for a compiler.

        With the unit's `address`, as `module:NAME`, this also starts a child process to compile it
        whenever no process is doing so. A later call raises `ChildProcessError` if that failed.
        """
        if self.uses:
            raise ValueError(f"the unit '{self.name}' uses others, so it may have to wait")
        # A thread that holds the lock is compiling, unless the unit is cached.
        if not self._guard.lock.acquire(blocking=self.is_cached()):
            return False
        try:
            if self.is_loaded:
                return True
            if built := cache.read(self.key) or self._from_child():
                self._adopt(built)
            elif address and not self._child and not cache.is_being_compiled(self.key):
                self._child = ChildCompiler(address, self.key)
            return self.is_loaded
        finally:
            self._guard.lock.release()

    def build(self) -> cache.ObjectCode:
        """Compile it in this process, whatever the cache holds."""
        from anachrony_env.native.compiler.program import compile_unit  # imports Numba

        return compile_unit(self._exports(), self._imports())

    def link(self, built: cache.ObjectCode) -> None:
        """Make this code the unit's. The units that it uses must be loaded."""
        from anachrony_env.native.compiler import linker

        for errors in (*(unit._errors for unit in self.uses), built.errors):
            self._errors |= errors
        exports = self._exports()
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

    def _adopt(self, built: cache.ObjectCode) -> None:
        if self._child:
            self._child.stop()
            self._child = None
        self.link(built)
        if cache.read(self.key) is None:
            say(
                f"compiling '{self.name}' will be repeated by every process, because it cannot be "
                f"stored in {cache.cache_folder() or 'a home folder'}. "
                "Set ANACHRONY_CACHE_DIR to a writable folder"
            )

    def _from_child(self) -> cache.ObjectCode | None:
        child = self._child
        if child is None or not child.has_ended():
            return None
        self._child, built = None, child.result()
        if built is None and (failure := child.failure()):
            raise ChildProcessError(failure)
        return built

    def _announce_wait(self) -> None:
        say(f"compiling '{self.name}' in another process; waiting for it")

    def _compile(self) -> cache.ObjectCode:
        once = " (once; it is then cached)" if cache.lock_file(self.key) else ""
        say(f"compiling '{self.name}'{once}")
        # Where the cache or its lock does not work, our own child may still be at it.
        if self._child and self._child.has_ended(timeout=None) and (built := self._child.result()):
            return built
        return self.build()
