"""Importing a user's own code, from the working folder or from a file anywhere."""

import builtins
import hashlib
import os
import re
import secrets
import sys
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from pkgutil import extend_path
from types import ModuleType
from typing import Any

from agents.user.edits import IMPORTS, LIBRARY_FOLDERS, SHARED_NAMES
from anachrony_env import AnachronyError
from anachrony_env.io.modules import location_of
from anachrony_env.io.paths import as_path

_MODULE = r"\w[\w.]*"
CLASS_SPEC = re.compile(rf"({_MODULE}|.+\.py):\w+")


class NamedCode:
    """A class or function, named as `module:name` or `file.py:name`.

    It pickles as that name, so another process imports the code anew. A new one gives the code as
    it is now, and its copies keep to that.
    """

    def __init__(self, spec: str, folder: str | None = None, token: str | None = None) -> None:
        if not isinstance(spec, str) or not CLASS_SPEC.fullmatch(spec):
            raise AnachronyError(f"expected module:name or file.py:name, not {spec!r:.80}")
        self._spec = spec
        self._folder = str(Path.cwd()) if folder is None else folder
        self._token = token or secrets.token_hex(8)

    def __str__(self) -> str:
        return self._spec

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._spec, self._folder, self._token)

    @cached_property
    def found_class(self) -> type:
        kind: type = self._find("class", lambda found: isinstance(found, type))
        return kind

    @cached_property
    def found_callable(self) -> Callable[..., Any]:
        function: Callable[..., Any] = self._find("function or class", callable)
        return function

    def _find(self, what: str, is_right: Callable[[object], bool]) -> Any:
        # The last colon, since a Windows path has one after its drive letter.
        where, _, name = self._spec.rpartition(":")
        module = self._import(where)
        if not is_right(found := getattr(module, name, None)):
            # The file shows when a name such as `agents.policy` has led to someone else's module.
            file = getattr(module, "__file__", None) or where
            raise AnachronyError(f"{self._spec}: {file} has no {what} {name!r}")
        return found

    def _import(self, where: str) -> ModuleType:
        # Another machine may keep the project elsewhere.
        folder = Path(self._folder) if Path(self._folder).is_dir() else Path.cwd()
        # A console script does not look in the working folder, where the user's code is.
        search_last(folder)
        name, file = where.removesuffix(".py"), (folder / as_path(where)).resolve()
        is_module_name = re.fullmatch(_MODULE, name)
        is_file = name != where and os.path.isfile(file)  # noqa: PTH113  # a long name is fine
        if not is_file and not is_module_name:
            raise AnachronyError(f"{self._spec}: there is no file {file}")
        IMPORTS.forget_edited(self._token)
        try:
            with IMPORTS.watching([folder.resolve(), file.parent]):
                # A file that its plain name leads to stays the module that a script imports.
                if is_file and not (name.isidentifier() and location_of(name) == file):
                    return import_file(file)
                return import_module(name)
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise AnachronyError(f"{self._spec}: cannot import {where!r}: {cause}") from error


def search_last(folder: Path) -> None:
    """Let imports find what is in `folder`, after everything else on Python's path."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    invalidate_caches()
    for name in SHARED_NAMES:
        package: Any = sys.modules.get(name)
        if hasattr(package, "__path__"):
            package.__path__ = extend_path(package.__path__, name)


def would_hide_ours(folder: Path) -> bool:
    """Whether `folder`, if it came first on Python's path, would replace one of our packages."""
    path = [str(folder), *sys.path]
    return any(location_of(name, path) not in (None, location_of(name)) for name in SHARED_NAMES)


def import_file(file: Path) -> ModuleType:
    """The module in a file, given by its resolved path. It can import the files beside it."""
    search_last(file.parent)
    return _package_for(file.parent).load(file)


@cache
def _package_for(folder: Path) -> "_FolderPackage":
    package = _FolderPackage(folder)
    sys.meta_path.insert(0, package)
    return package


class _FolderPackage:
    """A finder that imports a folder as a package, under a name that nothing else has.

    Python keeps one module of each name, so with `old/net.py` and `new/net.py`, `import net` would
    give both bots the same one. In a folder with such a clash, it acts as `from . import net`.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._name = f"_folder_{hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]}"
        self._files: dict[str, Path] = {}
        self._siblings = _siblings_in(folder)
        self._has_clash = any(place.parent != folder for place in self._siblings.values())

    def load(self, file: Path) -> ModuleType:
        name = f"{self._name}.{file.stem.replace('.', '/')}"  # a dot would mean a subpackage
        self._files[name] = file
        return import_module(name)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == self._name:
            package = ModuleSpec(name, None)
            package.submodule_search_locations = [str(self._folder)]
            return package
        if not name.startswith(f"{self._name}."):
            return None
        file = self._files.get(name)
        spec = spec_from_file_location(name, file) if file else PathFinder.find_spec(name, path)
        if self._has_clash and spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _LoaderWithImport(name, spec.loader.path, self._import)
        return spec

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if level == 0 and name.partition(".")[0] in self._siblings:
            globals, level = {"__package__": self._name}, 1
        return builtins.__import__(name, globals, locals, fromlist, level)


class _LoaderWithImport(SourceFileLoader):
    """Runs a module whose import statements call the given function."""

    def __init__(self, name: str, path: str, import_function: Any) -> None:
        super().__init__(name, path)
        self._builtins = vars(builtins) | {"__import__": import_function}

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


def _siblings_in(folder: Path) -> dict[str, Path]:
    """Where `import` leads for each name in `folder`, leaving out the names of libraries."""
    names = {file.stem for file in folder.glob("*.py")}
    names |= {file.parent.name for file in folder.glob("*/*.py")}
    names -= {*sys.stdlib_module_names, *SHARED_NAMES, "anachrony_env", "__init__", "__main__"}
    places = {name: location_of(name) for name in names if name.isidentifier()}
    return {
        name: place
        for name, place in places.items()
        if place and LIBRARY_FOLDERS.isdisjoint(place.parts)
    }
