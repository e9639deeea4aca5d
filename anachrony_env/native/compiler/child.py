"""Compiling a unit in a child process, which leaves this one its GIL and never outlives it.

It is a plain subprocess, because `multiprocessing` would run the user's script again and is closed
to daemonic workers. No thread watches it, so the user's program can fork at any time.
"""

import atexit
import os
import subprocess
import sys
from pathlib import Path

from anachrony_env.native.compiler import cache, child_main

SWITCH = "ANACHRONY_BACKGROUND_COMPILE"
"""The environment variable that turns these children off."""
_ROOT = str(Path(__file__).parents[3])
_RUNNING: set["ChildCompiler"] = set()
_READ_SECONDS = 0.002
"""How long `has_ended` reads the child's output, which can be more than a pipe holds."""


class ChildCompiler:
    """Compiles the unit at `address`, given as `module:NAME`, unless another process does."""

    def __init__(self, address: str, key: str) -> None:
        if getattr(sys, "frozen", False) or not sys.executable:
            raise ChildProcessError("this program has no Python interpreter to start")
        self._key = key
        self._output: bytes | None = None
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb", buffering=0)
        try:
            self._process = _start(_command(address, key), theirs)
        except OSError as error:
            self._lifeline.close()
            raise ChildProcessError(f"the compiler's process cannot start: {error}") from error
        finally:
            os.close(theirs)
        _RUNNING.add(self)

    def has_ended(self, timeout: float | None = _READ_SECONDS) -> bool:
        """Whether it ends within `timeout`. None waits for it."""
        if self._output is None:
            try:
                self._output = self._process.communicate(timeout=timeout)[0]
            except subprocess.TimeoutExpired:
                return False
            self._close()
        return True

    def result(self) -> cache.ObjectCode | None:
        """After its end: the unit if it is cached, or came by the pipe for want of a cache."""
        return cache.read(self._key) or cache.decode(self._key, self._output or b"")

    def failure(self) -> str | None:
        """After an end without a result: why, or None if it left the work to another process."""
        if status := self._process.returncode:
            cause = f"by signal {-status}" if status < 0 else f"with status {status}"
            return f"the compiler's process ended {cause}"
        last_line = (self._output or b"").rpartition(b"\n")[2]
        if last_line == child_main.FINISHED:
            return None
        return last_line.decode(errors="replace") or "the compiler's process gave no answer"

    def stop(self) -> None:
        if self._output is None:
            self._process.kill()
            self._process.wait()
            self._close()

    def _disown(self) -> None:
        """In a forked process, our copy of the lifeline would keep the parent's child alive."""
        self._process.poll()  # finds no such child, after which `Popen` neither signals nor warns
        self._close()

    def _close(self) -> None:
        if self._output is None:
            self._output = child_main.FINISHED
        _RUNNING.discard(self)
        self._lifeline.close()
        assert self._process.stdout is not None
        self._process.stdout.close()


def _command(address: str, key: str) -> list[str]:
    path = [entry for entry in sys.path if isinstance(entry, str)]
    if _ROOT not in path:  # it was found by a relative entry, or by one that is gone
        path.insert(0, _ROOT)
    # Flags such as -O change the bytecode, and so the key. `multiprocessing` uses the same call.
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    script = [sys.executable, *flags, "-P", "-Wignore", child_main.__file__]
    return [*script, address, key, str(cache.lock_file(key) or ""), *path]


def _start(command: list[str], lifeline: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        command,
        stdin=lifeline,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # Whatever the child imports, it must not start a child of its own.
        env=os.environ | {SWITCH: "0"},
        # These keep Ctrl-C and a notebook's interrupt from it, which its parent may survive.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


@atexit.register
def _stop_all() -> None:
    for child in list(_RUNNING):
        child.stop()


def _disown_all() -> None:
    for child in list(_RUNNING):
        child._disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
