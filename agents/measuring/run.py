"""One run of a schedule, which keeps the games that count however it ends."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeAlias, TypedDict

from agents.base import Agent, AgentUnavailableError
from agents.matches import workers
from agents.matches.entrants import built_in_names, caveats_of
from agents.matches.groups import Group, grouped
from agents.matches.ladder import LADDER_VERSION, Rung
from agents.matches.live import describe
from agents.matches.outcomes import Failure, GameResult, batch_remarks, warn_of
from agents.matches.referee import PlayedGame, Referee
from agents.matches.schedules import SUITE_VERSIONS, ScheduledGame
from agents.matches.stored import RecordedSetup
from agents.measuring.results import Measurement, Results, names_of_setups
from agents.text.agent import warn_of_replies
from anachrony_env import AnachronyError, GameConfig, __version__
from anachrony_env.errors import unknown
from anachrony_env.io.paths import FilePath
from anachrony_env.io.spelling import printable
from anachrony_env.io.writing import write_atomically
from anachrony_env.records import MAX_NAME

_Timed: TypeAlias = tuple[GameResult | Failure, list[float]]
"""How a game ended, and the CPU seconds of each seat."""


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
    """Show a bar on a terminal, as it does by default."""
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


class _Tally:
    """Which games count, wherever the run stops.

    Short games end first, and they are won less or more often than the others. So the games that
    count are always the first rounds of the schedule, from groups that were played to their end.
    """

    def __init__(self, rounds: Iterable[Group], groups: Iterable[Group]) -> None:
        self._rounds = deque([number for number, _ in games] for games in rounds)
        self._groups = deque(sorted(number for number, _ in games) for games in groups)
        self._ended: dict[int, PlayedGame] = {}

    def add(self, played: PlayedGame) -> list[PlayedGame]:
        """The games that count from now on, in the order of the schedule."""
        self._ended[played.result.number] = played
        while self._groups and all(number in self._ended for number in self._groups[0]):
            self._groups.popleft()
        counted = []
        while self._rounds and not (self._groups and self._groups[0][0] <= self._rounds[0][-1]):
            counted += [self._ended.pop(number) for number in self._rounds.popleft()]
        return counted


def measure(
    kind: Measurement,
    agents: Mapping[str, Agent],
    configs: Sequence[GameConfig],
    rounds: Sequence[Sequence[ScheduledGame]],
    options: RunOptions,
    rungs: Sequence[Rung] = (),
) -> Results:
    """A round is the games that count only together, such as a seed in all its seatings."""
    for key in options.keys() - RunOptions.__annotations__.keys():
        raise AnachronyError(unknown("option", key, RunOptions.__annotations__))
    only = options.get("only")
    records = options.get("records")
    referee = Referee(
        agents, options.get("time_limit"), options.get("batch_size"), records=records is not None
    )
    threads = referee.threads(options.get("threads"))
    numbered = list(_numbered(rounds, only))
    schedule = [game for games in numbered for game in games]
    if not schedule:
        raise AnachronyError(f"only: none of these games has the seed {only!r}")
    caveats = _caveats(agents, schedule, names_of_setups(len(configs), rungs))
    folder = None if records is None else workers.fresh_folder(records, "game-*-seed-*.json")
    groups = grouped(schedule, referee.group_size)
    tally = _Tally(numbered, groups)
    batch_errors: dict[str, str] = {}
    outcomes: list[_Timed] = []

    def keep(ended: PlayedGame) -> None:
        counted = tally.add(ended)
        # In one step, so that neither Ctrl-C nor a full disk can split a round.
        outcomes.extend([(played.result, played.seconds) for played in counted])
        for played in counted:
            batch_errors.update(played.batch_errors | batch_errors)
            if folder and played.record:
                name = f"game-{played.result.number:06}-seed-{played.result.seed}.json"
                write_atomically(folder / name, played.record)
        advance()

    def results(*more_caveats: str) -> Results:
        remarks = [*caveats, *batch_remarks(batch_errors), *more_caveats]
        return _results(kind, referee, configs, schedule, outcomes, rungs, remarks, only)

    try:
        with workers.progress_bar(kind, len(schedule), options.get("progress", True)) as advance:
            if (address := options.get("ray")) is None:
                workers.on_threads(referee, groups, keep, threads)
            else:
                workers.on_ray(referee, groups, keep, address)
    except KeyboardInterrupt:
        raise Interrupted(results()) from None
    except Exception as error:
        if not outcomes and not isinstance(error, AgentUnavailableError):
            raise
        cause = str(error) if isinstance(error, AnachronyError) else describe(error)
        part = results(f"The run was stopped by an error: {cause}")
        raise UnfinishedError(cause + _rescue(part), part) from error
    finished = results()
    warn_of(finished.failures, len(schedule), batch_errors, stacklevel=3)
    warn_of_replies(agents, stacklevel=3)
    return finished


def measure_for_training(
    agents: Mapping[str, Agent], config: GameConfig, games: Iterable[ScheduledGame]
) -> Results:
    """Play these games side by side on this thread. An agent's error is raised."""
    referee = Referee(agents, batch_size=512, for_training=True)
    schedule = list(enumerate(games))
    size = referee.group_size(frozenset(agents))
    outcomes = [
        (played.result, played.seconds)
        for first in range(0, len(schedule), size)
        for played in referee.play(schedule[first : first + size])
    ]
    outcomes.sort(key=lambda outcome: outcome[0].number)
    return _results("study", referee, [config], schedule, outcomes)


def _results(
    kind: Measurement,
    referee: Referee,
    configs: Sequence[GameConfig],
    schedule: Group,
    outcomes: Sequence[_Timed],
    rungs: Sequence[Rung] = (),
    remarks: Sequence[str] = (),
    only: int | None = None,
) -> Results:
    versions = {"solo": SUITE_VERSIONS[configs[0].opponent], "ladder": LADDER_VERSION}
    seeds = [game.seed for game, _ in outcomes] or [game.seed for _, game in schedule]
    seconds = dict.fromkeys(referee.agents, 0.0)
    for game, by_seat in outcomes:
        if isinstance(game, GameResult):
            for seat, taken in zip(game.seats, by_seat, strict=False):
                seconds[seat.agent] += taken
    return Results(
        kind=kind,
        version=__version__,
        suite_version=versions.get(kind),
        agents=tuple(referee.agents),
        setups=tuple(map(RecordedSetup.of, configs)),
        seeds=(min(seeds), max(seeds)),
        planned=len(schedule),
        games=tuple(game for game, _ in outcomes if isinstance(game, GameResult)),
        failures=tuple(game for game, _ in outcomes if isinstance(game, Failure)),
        seconds=seconds,
        rungs=tuple(rungs),
        time_limit=referee.time_limit,
        built_in=built_in_names(referee.agents),
        only=None if only is None else seeds[0],
        remarks=tuple(printable(remark[:MAX_NAME]) for remark in remarks),
    )


def _numbered(rounds: Sequence[Sequence[ScheduledGame]], only: int | None) -> Iterator[Group]:
    numbers = count()
    for games in rounds:
        numbered = [(next(numbers), game) for game in games]
        if wanted := [(number, game) for number, game in numbered if only in (None, game.seed)]:
            yield wanted


def _caveats(agents: Mapping[str, Agent], schedule: Group, setups: Sequence[str]) -> list[str]:
    """Raise an error if an agent cannot play a game. Otherwise give their caveats, each once."""
    places: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for game in {(id(game.config), game.setup): game for _, game in schedule}.values():
        for name, caveat in caveats_of(agents, game.config):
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
