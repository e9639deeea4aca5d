"""An executor for games, which a bot that hangs cannot keep alive."""

import ctypes
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from time import monotonic
from typing import Any

POLL_SECONDS = 0.05
REPEAT_SECONDS = 5.0
GRACE_SECONDS = 0.5
"""How long abandoned threads get to end. One that is in compiled code must leave it before exit."""


class Abandoned(BaseException):
    """This game is no longer wanted. It is no `Exception`, so that a bot does not catch it."""


class GameThread(threading.Thread):
    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__(name="anachrony", daemon=True)
        self.is_abandoned = False
        self._work = work
        self._is_working = False
        self._switching = threading.Lock()

    def run(self) -> None:
        with suppress(Abandoned):
            try:
                self._is_working = True
                self._work()
            finally:
                with self._switching:
                    self._is_working = False

    def abandon(self) -> None:
        """Raise `Abandoned` in it. A bot left spinning would starve all other games of the GIL."""
        self.is_abandoned = True
        with self._switching:
            if self._is_working:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self.ident or 0), ctypes.py_object(Abandoned)
                )


class GameExecutor(Executor):
    """Python would join a `ThreadPoolExecutor` before it exits, so this one has daemon threads.

    After a task has failed, no later one begins.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._threads: list[GameThread] = []
        self._tasks: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._has_failed = False

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._tasks.put((future, partial(work, *arguments, **keywords)))
        if len(self._threads) < self._size:
            self._threads.append(GameThread(self._work))
            self._threads[-1].start()
        return future

    def _work(self) -> None:
        while not self._has_failed and (task := self._tasks.get()):
            check_wanted()
            future, work = task
            try:
                future.set_result(work())
            except Abandoned:
                raise
            except BaseException as error:
                self._has_failed = True
                future.set_exception(error)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Abandon whatever has not ended."""
        for thread in self._threads:
            thread.abandon()
        for _ in self._threads:
            self._tasks.put(None)
        deadline = monotonic() + GRACE_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - monotonic()))


def wait_for(future: Future[Any], check: Callable[[], object]) -> None:
    """Until it is done, `check` is called often, and Ctrl-C acts on any system."""
    while not future.done():
        try:
            future.exception(POLL_SECONDS)
        except TimeoutError:
            check()
    future.result()


def watched(work: Callable[[], object], check: Callable[[], None]) -> None:
    """Do `work` on a thread of its own, which is abandoned as soon as `check` raises an error."""
    with GameExecutor(1) as executor:
        wait_for(executor.submit(work), check)


@contextmanager
def repeating(work: Callable[[], object]) -> Iterator[None]:
    """Do `work` now and then on a thread, and once more at the end. The games go on if it fails."""
    is_over = threading.Event()

    def attempt() -> None:
        try:
            work()
        except Exception as error:
            warnings.warn(f"the run's progress could not be kept: {error}", stacklevel=1)

    def repeat() -> None:
        while not is_over.wait(REPEAT_SECONDS):
            attempt()

    thread = threading.Thread(target=repeat, name="anachrony", daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
        attempt()


def check_wanted() -> None:
    """End an abandoned thread whose bot caught the first `Abandoned`."""
    if getattr(threading.current_thread(), "is_abandoned", False):
        raise Abandoned
