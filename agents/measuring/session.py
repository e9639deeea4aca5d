"""One run of a schedule, which keeps the games that count however it ends."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypedDict

from agents.base import Agent, AgentUnavailableError
from agents.matches import running
from agents.matches.batches import BatchWarning, GroupReferee
from agents.matches.groups import BATCH_SIZE, MAX_BATCH_SIZE, Group, grouped
from agents.matches.ladder import LADDER_VERSION, Rung
from agents.matches.outcomes import Failure, GameResult, warn_of
from agents.matches.referee import PlayedGame, Referee, checked_time_limit, describe
from agents.matches.schedules import SUITE_VERSIONS, ScheduledGame
from agents.matches.stored import RecordedSetup
from agents.matches.tally import Tally
from agents.measuring.results import Measurement, Results, setup_names
from agents.text.agent import warn_of_replies
from anachrony_env import AnachronyError, GameConfig, __version__
from anachrony_env.arguments import whole_number
from anachrony_env.errors import unknown
from anachrony_env.io.paths import FilePath
from anachrony_env.io.spelling import printable
from anachrony_env.io.writing import write_atomically
from anachrony_env.records import MAX_NAME


class RunOptions(TypedDict, total=False):
    """How the games are played. `only`, `time_limit` and `batch_size` can change the results."""

    threads: int | None
    """By default one for each core, up to 8, or one where a user's bot has a time limit."""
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
    """Ctrl-C. `results` holds the games that count."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results


class UnfinishedError(AnachronyError):
    """An agent's service, the cluster or the disk failed. `results` holds the games that count."""

    def __init__(self, message: str, results: Results) -> None:
        super().__init__(message)
        self.results = results

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.results)


def measure(
    kind: Measurement,
    agents: Mapping[str, Agent],
    configs: Sequence[GameConfig],
    rounds: Sequence[Sequence[ScheduledGame]],
    options: RunOptions,
    rungs: Sequence[Rung] = (),
) -> Results:
    """The games of a round count only together."""
    for key in options.keys() - RunOptions.__annotations__.keys():
        raise AnachronyError(unknown("option", key, RunOptions.__annotations__))
    only = options.get("only")
    time_limit = checked_time_limit(options.get("time_limit"))
    size = options.get("batch_size")
    size = BATCH_SIZE if size is None else whole_number("batch_size", size, 1, MAX_BATCH_SIZE)
    numbered = list(_numbered(rounds, only))
    schedule = [game for games in numbered for game in games]
    if not schedule:
        raise AnachronyError(f"only: none of these games has the seed {only!r}")
    caveats = _check_agents(agents, schedule, setup_names(len(configs), rungs))
    records = options.get("records")
    referee = GroupReferee.of(Referee(agents, records is not None, time_limit), size)
    threads = running.threads_for(referee.referee, options.get("threads"))
    folder = None if records is None else running.fresh_folder(records, "game-*-seed-*.json")
    groups = grouped(schedule, referee.group_size)
    tally = Tally(numbered, groups)
    batch_errors: dict[str, str] = {}
    outcomes: list[GameResult | Failure] = []
    seconds = dict.fromkeys(agents, 0.0)

    def keep(ended: PlayedGame) -> None:
        counted = tally.add(ended)
        # In one step, so that neither Ctrl-C nor a full disk can split a round.
        outcomes.extend([played.result for played in counted])
        for played in counted:
            result = played.result
            for name, cause in played.batch_errors:
                message = f"{name} failed on a batch of games, and was asked for each alone"
                batch_errors.setdefault(name, f"{message}: {cause}")
            if isinstance(result, GameResult):
                for seat, taken in zip(result.seats, played.seconds, strict=False):
                    seconds[seat.agent] += taken
            if folder and played.record:
                name = f"game-{result.number:06}-seed-{result.seed}.json"
                write_atomically(folder / name, played.record)
        advance()

    def results(*more_caveats: str) -> Results:
        versions = {"solo": SUITE_VERSIONS[configs[0].opponent], "ladder": LADDER_VERSION}
        seeds = [game.seed for game in outcomes] or [match.seed for _, match in schedule]
        remarks = [*caveats, *batch_errors.values(), *more_caveats]
        return Results(
            kind=kind,
            version=__version__,
            suite_version=versions.get(kind),
            agents=tuple(agents),
            setups=tuple(map(RecordedSetup.of, configs)),
            seeds=(min(seeds), max(seeds)),
            planned=len(schedule),
            games=tuple(game for game in outcomes if isinstance(game, GameResult)),
            failures=tuple(game for game in outcomes if isinstance(game, Failure)),
            seconds=seconds,
            rungs=tuple(rungs),
            time_limit=time_limit,
            built_in={name: agent.built_in for name, agent in agents.items() if agent.built_in},
            only=None if only is None else seeds[0],
            remarks=tuple(printable(remark[:MAX_NAME]) for remark in remarks),
        )

    try:
        with running.progress_bar(kind, len(schedule), options.get("progress", True)) as advance:
            if (address := options.get("ray")) is None:
                running.on_threads(referee.play, groups, keep, threads)
            else:
                running.on_ray(referee, groups, keep, address)
    except KeyboardInterrupt:
        raise Interrupted(results()) from None
    except Exception as error:
        if not outcomes and not isinstance(error, AgentUnavailableError):
            raise
        cause = str(error) if isinstance(error, AnachronyError) else describe(error)
        part = results(f"The run was stopped by an error: {cause}")
        raise UnfinishedError(cause + _rescue(part), part) from error
    finished = results()
    warn_of(finished.failures, len(schedule), stacklevel=4)
    warn_of_replies(agents, stacklevel=4)
    for message in batch_errors.values():
        warnings.warn(message, BatchWarning, stacklevel=3)
    return finished


def _numbered(rounds: Sequence[Sequence[ScheduledGame]], only: int | None) -> Iterator[Group]:
    numbers = count()
    for games in rounds:
        numbered = [(next(numbers), game) for game in games]
        if wanted := [(number, game) for number, game in numbered if only in (None, game.seed)]:
            yield wanted


def _check_agents(agents: Mapping[str, Agent], schedule: Group, setups: Sequence[str]) -> list[str]:
    """Raise an error if an agent cannot play a game. Otherwise give their caveats, each once."""
    places: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for game in {(id(game.config), game.setup): game for _, game in schedule}.values():
        for name, agent in agents.items():
            agent.check(game.config)
            for caveat in agent.caveats(game.config):
                places[name, caveat].add(game.setup)
    lines = []
    for (name, caveat), met in places.items():
        where = f", in setup {', '.join(setups[setup] for setup in sorted(met))}"
        lines.append(f"{name}{where * (len(met) < len(setups))}: {caveat}")
    return lines


def _rescue(part: Results) -> str:
    """Save the games, since a program that does not expect the error would end without them."""
    if part.games or part.failures:
        with suppress(OSError, AnachronyError):
            file = part.save(Path(mkdtemp(prefix="anachrony-")) / "unfinished.json")
            return f". The games that count so far are kept in {file}"
    return ""
