"""Plays a schedule on threads or on a Ray cluster, and hands back each game that ends."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from agents import cluster
from agents.base import AgentUnavailableError
from agents.matches.groups import Group
from agents.matches.referee import PlayedGame, Referee
from agents.matches.threads import GameExecutor, wait_for
from anachrony_env import AnachronyError
from anachrony_env.io.paths import FilePath, as_path

GAMES_AHEAD = 8
"""For each thread, though it is at least two groups. This bounds what waits for a slow game."""
MAX_JOB = 32
"""The most single games that travel to a Ray worker together."""

Keep: TypeAlias = Callable[[PlayedGame], None]


def on_threads(referee: Referee, groups: Iterable[Group], keep: Keep, threads: int) -> None:
    """`keep` gets the games group by group, and all that ended before Ctrl-C or an outage."""
    if threads == 1:
        for group in groups:
            for played in referee.play(group):
                keep(played)
        return
    running: deque[tuple[Future[None], deque[PlayedGame]]] = deque()

    def hand_over(ended: deque[PlayedGame]) -> None:
        while ended:
            keep(ended.popleft())

    def keep_first() -> None:
        future, ended = running[0]
        wait_for(future, partial(hand_over, ended))
        hand_over(ended)
        running.popleft()

    try:
        with GameExecutor(threads) as executor:
            for group in groups:
                ended: deque[PlayedGame] = deque()
                running.append((executor.submit(ended.extend, referee.play(group)), ended))
                if len(running) > threads * max(GAMES_AHEAD // len(group), 2):
                    keep_first()
            while running:
                keep_first()
    except (KeyboardInterrupt, AgentUnavailableError):
        for _, ended in running:
            hand_over(ended)
        raise


def on_ray(referee: Referee, groups: Sequence[Group], keep: Keep, address: str) -> None:
    with cluster.connect(address) as workers:
        size = min(max(sum(map(len, groups)) // (8 * max(workers.cpus, 1)), 1), MAX_JOB)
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
