"""Threads for games, which a bot that hangs cannot keep alive."""

import ctypes
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from time import monotonic
from typing import TypeVar

POLL_SECONDS = 0.05
GRACE_SECONDS = 0.5
"""How long abandoned threads get to end. One that is in compiled code must leave it before exit."""

T = TypeVar("T")


class Abandoned(BaseException):
    """This game is no longer wanted. It is no `Exception`, so that a bot does not catch it."""


class GameThread(threading.Thread):
    """It starts at once, and never holds up the end of the process."""

    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__(name="anachrony", daemon=True)
        self._work, self._is_working = work, True
        self._ending = threading.Lock()
        self.start()

    def run(self) -> None:
        with suppress(Abandoned):
            try:
                self._work()
            finally:
                with self._ending:
                    self._is_working = False

    def abandon(self) -> None:
        """Raise `Abandoned` in it. A bot left spinning would starve all other games of the GIL."""
        with self._ending:
            if self._is_working and self.is_alive():
                self._is_working = False
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self.ident or 0), ctypes.py_object(Abandoned)
                )


def abandon_all(threads: Iterable[GameThread]) -> None:
    waiting, deadline = list(threads), monotonic() + GRACE_SECONDS
    for thread in waiting:
        thread.abandon()
    for thread in waiting:
        thread.join(max(0, deadline - monotonic()))


def fulfil(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except Abandoned:
        raise
    except BaseException as error:
        future.set_exception(error)


def wait_for(future: Future[T], check: Callable[[], object] = bool) -> T:
    """Its result. Until then `check` is called often, and Ctrl-C acts on any system."""
    finished = threading.Event()
    future.add_done_callback(lambda _: finished.set())
    while not finished.wait(POLL_SECONDS):
        check()
    return future.result()


def watched(work: Callable[[], T], check: Callable[[], None]) -> T:
    """Do `work` on a thread of its own, which is abandoned as soon as `check` raises an error."""
    future: Future[T] = Future()
    thread = GameThread(lambda: fulfil(future, work))
    try:
        return wait_for(future, check)
    finally:
        if not future.done():
            abandon_all([thread])
