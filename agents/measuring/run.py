"""One run of a schedule: it is checked, prepared and played, and however it ends, it reports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, cast

from agents.base import Agent, AgentUnavailableError
from agents.loading import load
from agents.matches.entrants import built_in_names, caveats_of, checksums_of
from agents.matches.groups import Group
from agents.matches.ladder import LADDER_VERSION, Rung
from agents.matches.live import describe
from agents.matches.luck import JUDGE
from agents.matches.outcomes import warn_of
from agents.matches.referee import Referee
from agents.matches.schedules import SUITE_VERSIONS, ScheduledGame
from agents.matches.stored import RecordedSetup
from agents.measuring.adaptations import Adapt
from agents.measuring.contents import Measurement
from agents.measuring.folders import GameFolders
from agents.measuring.journal import open_journal
from agents.measuring.merging import KeptGame, with_games
from agents.measuring.options import RunOptions, check_options
from agents.measuring.playing import RunInPlay
from agents.measuring.results import Results
from agents.measuring.resuming import games_to_reuse
from agents.measuring.statistics.sequential import SequentialTest
from agents.text.agent import warn_of_replies
from agents.value import ValueAgent
from anachrony_env import AnachronyError, GameConfig, __version__
from anachrony_env.io.paths import as_path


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
    deal_leaders: bool = False,
    adapt: Adapt | None = None,
    cycle: int = 1,
) -> Results:
    """A round is the games that count only together, such as a seed in all its seatings.

    After a `cycle` of rounds, the schedule's Paths, Leaders and so on come round again.
    """
    check_options(options, kind, list(agents))
    referee = _referee(agents, options)
    test = _test(kind, list(agents), options, cycle)
    only = options.get("only")
    numbered = list(_numbered(rounds, only))
    schedule = [game for games in numbered for game in games]
    if not schedule:
        raise AnachronyError(f"only: none of these games has the seed {only!r}")
    plan = replace(
        _plan(kind, referee, configs, schedule, rungs),
        only=None if only is None else schedule[0][1].seed,
        checksums=checksums_of(agents),
        deal_leaders=bool(deal_leaders),
        judge=JUDGE if options.get("adjust_luck") else None,
        verdict=test.verdict if test else None,
    )
    file = options.get("save")
    is_kept = file is not None and only is None
    resume = bool(options.get("resume"))
    folders = GameFolders(options.get("records"), options.get("transcripts"))
    with open_journal(as_path(file or ""), resume) if is_kept else nullcontext() as journal:
        earlier = journal.earlier if journal else []
        if adapt:  # this takes minutes, so the folders are checked first
            folders.make(plan, earlier)
            plan = _adapted(plan, referee, adapt, configs)
        plan = replace(plan, remarks=_caveats(referee, schedule, plan.setup_names))
        reused = games_to_reuse(file, earlier, plan, referee, schedule)
        folders.make(plan, earlier)
        folders.check_records(reused)
        run = RunInPlay(plan, numbered, options, test, journal, folders)
        with _reporting_a_stop(run):
            run.play(referee, schedule, reused)
            results = run.results()
            if journal:
                journal.finish(results)
            elif file is not None:
                results.save(file)
    warn_of(results.failures, results.planned, run.batch_errors, stacklevel=3)
    warn_of_replies(agents, stacklevel=3)
    return results


@contextmanager
def _reporting_a_stop(run: RunInPlay) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise Interrupted(run.results()) from None
    except Exception as error:
        if not run.tally.counted and not isinstance(error, AgentUnavailableError):
            raise
        cause = str(error) if isinstance(error, AnachronyError) else describe(error)
        part = run.results(f"The run was stopped by an error: {cause}")
        raise UnfinishedError(cause + _rescue(part), part) from error


def measure_for_training(
    agents: Mapping[str, Agent], config: GameConfig, games: Iterable[ScheduledGame]
) -> Results:
    """Play these games side by side on this thread. An agent's error is raised."""
    referee = Referee(agents, batch_size=512, for_training=True)
    schedule = list(enumerate(games))
    size = referee.group_size(frozenset(agents))
    kept = [
        KeptGame(played.result, played.seconds, played.luck)
        for first in range(0, len(schedule), size)
        for played in referee.play(schedule[first : first + size])
    ]
    kept.sort(key=lambda game: game.result.number)
    return with_games(_plan("study", referee, [config], schedule), kept)


