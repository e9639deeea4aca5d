"""The names of users' files."""

import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TypeAlias

from anachrony_env.errors import AnachronyError

FilePath: TypeAlias = str | os.PathLike[str]


def as_path(path: FilePath) -> Path:
    """The path with its `~` expanded. A name such as `~draft.json` stays as it is."""
    if not isinstance(path, str | os.PathLike):
        raise AnachronyError(f"expected the name of a file or folder, not {path!r:.60}")
    if "\0" in (name := os.fsdecode(path)):
        raise AnachronyError(f"the name {name!r:.60} cannot be read: it holds a null character")
    expanded = os.path.expanduser(name)  # noqa: PTH111  # Path's own raises on such a name
    if expanded.partition("/")[0] == "~":
        raise AnachronyError(f"{name}: this process has no home folder; give the full path")
    return Path(expanded)


def numbered(path: Path) -> Iterator[Path]:
    """`study.html`, `study-2.html` and so on, for an output that must replace nothing."""
    yield path
    for number in count(2):
        yield path.with_stem(f"{path.stem}-{number}")


def unused(path: Path) -> Path:
    """The first of those names that no file has."""
    return next(name for name in numbered(path) if not name.exists())


def require_ordinary(file: Path) -> None:
    """Reading a pipe or a device could wait for ever, and replacing one would destroy it."""
    if file.exists() and not file.is_file():
        raise OSError("it is a folder" if file.is_dir() else "it is not an ordinary file")


def cause_of(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)
