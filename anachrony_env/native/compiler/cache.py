"""Compiled units on disk, shared by every process and checkout of one user."""

import hashlib
import json
import os
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

HEADER = b"anachrony unit 1\n"
"""The start of a cache file, with the version of its format."""
KEPT_FILES = 100
"""How many of the most recently used units stay in the cache."""


@dataclass(frozen=True)
class ObjectCode:
    """An object file, and the module, class and arguments of the error behind each status."""

    code: bytes
    errors: dict[int, list[Any]]


def cache_folder() -> Path:
    chosen = os.environ.get("ANACHRONY_CACHE_DIR") or platformdirs.user_cache_dir("anachrony")
    return Path(chosen).expanduser()


def _folders() -> Iterator[Path]:
    yield cache_folder()
    if not hasattr(os, "getuid"):
        return
    try:
        fallback = Path(tempfile.gettempdir()) / f"anachrony-{os.getuid()}"
        if not _is_writable(cache_folder()):
            fallback.mkdir(mode=0o700, exist_ok=True)
            found = fallback.lstat()
            # The files are machine code, so nobody else may be able to put one there.
            if found.st_uid == os.getuid() and found.st_mode == stat.S_IFDIR | 0o700:
                yield fallback
    except OSError:
        return


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def read(name: str) -> ObjectCode | None:
    """The cached unit, or None if it is missing or damaged."""
    for folder in _folders():
        path = folder / f"{name}.unit"
        try:
            checksum, _, body = path.read_bytes().removeprefix(HEADER).partition(b"\n")
        except OSError:
            continue
        if checksum == _checksum(name, body):
            with suppress(OSError):
                os.utime(path)
            errors, _, code = body.partition(b"\n")
            return ObjectCode(code, dict(json.loads(errors)))
    return None


def fetch(name: str, build: Callable[[], ObjectCode]) -> ObjectCode:
    """The cached unit, built first if need be, by only one of the processes that want it."""
    if built := read(name):
        return built
    folder = next(filter(_is_writable, _folders()), None)
    if folder is None:
        return build()
    from filelock import FileLock  # slow to import, and a warm start does not need it

    with ExitStack() as held:
        # Where locks do not work, the worst outcome is that two processes both compile.
        # A soft lock would be worse: one left by a crash would make every process wait for ever.
        with suppress(OSError):
            held.enter_context(FileLock(folder / f"{name}.unit-lock", fallback_to_soft=False))
        if built := read(name):
            return built
        built = build()
        with suppress(OSError):
            _write(folder, name, built)
            _prune(folder)
        return built


def _checksum(name: str, body: bytes) -> bytes:
    return hashlib.sha256(name.encode() + body).hexdigest().encode()


def _write(folder: Path, name: str, built: ObjectCode) -> None:
    body = json.dumps(list(built.errors.items())).encode() + b"\n" + built.code
    draft = folder / f"{name}.{os.getpid()}.unit-draft"
    try:
        draft.write_bytes(HEADER + _checksum(name, body) + b"\n" + body)
        draft.replace(folder / f"{name}.unit")
    finally:
        draft.unlink(missing_ok=True)


def _prune(folder: Path) -> None:
    for pattern in ("*.unit", "*.unit-lock", "*.unit-draft"):
        newest_first = sorted(folder.glob(pattern), key=lambda path: -path.stat().st_mtime)
        for path in newest_first[KEPT_FILES:]:
            path.unlink(missing_ok=True)