def _referee(agents: Mapping[str, Agent], options: RunOptions) -> Referee:
    has_transcripts = options.get("transcripts") is not None
    if has_transcripts and all(agent.fallbacks is None for agent in agents.values()):
        raise AnachronyError("transcripts: none of these agents is a text agent")
    referee = Referee(
        agents,
        options.get("time_limit"),
        options.get("batch_size"),
        records=options.get("records") is not None,
        transcripts=has_transcripts,
        judge=cast(ValueAgent, load(JUDGE)) if options.get("adjust_luck") else None,
    )
    referee.threads(options.get("threads"))  # refuses a bad number
    return referee


def _test(
    kind: Measurement, pair: Sequence[str], options: RunOptions, cycle: int
) -> SequentialTest | None:
    if not options.get("until_decided"):
        return None
    # Strong agents win all their solo games, or none.
    measure = options.get("decide_by") or ("win_rate" if kind == "arena" else "margin")
    return SequentialTest(pair, measure, options.get("tolerance"), cycle)


def _plan(
    kind: Measurement,
    referee: Referee,
    configs: Sequence[GameConfig],
    schedule: Group,
    rungs: Sequence[Rung] = (),
) -> Results:
    """The results before any game has been played."""
    versions = {"solo": SUITE_VERSIONS[configs[0].opponent], "ladder": LADDER_VERSION}
    seeds = [game.seed for _, game in schedule]
    return Results(
        kind=kind,
        version=__version__,
        suite_version=versions.get(kind),
        agents=tuple(referee.agents),
        setups=tuple(map(RecordedSetup.of, configs)),
        seeds=(min(seeds), max(seeds)),
        planned=len(schedule),
        games=(),
        failures=(),
        seconds={},
        rungs=tuple(rungs),
        time_limit=referee.time_limit,
        built_in=built_in_names(referee.agents),
    )


def _adapted(
    plan: Results, referee: Referee, adapt: Adapt, configs: Sequence[GameConfig]
) -> Results:
    """Give the referee the agents' copies for each setup, and say so in the plan."""
    adapted = adapt(referee.agents, configs)
    referee.copies = {name: each.copies for name, each in adapted.items() if each}
    return replace(
        plan,
        adaptations={name: each.adaptation if each else None for name, each in adapted.items()},
        built_in={name: each for name, each in plan.built_in.items() if name not in referee.copies},
    )


def _numbered(rounds: Sequence[Sequence[ScheduledGame]], only: int | None) -> Iterator[Group]:
    numbers = count()
    for games in rounds:
        numbered = [(next(numbers), game) for game in games]
        if wanted := [(number, game) for number, game in numbered if only in (None, game.seed)]:
            yield wanted


def _caveats(referee: Referee, schedule: Group, setups: Sequence[str]) -> tuple[str, ...]:
    """Raise an error if an agent cannot play a game. Otherwise give their caveats, each once."""
    places: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
    for game in {(id(game.config), game.setup): game for _, game in schedule}.values():
        for name, caveat in caveats_of(referee.players_of(game), game.config):
            places[name, caveat].add(game.setup)
    lines = []
    for (name, caveat), met in places.items():
        where = f", in setup {', '.join(setups[setup] for setup in sorted(met))}"
        lines.append(f"{name}{where * (len(met) < len(setups))}: {caveat}")
    return tuple(lines)


def _rescue(part: Results) -> str:
    """Save the games, since a program that does not expect the error would end without them."""
    if part.games or part.failures:
        with suppress(OSError, AnachronyError):
            file = part.save(Path(mkdtemp(prefix="anachrony-")) / "unfinished.json")
            return f". The games that count so far are kept in {file}"
    return ""
