"""Where Python finds a module, without running it."""

from collections.abc import Sequence
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path


def location_of(name: str, path: Sequence[str] | None = None) -> Path | None:
    """The file or folder that importing a top-level name gives, or would give from `path`."""
    spec = find_spec(name) if path is None else PathFinder.find_spec(name, path)
    place = next(iter(spec.submodule_search_locations or ()), spec.origin) if spec else None
    return Path(place).parent.resolve() / Path(place).name if place else None
