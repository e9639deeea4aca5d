"""One run of a schedule, which keeps its finished games however it ends."""

import warnings
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import TypedDict

from agents.base import Agent
from agents.matches import running
from agents.matches.batches import BatchWarning, GroupReferee
from agents.matches.groups import BATCH_SIZE, MAX_BATCH_SIZE, grouped
from agents.matches.ladder import LADDER_VERSION, Rung
from agents.matches.outcomes import Failure, GameResult, warn_of
from agents.matches.referee import PlayedGame, Referee, checked_time_limit
from agents.matches.schedules import SUITE_VERSIONS, ScheduledGame
from agents.matches.stored import RecordedSetup
from agents.measuring.results import Measurement, Results
from agents.text.agent import warn_of_replies
from anachrony_env import AnachronyError, GameConfig, __version__
from anachrony_env.errors import unknown
from anachrony_env.io.paths import FilePath
from anachrony_env.io.writing import write_atomically
from anachrony_env.runtime.arguments import thread_count, whole_number


class RunOptions(TypedDict, total=False):
    """How the games are played. `only`, `time_limit` and `batch_size` can change the results."""

    threads: int | None
    """By default one for each core, up to 8."""
    ray: str | None
    """The address of a Ray cluster to play on, in place of threads."""
    records: FilePath | None
    """A folder that gets a record of each game, failed ones too."""
    only: int | None
    """Play just this seed of the schedule, to repeat a failure."""
    progress: bool
    time_limit: float | None
    """Seconds for one move, after which the agent loses the game. By default there is none."""
    batch_size: int | None
    """The most games that an agent moves in at once. With 1 or a time limit, `act` makes each."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `results` holds the games that had finished."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results


class UnfinishedError(AnachronyError):
    """The cluster or the disk failed. `results` holds the games that had finished."""

    def __init__(self, message: str, results: Results) -> None:
        super().__init__(message)
        self.results = results


def measure(
    kind: Measurement,
    agents: Mapping[str, Agent],
    configs: Sequence[GameConfig],
    matches: Sequence[ScheduledGame],
    options: RunOptions,
    rungs: Sequence[Rung] = (),
) -> Results:
    for key in options.keys() - RunOptions.__annotations__.keys():
        raise AnachronyError(unknown("option", key, RunOptions.__annotations__))
    threads, only = thread_count(options.get("threads")), options.get("only")
    time_limit = checked_time_limit(options.get("time_limit"))
    size = options.get("batch_size")
    size = BATCH_SIZE if size is None else whole_number("batch_size", size, 1, MAX_BATCH_SIZE)
    schedule = [(n, match) for n, match in enumerate(matches) if only in (None, match.seed)]
    if not schedule:
        raise AnachronyError(f"only: none of these games has the seed {only!r}")
    for config in {id(match.config): match.config for _, match in schedule}.values():
        for agent in agents.values():
            agent.check(config)
    records = options.get("records")
    folder = None if records is None else running.fresh_folder(records, "game-*-seed-*.json")
    referee = GroupReferee.of(Referee(agents, folder is not None, time_limit), size)
    groups = grouped(schedule, referee.group_size)
    batch_errors: dict[str, str] = {}
    outcomes: list[GameResult | Failure] = []
    seconds = dict.fromkeys(agents, 0.0)

    def keep(played: PlayedGame) -> None:
        result = played.result
        outcomes.append(result)
        for name, cause in played.batch_errors:
            batch_errors.setdefault(name, cause)
        if isinstance(result, GameResult):
            for seat, taken in zip(result.seats, played.seconds, strict=False):
                seconds[seat.agent] += taken
        if folder and played.record:
            name = f"game-{result.number:06}-seed-{result.seed}.json"
            write_atomically(folder / name, played.record)
        advance()

    def results() -> Results:
        outcomes.sort(key=attrgetter("number"))
        versions = {"solo": SUITE_VERSIONS[configs[0].opponent], "ladder": LADDER_VERSION}
        return Results(
            *(kind, __version__, versions.get(kind)),
            agents=tuple(agents),
            setups=tuple(map(RecordedSetup.of, configs)),
            seeds=(schedule[0][1].seed, schedule[-1][1].seed),
            planned=len(schedule),
            games=tuple(game for game in outcomes if isinstance(game, GameResult)),
            failures=tuple(game for game in outcomes if isinstance(game, Failure)),
            seconds=seconds,
            rungs=tuple(rungs),
            time_limit=time_limit,
            built_in={name: agent.built_in for name, agent in agents.items() if agent.built_in},
        )

    try:
        with running.progress_bar(kind, len(schedule), options.get("progress", True)) as advance:
            if (address := options.get("ray")) is None:
                running.on_threads(referee.play, groups, keep, threads)
            else:
                running.on_ray(referee, groups, keep, address)
    except KeyboardInterrupt:
        raise Interrupted(results()) from None
    except AnachronyError as error:
        if outcomes:
            raise UnfinishedError(str(error), results()) from None
        raise
    finished = results()
    warn_of(finished.failures, len(schedule), stacklevel=4)
    warn_of_replies(agents, stacklevel=4)
    for name, cause in batch_errors.items():
        message = f"{name} failed on a batch of games, and was asked for each alone: {cause}"
        warnings.warn(message, BatchWarning, stacklevel=3)
    return finished
