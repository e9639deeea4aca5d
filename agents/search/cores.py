"""How many cores a search may use when it has not been told."""

import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from anachrony_env.arguments import thread_count

_is_shared = ContextVar("is_shared", default=False)


@contextmanager
def one_core() -> Iterator[None]:
    """For a caller that shares the cores among its games, or that times one thread."""
    token = _is_shared.set(True)
    try:
        yield
    finally:
        _is_shared.reset(token)


def free_cores() -> int:
    """A worker process leaves the other cores to its siblings."""
    return 1 if _is_shared.get() or multiprocessing.parent_process() else thread_count(None)
