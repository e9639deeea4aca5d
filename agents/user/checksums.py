"""Telling whether a user's bot is still the one that it was."""

import ast
import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import numpy as np

from agents.storage.tensor_files import array_of, arrays_of
from agents.user.edits import is_users

DEPTH = 8
"""How far into a bot its weights are looked for."""


def source_of(kind: type) -> str:
    """A class's name, its file's text, and that of the user's files which it imports.

    In a script, the lines that run it do not count.
    """
    texts = [kind.__qualname__]
    with suppress(OSError, TypeError, KeyError, SyntaxError):  # a notebook has no file
        module = sys.modules[kind.__module__]
        texts.append(inspect.getsource(kind if kind.__module__ == "__main__" else module))
        files = [Path(inspect.getfile(module))]
        for file in files:
            files += [each for each in dict.fromkeys(_imported_by(file)) if each not in files]
        texts += [file.read_text("utf-8", errors="replace") for file in files[1:]]
    return "\n".join(texts)


def _imported_by(file: Path) -> Iterator[Path]:
    """By its text, since a constant that was imported does not say where it came from."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        names = [alias.name for alias in node.names]
        folders = [file.parent, *map(Path, sys.path)]
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module or ''}.{name}" for name in ("", *names)]
            folders = list(file.parents[node.level - 1 : node.level]) if node.level else folders
        for name in names:
            stems = (folder.joinpath(*name.split(".")) for folder in folders)
            places = (each for stem in stems for each in (f"{stem}.py", stem / "__init__.py"))
            found = next(filter(os.path.isfile, places), None)
            if found and is_users(name, Path(found).resolve()):
                yield Path(found).resolve()


def checksum_in(bot: object) -> str:
    """A hash of the arrays, tensors and collections of numbers that an object holds."""
    digest = sha256()
    for part in _weights_in(bot, DEPTH, set()):
        digest.update(part)
    return digest.hexdigest()


def _weights_in(value: object, depth: int, seen: set[int]) -> Iterator[bytes]:
    if id(value) in seen or inspect.isclass(value) or inspect.ismodule(value):
        return
    seen.add(id(value))
    if isinstance(checksum := getattr(type(value), "checksum", None), property) and depth < DEPTH:
        yield str(checksum.__get__(value)).encode()
    elif isinstance(value, os.PathLike):
        yield os.fsencode(value)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        yield value.tobytes()
    elif hasattr(type(value), "detach") and hasattr(type(value), "numpy"):
        yield array_of(value).tobytes()
    elif hasattr(type(value), "state_dict") and hasattr(type(value), "named_parameters"):
        yield from (array.tobytes() for array in arrays_of(value).values())
    elif depth:
        # A number that stands alone may be a clock or a counter, so only collections count.
        is_collection = isinstance(value, Mapping | list | tuple)
        inner = value if is_collection else getattr(value, "__dict__", {})
        for item in inner.values() if isinstance(inner, Mapping) else inner:  # type: ignore[union-attr]
            if not isinstance(item, int | float):
                yield from _weights_in(item, depth - 1, seen)
            elif is_collection:
                yield repr(item).encode()
