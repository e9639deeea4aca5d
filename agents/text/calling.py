"""Calling a user's `ask`, plain or async, from many games' threads within one limit."""

import asyncio
import inspect
import os
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, Self, TypeAlias

Ask: TypeAlias = Callable[[str], str | Awaitable[str | None] | None]

POLL_SECONDS = 0.1
"""A thread never waits longer at a stretch, so that Ctrl-C and a time limit can end it."""
_STARTING = threading.Lock()


class CallLimit:
    """All the copies of an agent in a process share one, since each game is played by a copy."""

    def __init__(self, most: int | None) -> None:
        self.most = most
        self._places = None if most is None else threading.Semaphore(most)

    def call(self, ask: Ask, prompt: str) -> object:
        with self._place():
            reply = ask(prompt)
            return _result_of(reply) if inspect.isawaitable(reply) else reply

    @contextmanager
    def _place(self) -> Iterator[None]:
        if self._places is None:
            yield
            return
        while not self._places.acquire(timeout=POLL_SECONDS):
            pass
        try:
            yield
        finally:
            self._places.release()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.most,)


def _result_of(reply: Awaitable[object]) -> object:
    """A call whose game is abandoned is cancelled."""
    with _STARTING:
        loop = _event_loop(os.getpid())
    future = asyncio.run_coroutine_threadsafe(asyncio.wait_for(reply, timeout=None), loop)
    try:
        while not future.done():
            wait([future], POLL_SECONDS)
        return future.result()
    finally:
        future.cancel()


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for all calls, since a client's connections belong to the loop that opened them.

    It has a thread of its own, since a notebook's thread already runs a loop.
    """
    loop = asyncio.new_event_loop()

    def run() -> None:
        while True:
            # These stop a loop, but the game whose `ask` raised one gets it too.
            with suppress(KeyboardInterrupt, SystemExit):
                loop.run_forever()

    threading.Thread(target=run, name="anachrony-ask", daemon=True).start()
    return loop
