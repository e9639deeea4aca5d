"""The threads that share a batch's games, and the lock that lets one call use them at a time."""

import os
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

T = TypeVar("T")
MIN_GAMES_PER_THREAD = 128
"""Below this, waking a thread costs more than it saves."""


class Workers:
    def __init__(self) -> None:
        self.start_over()
        _ALL.add(self)

    def start_over(self) -> None:
        self.lock = threading.RLock()
        self._pool: ThreadPoolExecutor | None = None

    def spread(self, loop: Callable[..., T], games: int, threads: int, *arguments: Any) -> list[T]:
        """Run a compiled loop over all games, one share of them on each thread."""
        shares = min(threads, games // MIN_GAMES_PER_THREAD)
        with self.lock:
            if shares < 2:
                return [loop(*arguments, 0, games)]
            if self._pool is None:
                self._pool = ThreadPoolExecutor(shares - 1, thread_name_prefix="anachrony")
            own, *others = pairwise(games * share // shares for share in range(shares + 1))
            futures = [self._pool.submit(loop, *arguments, *share) for share in others]
            try:
                return [loop(*arguments, *own), *(future.result() for future in futures)]
            finally:
                # After Ctrl-C too, no thread may still be writing when the lock is released.
                for future in futures:
                    future.exception()

    def close(self) -> None:
        with self.lock:
            if self._pool is not None:
                self._pool.shutdown()
                self._pool = None


_ALL: weakref.WeakSet[Workers] = weakref.WeakSet()


def _forget_threads() -> None:
    """A forked process has none of its parent's threads, though it has their pools and locks."""
    for workers in _ALL:
        workers.start_over()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
