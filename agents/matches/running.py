"""Plays a schedule on threads or on a Ray cluster, and hands back its games in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import TypeAlias, TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from agents import cluster
from agents.matches.referee import PlayedGame, Referee
from agents.matches.schedules import ScheduledGame
from agents.matches.threads import GameThread, abandon_all, fulfil, wait_for
from anachrony_env import AnachronyError
from anachrony_env.io.paths import FilePath, as_path

GAMES_AHEAD = 8
"""For each thread. This bounds the finished games that wait for a slow one."""
MAX_JOB = 32
"""The most games that travel to a Ray worker together."""

Schedule: TypeAlias = Iterable[tuple[int, ScheduledGame]]
T = TypeVar("T")


def on_threads(
    play: Callable[[int, ScheduledGame, Callable[[], bool]], T],
    schedule: Schedule,
    keep: Callable[[T], None],
    threads: int,
) -> None:
    """`play` takes what `Referee.play` does. After Ctrl-C, `keep` still gets each finished game."""
    stop = threading.Event()
    if threads == 1:
        for number, scheduled in schedule:
            keep(play(number, scheduled, stop.is_set))
        return
    running: deque[Future[T]] = deque()
    waiting: SimpleQueue[Callable[[], None] | None] = SimpleQueue()

    def work() -> None:
        while (game := waiting.get()) and not stop.is_set():
            game()

    def keep_first() -> None:
        played = wait_for(running[0])
        running.popleft()
        keep(played)

    # A `ThreadPoolExecutor` would make the process wait at its end for a bot that hangs.
    workers: list[GameThread] = []
    try:
        for number, scheduled in schedule:
            running.append(Future())
            waiting.put(partial(fulfil, running[-1], partial(play, number, scheduled, stop.is_set)))
            if len(workers) < threads:
                workers.append(GameThread(work))
            if len(running) > GAMES_AHEAD * threads:
                keep_first()
        while running:
            keep_first()
    except KeyboardInterrupt:
        stop.set()
        for game in running:
            if game.done() and game.exception() is None:
                keep(game.result())
        raise
    finally:
        stop.set()
        for _ in workers:
            waiting.put(None)
        abandon_all(workers)


def on_ray(
    referee: Referee,
    schedule: Schedule,
    keep: Callable[[PlayedGame], None],
    address: str,
    games: int,
) -> None:
    def keep_all(job: list[PlayedGame]) -> None:
        for played in job:
            keep(played)

    with cluster.connect(address) as workers:
        size, waiting = min(max(games // (8 * workers.cpus), 1), MAX_JOB), iter(schedule)
        jobs = iter(lambda: list(islice(waiting, size)), [])
        for job in workers.map(referee.play_all, jobs, keep_all):
            keep_all(job)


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
