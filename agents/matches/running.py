"""Plays a schedule on threads or on a Ray cluster, and hands back each game that ends."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from agents import cluster
from agents.base import AgentUnavailableError
from agents.matches.batches import GroupReferee
from agents.matches.groups import Group
from agents.matches.referee import PlayedGame, Referee
from agents.matches.threads import GameThread, abandon_all, fulfil, wait_for
from anachrony_env import AnachronyError
from anachrony_env.arguments import thread_count
from anachrony_env.io.paths import FilePath, as_path

JOBS_AHEAD = 8
"""For each thread. This bounds the finished games that wait for a slow one."""
MAX_JOB = 32
"""The most single games that travel to a Ray worker together."""

J = TypeVar("J")
T = TypeVar("T")


def threads_for(referee: Referee, wanted: int | None) -> int:
    """Bots in Python take turns with the interpreter, and the wait would count against their time.

    The built-in agents release it, and so does a language model's client while it waits.
    """
    agents = referee.agents.values()
    holds_gil = any(agent.built_in is None and agent.fallbacks is None for agent in agents)
    return 1 if wanted is None and referee.time_limit and holds_gil else thread_count(wanted)


def on_threads(
    play: Callable[[J, Callable[[], bool]], Iterator[T]],
    jobs: Iterable[J],
    keep: Callable[[T], None],
    threads: int,
) -> None:
    """`play` yields a job's games, and is told how to see that the run has stopped.

    `keep` gets them in the order of the jobs, and after Ctrl-C or the loss of an agent it still
    gets each finished game.
    """
    stop = threading.Event()
    has_failed = threading.Event()
    if threads == 1:
        for job in jobs:
            for played in play(job, stop.is_set):
                keep(played)
        return
    running: deque[tuple[Future[None], deque[T]]] = deque()
    waiting: SimpleQueue[Callable[[], None] | None] = SimpleQueue()

    def work() -> None:
        while not has_failed.is_set() and (task := waiting.get()) and not stop.is_set():
            task()

    def collect(job: J, finished: deque[T]) -> None:
        try:
            for played in play(job, stop.is_set):
                finished.append(played)
        except BaseException:
            has_failed.set()  # the earlier jobs have begun, and no later one is wanted
            raise

    def hand_over(finished: deque[T]) -> None:
        while finished:
            keep(finished.popleft())

    def keep_first() -> None:
        future, finished = running[0]
        wait_for(future, partial(hand_over, finished))
        hand_over(finished)
        running.popleft()

    # A `ThreadPoolExecutor` would make the process wait at its end for a bot that hangs.
    workers: list[GameThread] = []
    try:
        for job in jobs:
            running.append((Future(), deque()))
            future, finished = running[-1]
            waiting.put(partial(fulfil, future, partial(collect, job, finished)))
            if len(workers) < threads:
                workers.append(GameThread(work))
            if len(running) > JOBS_AHEAD * threads:
                keep_first()
        while running:
            keep_first()
    except (KeyboardInterrupt, AgentUnavailableError):
        stop.set()
        for _, finished in running:
            hand_over(finished)
        raise
    finally:
        stop.set()
        for _ in workers:
            waiting.put(None)
        abandon_all(workers)


def on_ray(
    referee: GroupReferee, groups: Sequence[Group], keep: Callable[[PlayedGame], None], address: str
) -> None:
    with cluster.connect(address) as workers:
        size = min(max(sum(map(len, groups)) // (8 * workers.cpus), 1), MAX_JOB)
        with closing(workers.map(referee.play_all, _jobs(groups, size))) as jobs:
            for ended, error in jobs:
                for played in ended:
                    keep(played)
                if error:
                    raise error


def _jobs(groups: Iterable[Group], size: int) -> Iterator[list[Group]]:
    """Whole groups, as many at a time as it takes to have `size` games."""
    job: list[Group] = []
    for group in groups:
        job.append(group)
        if sum(map(len, job)) >= size:
            yield job
            job = []
    if job:
        yield job


@contextmanager
def progress_bar(title: str, games: int, wanted: bool) -> Iterator[Callable[[], None]]:
    """Yields the function that counts a game. The bar shows only on a terminal or in a notebook."""
    console = Console(stderr=True)
    shown = wanted and (console.is_terminal or console.is_jupyter)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not shown) as bar:
        task = bar.add_task(title, total=games)
        yield lambda: bar.advance(task)


def fresh_folder(folder: FilePath, *patterns: str) -> Path:
    """Make a folder if need be. It must hold no earlier files with such names."""
    path = as_path(folder)
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise AnachronyError(f"{folder}: cannot be made a folder: {cause}") from None
    for pattern in patterns:
        for earlier in path.glob(pattern):
            raise AnachronyError(f"{folder}: already holds {earlier.name}; choose another folder")
    return path
