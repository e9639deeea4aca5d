"""Where Python finds a module."""

import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


def location_of(name: str, path: Sequence[str] | None = None) -> Path | None:
    """The file or folder that importing a top-level name gives, or would give from `path`."""
    spec = find_spec(name) if path is None else PathFinder.find_spec(name, path)
    place = next(iter(spec.submodule_search_locations or ()), spec.origin) if spec else None
    return Path(place).parent.resolve() / Path(place).name if place else None


def add_moved_modules(contents: Mapping[str, Mapping[str, object]]) -> None:
    """Let pickles import these modules, which are gone. A real one of the same name comes first."""
    sys.meta_path.append(_MovedModules(contents))


class _MovedModules:
    def __init__(self, contents: Mapping[str, Mapping[str, object]]) -> None:
        self._contents = contents

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in self._contents else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._contents[module.__name__])
