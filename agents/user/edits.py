"""Noticing that a user's file has changed since it was imported."""

import os
import re
import secrets
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec
from inspect import getattr_static
from pathlib import Path
from typing import NamedTuple

SHARED_NAMES = ("agents", "training")
"""Our packages whose names a user's project may use too."""
LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_OUR_PACKAGES = (*SHARED_NAMES, "anachrony_env", "anachrony_app")


class _Imported(NamedTuple):
    spec: ModuleSpec
    """Reloading a module gives it another."""
    source: bytes | None
    """None if the user's own program imported it, which then decides when to reload it."""


class _Imports:
    """The user's modules that named code has brought in, so that an edited one is read again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._modules: dict[str, _Imported] = {}
        self._tokens: set[str] = set()
        self._holds = 0

    @contextmanager
    def watching(self, folders: Sequence[Path]) -> Iterator[None]:
        before = set(sys.modules)
        try:
            yield
        finally:
            after = sys.modules.copy()
            with self._lock:
                for name in after.keys() - self._modules.keys() if after.keys() - before else ():
                    spec = _spec_of(after[name])
                    if spec and _is_watched(name, Path(str(spec.origin)), folders):
                        source = None if name in before else _source_of(spec)
                        self._modules[name] = _Imported(spec, source)

    @contextmanager
    def held(self) -> Iterator[None]:
        self.forget_edited(secrets.token_hex(8))
        with self._lock:
            self._holds += 1
        try:
            yield
        finally:
            with self._lock:
                self._holds -= 1

    def forget_edited(self, token: str) -> None:
        """Once for each token, drop the modules that have changed and those that mention them."""
        with self._lock:
            if self._holds or token in self._tokens:
                return
            self._tokens.add(token)
            stale = [name for name in self._modules if self._has_changed(name)]
            for name in stale:
                self._forget(name)
                word = re.compile(rb"\b%b\b" % re.escape(os.fsencode(name.rpartition(".")[2])))
                stale += [
                    other
                    for other, (_, source) in self._modules.items()
                    if source is not None and other not in stale
                    if word.search(source) or other.startswith(f"{name}.")
                ]

    def _has_changed(self, name: str) -> bool:
        spec, source = self._modules[name]
        is_reloaded = _spec_of(sys.modules.get(name)) is not spec
        return is_reloaded or (source is not None and _source_of(spec) not in (source, None))

    def _forget(self, name: str) -> None:
        """The old module stays as it is, for the agents that were made from it."""
        spec, source = self._modules.pop(name)
        if source is None or _spec_of(sys.modules.get(name)) is not spec:
            return
        del sys.modules[name]
        parent, _, child = name.rpartition(".")
        with suppress(AttributeError):
            delattr(sys.modules.get(parent), child)
        if spec.cached:  # Python misses an edit that keeps the size, within the same second
            with suppress(OSError):
                Path(spec.cached).unlink()


IMPORTS = _Imports()


@contextmanager
def unchanging_code() -> Iterator[None]:
    """Inside, a name keeps meaning the code that it meant on entry, whatever is edited."""
    with IMPORTS.held():
        yield


def _spec_of(module: object) -> ModuleSpec | None:
    # Asking a lazy module for an attribute would import it.
    spec = getattr_static(module, "__spec__", None)
    return spec if isinstance(spec, ModuleSpec) else None


def _source_of(spec: ModuleSpec) -> bytes | None:
    with suppress(OSError):
        return Path(str(spec.origin)).read_bytes()
    return None


def _is_watched(name: str, file: Path, folders: Sequence[Path]) -> bool:
    return is_users(name, file) and any(map(file.resolve().is_relative_to, folders))


def is_users(name: str, file: Path) -> bool:
    """Whether the module of this name is neither Python's, nor a library's, nor ours."""
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or not LIBRARY_FOLDERS.isdisjoint(file.parts):
        return False
    is_ours = top in _OUR_PACKAGES and file.is_relative_to(Path(__file__).parents[2] / top)
    return file.suffix == ".py" and not is_ours
