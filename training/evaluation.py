"""How a learner's agent does as each Path, on games that training never deals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from statistics import fmean
from typing import Any

from agents.base import Agent
from agents.checkpoint import Checkpoint
from agents.loading import load
from agents.matches.schedules import EVALUATION_SEEDS, ScheduledGame
from agents.measuring.reports.summaries import GAMES, SCORE, WIN_RATE
from agents.measuring.reports.tables import ResultTable, TableColumn
from agents.measuring.run import measure_for_training
from agents.measuring.statistics.estimates import Estimate, Sample, rate
from agents.measuring.statistics.samples import SeatInGame, entries_of
from anachrony_env import GameConfig
from anachrony_env.config import PATHS
from training.games import game_labels, seatings

MEAN_SCORE = SCORE._replace(title="Mean score")
LEARNER = "the learner"
FINAL_SEEDS = 0
TUNING_SEEDS = EVALUATION_SEEDS
"""The first seed of the periodic evaluations, whose games differ from the final table's."""


@dataclass(frozen=True)
class PathResult:
    game: str
    path: str
    opponent: str
    games: int
    win_rate: float
    """A shared win counts as its share."""
    score: float
    opponent_score: float
    """The mean of the best other seat's score."""
    par: float | None = None
    """The win rate of a player as good as the others. A solo game has none."""
    interval: tuple[float | None, float | None] = (None, None)
    """The 95% interval of the win rate."""
    wins: Sample = field(default=(), repr=False)
    """Each game's seed and share of the win."""
    caveats: tuple[str, ...] = ()
    """Why either side may play this game below its strength, and any fallbacks and failures."""

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "wins"}


def matches(rows: Iterable[PathResult]) -> list[list[PathResult]]:
    """The rows of each game and opponent. An opponent may be met twice."""
    groups: list[list[PathResult]] = []
    for row in rows:
        last = groups[-1] if groups else []
        is_same = all((each.game, each.opponent) == (row.game, row.opponent) for each in last)
        if last and is_same and all(each.path != row.path for each in last):
            last.append(row)
        else:
            groups.append([row])
    return groups


def all_paths(rows: Sequence[PathResult]) -> PathResult:
    """One row in place of those of one game and one opponent."""
    measures = ("win_rate", "score", "opponent_score")
    means: dict[str, Any] = {key: fmean(getattr(row, key) for row in rows) for key in measures}
    wins = [each for row in rows for each in row.wins]
    return replace(
        rows[0], path="all", games=len(wins), interval=rate(wins)[1:3], wins=wins, **means
    )


def final_table(rows: Sequence[PathResult]) -> ResultTable:
    """For the rows of one game and one opponent."""
    first = rows[0]
    par = f"; par is {first.par:.0%}" if first.par else ""
    best = TableColumn("opponent_score", "Best opponent", "number")
    columns = TableColumn("path", "Path", "name"), GAMES, WIN_RATE, MEAN_SCORE, best
    cells = [
        (
            row.path,
            row.games,
            Estimate(row.win_rate, *row.interval, row.games),
            row.score,
            row.opponent_score,
        )
        for row in ([*rows, all_paths(rows)] if len(rows) > 1 else rows)
    ]
    title = f"{first.game}, against {first.opponent}{par}"
    caveats = [f"Caveat: {caveat}." for caveat in first.caveats]
    return ResultTable("paths", title, columns, cells, caveats=caveats)


def evaluate(
    agent: Agent,
    opponent: Agent,
    games: Iterable[GameConfig],
    path: str | None,
    count: int,
    first_seed: int,
    checkpoint: Checkpoint | None = None,
) -> list[PathResult]:
    """Play `count` games of each kind as each Path, or as the one Path, in every seat in turn."""
    agent = load(agent)
    opponent = load(opponent)
    seeds = range(first_seed, first_seed + count)
    rival = f"the opponent {opponent.name}"
    rows = []
    for game, label in game_labels(games).items():
        is_solo = game.players == 1
        paths = [name for name in ([path] if path else PATHS) if seatings(game, name)]
        players = {LEARNER: agent} if is_solo else {LEARNER: agent, rival: opponent}
        results = measure_for_training(players, game, _schedule(game, paths, seeds, rival))
        caveats = (*caveats_in(game, agent, opponent, checkpoint), *results.lapses())
        against = game.opponent.replace("_", " ").title() if is_solo else opponent.name
        seats = [each for each in entries_of(results.counted_games) if each.seat.agent == LEARNER]
        for name in paths:
            own = [each for each in seats if each.seat.path == name]
            wins = tuple((played.seed, seat.win) for played, seat in own)
            rows.append(
                PathResult(
                    game=label,
                    path=name,
                    opponent=against,
                    games=len(own),
                    win_rate=fmean(seat.win for _, seat in own),
                    score=fmean(seat.score for _, seat in own),
                    opponent_score=fmean(map(_best_other_score, own)),
                    par=None if is_solo else 1 / game.players,
                    interval=rate(wins)[1:3],
                    wins=wins,
                    caveats=caveats,
                )
            )
    return rows


def _schedule(
    game: GameConfig, paths: Iterable[str], seeds: range, rival: str
) -> Iterator[ScheduledGame]:
    for path in paths:
        for seed, (own, config) in zip(seeds, cycle(seatings(game, path).items())):
            lineup = tuple(LEARNER if seat == own else rival for seat in range(game.players))
            yield ScheduledGame(config, seed, lineup)


def _best_other_score(entry: SeatInGame) -> int:
    return max(seat.score for seat in entry.game.seats if seat is not entry.seat)


def caveats_in(
    game: GameConfig, agent: Agent, opponent: Agent, checkpoint: Checkpoint | None
) -> tuple[str, ...]:
    """An agent of a user's learner may not know what it was trained on, but its checkpoint does."""
    own = agent.caveats(game) or (checkpoint.caveats(game) if checkpoint else ())
    return (*own, *(opponent.caveats(game) if game.players > 1 else ()))


def as_metrics(results: Sequence[PathResult]) -> dict[str, float]:
    """The overall means, and the means for each Path and each game if there are several."""
    groups: dict[str, list[PathResult]] = {"": list(results)}
    for key in ("path", "game"):
        names = dict.fromkeys(getattr(result, key) for result in results)
        for name in names if len(names) > 1 else ():
            groups[f"/{name}"] = [result for result in results if getattr(result, key) == name]
    return {
        f"evaluation/{measure}{name}": fmean(getattr(result, measure) for result in group)
        for measure in ("win_rate", "score")
        for name, group in groups.items()
    }
