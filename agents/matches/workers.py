"""Plays a schedule on threads or on a Ray cluster, and hands back each game that ends."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from functools import partial
from time import monotonic
from typing import TypeAlias

from agents import cluster
from agents.base import AgentUnavailableError
from agents.matches.groups import Group
from agents.matches.live import GameSoFar
from agents.matches.referee import PlayedGame, Referee
from agents.matches.schedules import GameKey
from agents.matches.threads import GameExecutor, repeating, wait_for

GAMES_AHEAD = 8
"""For each thread, though it is at least two groups. This bounds what waits for a slow game."""
MAX_JOB = 32
"""The most single games that travel to a Ray worker together."""
JOB_SECONDS = 5
LONG_SECONDS = 15
"""A group that has been in play for less is begun again when its run is resumed."""

Keep: TypeAlias = Callable[[PlayedGame], None]
Note: TypeAlias = Callable[[Mapping[GameKey, GameSoFar]], object]


def on_threads(referee: Referee, groups: Iterable[Group], keep: Keep, threads: int) -> None:
    """`keep` gets each game soon after it ends, and all that ended before Ctrl-C or an outage."""
    if threads == 1:
        for group in groups:
            for played in referee.play(group):
                keep(played)
        return
    running: deque[Future[None]] = deque()
    ended: deque[PlayedGame] = deque()

    def hand_over() -> None:
        while ended:
            keep(ended.popleft())

    def keep_first() -> None:
        wait_for(running.popleft(), hand_over)
        hand_over()

    try:
        with GameExecutor(threads) as executor:
            for group in groups:
                running.append(executor.submit(ended.extend, referee.play(group)))
                if len(running) > threads * max(GAMES_AHEAD // len(group), 2):
                    keep_first()
            while running:
                keep_first()
    except (KeyboardInterrupt, AgentUnavailableError):
        hand_over()
        raise


def watching(referee: Referee, note: Note | None) -> AbstractContextManager[None]:
    """Meanwhile `note` is told how far the games have come that take long."""
    return repeating(lambda: note(referee.long_games(LONG_SECONDS))) if note else nullcontext()


def on_ray(
    referee: Referee, groups: Sequence[Group], keep: Keep, address: str, note: Note | None = None
) -> None:
    done = 0
    begun = monotonic()

    def job_size() -> float:
        """Short enough that a worker's games soon reach `keep`, and that all workers get some."""
        in_time = done * JOB_SECONDS / (monotonic() - begun)
        return min(min(in_time, games / 8) / cpus, MAX_JOB)

    with cluster.connect(address) as workers, ExitStack() as held:
        games = sum(map(len, groups))
        cpus = max(workers.cpus, 1)
        send = held.enter_context(_relaying(workers, note)) if note else None
        jobs = workers.map(partial(_play_job, referee, send), _jobs(groups, job_size))
        for ended, error in held.enter_context(closing(jobs)):
            done += len(ended)
            for played in ended:
                keep(played)
            if error:
                raise error


@contextmanager
def _relaying(workers: cluster.Cluster, note: Note) -> Iterator[Note]:
    """Yields what a worker calls in place of `note`."""
    queue = workers.queue()
    with repeating(lambda: [*map(note, queue.get_nowait_batch(queue.size()))]):
        yield lambda in_play: queue.put(in_play) if in_play else None


def _play_job(
    referee: Referee, note: Note | None, groups: Iterable[Group]
) -> tuple[list[PlayedGame], Exception | None]:
    """The games that ended, and the error if one ended the job."""
    ended: list[PlayedGame] = []
    try:
        with watching(referee, note):
            for group in groups:
                ended += referee.play(group)
    except AgentUnavailableError as error:
        return ended, error
    return ended, None


def _jobs(groups: Iterable[Group], size: Callable[[], float]) -> Iterator[list[Group]]:
    """Whole groups, as many at a time as it takes to have `size` games."""
    job: list[Group] = []
    for group in groups:
        job.append(group)
        if sum(map(len, job)) >= size():
            yield job
            job = []
    if job:
        yield job
