"""Runs a compiled loop on several threads, which wait in compiled code and never take the GIL.

Each thread starts on its own share of the rows, so that they stay in its cache from call to call,
and then takes what is left of the others'. The caller is thread 0. It waits only for threads that
have begun, so one that gets no core holds nothing up.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum, auto
from functools import cache
from typing import Any

from anachrony_env.native.atomics import (
    INT64,
    BoundLoop,
    atomic_load,
    call_address,
    compare_and_swap,
)
from anachrony_env.native.record import Array, Record, array
from anachrony_env.native.unit import Unit

MOST_THREADS = 256
IDLE_YIELDS = 200
"""How often an idle thread offers its core to others before it sleeps: about 0.25 ms."""
WAITING_CHECKS = 100_000
"""How often the caller looks whether a thread has finished before it sleeps: about 0.05 ms."""
PIECES_OF_REST = 4
"""A thread takes this fraction of what is left of a share, so the last pieces are small."""


class Activity(IntEnum):
    IDLE = 0
    ASLEEP = auto()
    CALLED = auto()
    WORKING = auto()
    AWAITED = auto()  # it is working, and the caller sleeps until it has finished
    STOPPED = auto()


class ThreadSlot(Record):
    # The arrays are for the atomic functions. Only item 0 is used; the rest fill a cache line.
    activity: Array[int] = array(8, INT64)
    next_row: Array[int] = array(8, INT64)
    stop: int = INT64
    lock: int = INT64  # it is held, except to wake this thread
    error: int = INT64
    error_row: int = INT64
    padding: Array[int] = array(12, INT64)


class SharedWork(Record):
    loop: BoundLoop
    loop_address: int = INT64
    threads: int = INT64
    least_piece: int = INT64
    # The addresses of C functions.
    acquire: int = INT64
    release: int = INT64
    yield_core: int = INT64
    padding: Array[int] = array(8, INT64)
    slots: Array[ThreadSlot] = array(MOST_THREADS, ThreadSlot)


def sleep(work: SharedWork, thread: int) -> None:
    call_address(work.acquire, work.slots[thread].lock, 1, 0)


def wake(work: SharedWork, thread: int) -> None:
    call_address(work.release, work.slots[thread].lock, 0, 0)


def change(work: SharedWork, thread: int, old: int, new: int) -> bool:
    activity = work.slots[thread].activity
    return atomic_load(activity, 0) == old and compare_and_swap(activity, 0, old, new)


def tell(work: SharedWork, thread: int, activity: int) -> None:
    """Give an idle or sleeping thread something to do."""
    if not change(work, thread, Activity.IDLE, activity):
        change(work, thread, Activity.ASLEEP, activity)
        wake(work, thread)


def take_pieces(work: SharedWork, thread: int) -> None:
    own = work.slots[thread]
    for turn in range(work.threads):
        share = work.slots[(thread + turn) % work.threads]
        while (first := atomic_load(share.next_row, 0)) < share.stop:
            size = max(work.least_piece, (share.stop - first) // PIECES_OF_REST)
            stop = min(first + size, share.stop)
            if compare_and_swap(share.next_row, 0, first, stop):
                error = call_address(work.loop.function, work.loop_address, first, stop)
                if error != 0 and first < own.error_row:
                    own.error, own.error_row = error, first


def serve(work: SharedWork, thread: int) -> None:
    """The whole life of a thread other than the caller."""
    yields = 0
    while atomic_load(work.slots[thread].activity, 0) != Activity.STOPPED:
        if change(work, thread, Activity.CALLED, Activity.WORKING):
            take_pieces(work, thread)
            if not change(work, thread, Activity.WORKING, Activity.IDLE):
                change(work, thread, Activity.AWAITED, Activity.IDLE)
                wake(work, 0)
            yields = 0
        elif yields < IDLE_YIELDS:
            call_address(work.yield_core, 0, 0, 0)
            yields += 1
        elif change(work, thread, Activity.IDLE, Activity.ASLEEP):
            sleep(work, thread)
            yields = 0


def wait_for(work: SharedWork, thread: int) -> None:
    if change(work, thread, Activity.CALLED, Activity.IDLE):
        return
    for _ in range(WAITING_CHECKS):
        if atomic_load(work.slots[thread].activity, 0) != Activity.WORKING:
            return
    if change(work, thread, Activity.WORKING, Activity.AWAITED):
        sleep(work, 0)


def run_loop(work: SharedWork, rows: int, threads: int, least_piece: int) -> int:
    """Return the error of the first row that had one, or 0."""
    work.threads, work.least_piece = threads, least_piece
    for thread in range(threads):
        slot = work.slots[thread]
        slot.next_row[0], slot.stop = rows * thread // threads, rows * (thread + 1) // threads
        slot.error, slot.error_row = 0, rows
    for thread in range(1, threads):
        tell(work, thread, Activity.CALLED)
    take_pieces(work, 0)
    earliest = work.slots[0]
    for thread in range(1, threads):
        wait_for(work, thread)
        if work.slots[thread].error_row < earliest.error_row:
            earliest = work.slots[thread]
    return earliest.error


THREADS = Unit("threads", [serve, run_loop, tell])


def _python_api(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


def _address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


_allocate_lock = _python_api("PyThread_allocate_lock", ctypes.c_int64)
_free_lock = _python_api("PyThread_free_lock", None, ctypes.c_int64)
_acquire_lock = _python_api("PyThread_acquire_lock", ctypes.c_int, ctypes.c_int64, ctypes.c_int)


class _LoopThreads:
    """The threads that one caller at a time works with."""

    def __init__(self) -> None:
        self.run, self.work = THREADS.compiled(run_loop), SharedWork()
        self.loop, self.started = self.work.loop, list[threading.Thread]()
        work = self.work
        work.loop_address = ctypes.addressof(self.loop)  # type: ignore[arg-type]
        work.acquire = _address(_acquire_lock)
        work.release = _address(ctypes.pythonapi.PyThread_release_lock)
        if sys.platform == "win32":
            work.yield_core = _address(ctypes.windll.kernel32.SwitchToThread)
        else:
            work.yield_core = _address(ctypes.CDLL(None).sched_yield)
        self._add_lock(0)

    def _add_lock(self, thread: int) -> None:
        self.work.slots[thread].lock = _allocate_lock()
        _acquire_lock(self.work.slots[thread].lock, 1)

    def start(self, threads: int) -> None:
        for number in range(len(self.started) + 1, threads):
            self._add_lock(number)
            arguments = self.work, number
            thread = threading.Thread(
                None, THREADS.compiled(serve), "anachrony", arguments, daemon=True
            )
            # It is listed first, so that a Ctrl-C cannot lead to two threads with one number.
            self.started.append(thread)
            thread.start()

    def stop(self) -> None:
        for number, thread in enumerate(self.started, 1):
            THREADS.compiled(tell)(self.work, number, Activity.STOPPED)
            with suppress(RuntimeError):  # its start was interrupted
                thread.join()
                _free_lock(self.work.slots[number].lock)
        _free_lock(self.work.slots[0].lock)


_unused: list[_LoopThreads] = []


@cache
def usable_cores() -> int:
    """By the process's affinity and its container's quota. More threads would only take turns."""
    import loky  # a program on one thread need not wait for it

    return min(int(loky.cpu_count()), MOST_THREADS)


def spread(
    loop: Callable[..., Any], rows: int, threads: int, *arguments: Any, least_piece: int = 1
) -> int:
    """Do what `loop(*arguments, 0, rows)` does, on up to `threads` threads.

    `loop` is a compiled entry whose last parameters are `first: int, stop: int`. It is called for
    ranges of `least_piece` rows or more, in any order, so a row must not touch what another writes.
    The result is the sum of its results, or 0 if it has none.
    """
    if threads > 1:
        threads = min(threads, usable_cores(), rows // least_piece)
    if threads < 2:
        return loop(*arguments, 0, rows) or 0
    try:
        own = _unused.pop()
    except IndexError:
        own = _LoopThreads()
    try:
        if len(own.started) + 1 < threads:
            own.start(threads)
        loop(*arguments, own.loop)
        if error := own.run(own.work, rows, threads, least_piece):
            from anachrony_env.native.compiler.linker import raise_error  # imports llvmlite

            raise_error(loop, error)
        return own.loop.total
    finally:
        _unused.append(own)


def stop_threads() -> None:
    """End the threads that no call is using. `spread` starts them again."""
    with suppress(IndexError):
        while True:
            _unused.pop().stop()


if hasattr(os, "register_at_fork"):
    # A forked process has none of its parent's threads.
    os.register_at_fork(after_in_child=_unused.clear)
