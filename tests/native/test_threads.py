import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from anachrony_env.native import threads
from anachrony_env.native.atomics import atomic_add, atomic_load, compare_and_swap
from anachrony_env.native.record import Int64s
from anachrony_env.native.threads import spread, stop_threads
from anachrony_env.native.unit import Unit
from tests.systems import needs_linux


def add_rows(visits: Int64s, scale: float, negated: bool, first: int, stop: int) -> int:
    total = 0
    for row in range(first, stop):
        visits[row] += 1
        total += int(row * scale)
    return -total if negated else total


def meet(arrived: Int64s, count: int, first: int, stop: int) -> None:
    """It ends only once `count` threads are in it."""
    atomic_add(arrived, 0, 1)
    while atomic_load(arrived, 0) < count:
        pass


def fail_twice(early: int, late: int, first: int, stop: int) -> None:
    for row in range(first, stop):
        if row == early:
            raise ValueError("early")
        if row == late:
            raise KeyError("late")


def use_atomics(items: Int64s, index: int) -> int:
    before = atomic_add(items, index, 5)
    missed, hit = compare_and_swap(items, index, 0, 1), compare_and_swap(items, index, 7, 9)
    return 1000 * before + 100 * missed + 10 * hit + atomic_load(items, index)


UNIT = Unit("test-threads", [add_rows, meet, fail_twice, use_atomics])


@pytest.fixture(autouse=True)
def more_threads_than_cores(monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 8)
    yield
    stop_threads()


def ours():
    return [thread for thread in threading.enumerate() if thread.name == "anachrony"]


def visit(rows, count, **keywords):
    visits = np.zeros(rows, np.int64)
    total = spread(UNIT.compiled(add_rows), rows, count, visits, 2.0, True, **keywords)
    assert (visits == 1).all()
    assert total == -rows * (rows - 1)


@pytest.mark.parametrize("count", [1, 2, 3, 8, 1000])
def test_every_row_is_done_once(count):
    for rows in (*range(70), 1000, 100_003):
        visit(rows, count)
        visit(rows, count, least_piece=7)


def test_the_threads_work_at_once_also_after_sleeping_or_stopping():
    for pause in (lambda: None, lambda: time.sleep(0.2), stop_threads):
        pause()
        arrived = np.zeros(1, np.int64)
        assert spread(UNIT.compiled(meet), 3, 3, arrived, 3) == 0
        assert arrived[0] == 3


def test_callers_on_several_threads_do_not_mix():
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda rows: visit(rows, 3), range(2000)))


def test_the_first_rows_error_is_raised_and_the_threads_go_on():
    for early in range(0, 900, 9):
        with pytest.raises(ValueError, match="early"):
            spread(UNIT.compiled(fail_twice), 1000, 4, early, 950)
    with pytest.raises(IndexError, match="add_rows"):
        spread(UNIT.compiled(add_rows), 100, 2, np.zeros(99, np.int64), 1.0, False)
    visit(100, 4)


def test_arguments_are_checked_as_in_a_plain_call():
    loop = UNIT.compiled(add_rows)
    with pytest.raises(TypeError, match="'visits' of add_rows must be a NumPy array of int64"):
        spread(loop, 10, 2, np.zeros(10, np.int32), 1.0, False)
    with pytest.raises(TypeError, match="add_rows"):
        spread(loop, 10, 2, np.zeros(10, np.int64))


def test_the_atomic_functions_agree_and_check_their_index():
    for function in (use_atomics, UNIT.compiled(use_atomics)):
        assert function(np.array([0, 2]), 1) == 2019
        with pytest.raises(IndexError):
            function(np.array([0, 2]), 2)


@needs_linux
def test_idle_threads_fall_asleep_and_stopped_ones_end():
    stop_threads()
    visit(1000, 3)
    assert len(ours()) == 2
    for thread in ours():
        while "sleeping" not in Path(f"/proc/self/task/{thread.native_id}/status").read_text():
            time.sleep(0.01)
    stop_threads()
    assert not ours()


IN_A_CONTAINER = """
import builtins, os, sys, threading
import anachrony_env as an
from anachrony_env.arguments import thread_count
assert "loky" not in sys.modules

def moved(function):
    def call(path, *rest, **keywords):
        if str(path).startswith("/sys/fs/cgroup/"):
            path = path.replace("/sys/fs/cgroup", sys.argv[1])
        return function(path, *rest, **keywords)
    return call

builtins.open, os.path.exists = moved(open), moved(os.path.exists)
os.cpu_count, os.sched_getaffinity = lambda: 64, lambda _: set(range(6))
batch = an.BatchEnv(num_games=1024, threads=8)
batch.step(batch.random_actions())
print(thread_count(None), 1 + sum(each.name == "anachrony" for each in threading.enumerate()))
"""


@needs_linux
@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu.max": "max 100000"}, 6),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
    ],
)
def test_threads_keep_to_a_containers_quota(files, cores, tmp_path):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    said = subprocess.check_output([sys.executable, "-c", IN_A_CONTAINER, tmp_path], text=True)
    assert said == f"{cores} {cores}\n"


BUSY = """
import os, signal, threading
import anachrony_env as an
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
batch = an.BatchEnv(num_games=512, threads=2)
batch.step(batch.random_actions())

def press_ctrl_c():
    if os.name == "nt":  # there it arrives on a thread of its own, and `kill` would end the process
        signal.raise_signal(signal.SIGINT)
    else:
        os.kill(os.getpid(), signal.SIGINT)

try:
    threading.Timer(0.1, press_ctrl_c).start()
    while True:
        batch.step(batch.random_actions())
except KeyboardInterrupt:
    batch.step(batch.random_actions())
    print("went on")
"""


def test_a_program_goes_on_after_ctrl_c_and_exits_without_closing():
    assert subprocess.check_output([sys.executable, "-c", BUSY], text=True) == "went on\n"
