"""The script of a child process that compiles one unit. `child.py` starts it and reads its output.

It is run by its path, so that it can watch its parent and take the lock before the slow import of
the package. A child that loses the race for the lock then costs next to nothing.
"""

import os
import pkgutil
import sys
import threading
from contextlib import ExitStack

FINISHED = b"finished"
"""The last line when the unit is cached, or another process is compiling it."""


def _end_with_parent() -> None:
    """The parent never writes to our input, which therefore ends only when the parent does."""
    lifeline = os.dup(0)
    # On Windows, loading a library hangs while a thread is reading the standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        try:
            os.read(lifeline, 1)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _compile(address: str, key: str, lock_file: str) -> bytes:
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        try:
            if lock_file:
                held.enter_context(FileLock(lock_file, blocking=False, fallback_to_soft=False))
        except Timeout:
            return FINISHED
        except OSError:
            pass  # a disk without locks
        from anachrony_env.native.compiler import cache

        if cache.read(key):
            return FINISHED
        unit = pkgutil.resolve_name(address)
        if unit.key != key:
            return b"its code was changed after it was imported"
        built = unit.build()
        # Code that this system cannot load must crash this process, not the user's.
        unit.link(built)
        return FINISHED if cache.store(key, built) else cache.encode(key, built)


def _main(address: str, key: str, lock_file: str, *path: str) -> None:
    _end_with_parent()
    sys.path[:] = path
    try:
        answer = _compile(address, key, lock_file)
    except Exception as error:
        answer = " ".join(f"{type(error).__name__}: {error}".split()).encode(errors="replace")
    print(flush=True)
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()
    os._exit(0)


if __name__ == "__main__":
    _main(*sys.argv[1:])
