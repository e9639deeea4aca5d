"""A lock that a forked process finds free, though another thread of its parent held it."""

import os
import threading
import weakref


class ForkSafe:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        _ALL.add(self)


_ALL: weakref.WeakSet[ForkSafe] = weakref.WeakSet()


def _renew_locks() -> None:
    for holder in _ALL:
        holder.lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)
