"""Compiled units on disk, shared by every process and checkout of one user."""

import hashlib
import json
import os
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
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


def cache_folder() -> Path | None:
    """None if it would lie in a home folder that the process lacks."""
    try:
        chosen = os.environ.get("ANACHRONY_CACHE_DIR") or platformdirs.user_cache_dir("anachrony")
        return Path(chosen).expanduser()
    except RuntimeError:
        return None


def _folders() -> Iterator[Path]:
    if own := cache_folder():
        yield own
    if not hasattr(os, "getuid"):
        return
    try:
        fallback = Path(tempfile.gettempdir()) / f"anachrony-{os.getuid()}"
        if not (own and _is_writable(own)):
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


def _writable_folder() -> Path | None:
    return next(filter(_is_writable, _folders()), None)


def encode(name: str, built: ObjectCode) -> bytes:
    body = json.dumps(list(built.errors.items())).encode() + b"\n" + built.code
    return HEADER + _checksum(name, body) + b"\n" + body


def decode(name: str, data: bytes) -> ObjectCode | None:
    """The unit with which `data` ends, or None if there is none or it is damaged."""
    checksum, _, body = data.partition(HEADER)[2].partition(b"\n")
    if checksum != _checksum(name, body):
        return None
    errors, _, code = body.partition(b"\n")
    return ObjectCode(code, dict(json.loads(errors)))


def _checksum(name: str, body: bytes) -> bytes:
    return hashlib.sha256(name.encode() + body).hexdigest().encode()


def read(name: str) -> ObjectCode | None:
    """The cached unit, or None if it is missing or damaged."""
    for folder in _folders():
        path = folder / f"{name}.unit"
        try:
            built = decode(name, path.read_bytes())
        except OSError:
            continue
        if built:
            with suppress(OSError):
                os.utime(path)
            return built
    return None


def store(name: str, built: ObjectCode) -> bool:
    """Put a unit into the cache, whole or not at all, and say whether it is there."""
    if folder := _writable_folder():
        with suppress(OSError):
            draft = folder / f"{name}.{os.getpid()}.unit-draft"
            try:
                draft.write_bytes(encode(name, built))
                draft.replace(folder / f"{name}.unit")
            finally:
                draft.unlink(missing_ok=True)
            for left_by_a_kill in folder.glob(f"{name}.*.unit-draft"):
                left_by_a_kill.unlink(missing_ok=True)
            _prune(folder)
    return read(name) is not None


def lock_file(name: str) -> Path | None:
    """The file that a process locks while it compiles this unit."""
    folder = _writable_folder()
    return folder and folder / f"{name}.unit-lock"


@contextmanager
def _locked(name: str, on_wait: Callable[[], None] | None) -> Iterator[bool]:
    """Whether this process may compile the unit. Only with `on_wait` does it wait for its turn."""
    from filelock import FileLock, Timeout  # slow to import, and a warm start does not need it

    is_ours = True
    with ExitStack() as held:
        # Where locks do not work, the worst outcome is that two processes both compile.
        # A soft lock would be worse: one left by a crash would make every process wait for ever.
        with suppress(OSError):
            if path := lock_file(name):
                lock = FileLock(path, fallback_to_soft=False)
                try:
                    held.enter_context(lock.acquire(blocking=False))
                except Timeout:
                    if on_wait is None:
                        is_ours = False
                    else:
                        on_wait()
                        held.enter_context(lock)
        yield is_ours


def is_being_compiled(name: str) -> bool:
    with _locked(name, None) as is_ours:
        return not is_ours


def fetch(
    name: str, build: Callable[[], ObjectCode], on_wait: Callable[[], None] = lambda: None
) -> ObjectCode:
    """The cached unit, built first if need be, by only one of the processes that want it."""
    if built := read(name):
        return built
    with _locked(name, on_wait):
        if built := read(name):
            return built
        built = build()
        store(name, built)
        return built


def _prune(folder: Path) -> None:
    for pattern in ("*.unit", "*.unit-lock", "*.unit-draft"):
        newest_first = sorted(folder.glob(pattern), key=lambda path: -path.stat().st_mtime)
        for path in newest_first[KEPT_FILES:]:
            path.unlink(missing_ok=True)
