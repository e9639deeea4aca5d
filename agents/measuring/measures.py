"""What is measured of one seat in one game."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, TypeAlias

from agents.matches.outcomes import DIFFICULTIES, GameResult, SeatResult
from agents.matches.referee import MAX_MOVES
from agents.measuring.estimates import Estimate
from agents.measuring.tables import Point, TableColumn, change
from anachrony_env.config import PATHS
from anachrony_env.rules import names

ORDERS: dict[str, Sequence[str]] = {
    "difficulty": DIFFICULTIES,
    "path": PATHS,
    "leader": names.LEADERS,
    "evacuation": names.EVACUATIONS,
    "seat": tuple(map(str, range(names.MAX_SEATS))),
}
"""What seats can be grouped by, apart from their agent."""


class SeatInGame(NamedTuple):
    """A player's seat in a game."""

    game: GameResult
    seat: SeatResult

    def label(self, key: str) -> str:
        return str(getattr(self.game if key == "difficulty" else self.seat, key))


def _margin(entry: SeatInGame) -> float:
    """As the reward of that name: the lead over the mean of the other seats."""
    return entry.seat.score - fmean(s.score for s in entry.game.seats if s is not entry.seat)


def _opponent_score(entry: SeatInGame) -> float | None:
    return None if entry.game.forfeited else entry.game.seats[-1].score


def _opponent_actions(entry: SeatInGame) -> float | None:
    actions = entry.game.opponent_actions
    return None if actions is None else actions / entry.game.eras


Measure: TypeAlias = tuple[TableColumn, Callable[[SeatInGame], float | None]]
WIN: Measure = TableColumn("win_rate", "Win rate", "rate"), lambda entry: entry.seat.win
SCORE: Measure = TableColumn("score", "Score", "number"), lambda entry: entry.seat.score
MARGIN: Measure = TableColumn("margin", "Margin", "margin"), _margin
OPPONENT_SCORE: Measure = (
    TableColumn("opponent_score", "Opponent", "number", plotted=False),
    _opponent_score,
)
OPPONENT_ACTIONS: Measure = (
    TableColumn("opponent_actions_per_era", "Its Actions an Era", "number", plotted=False),
    _opponent_actions,
)
OWN_MOVES = TableColumn("own_moves", "Own moves", "rate", plotted=False)
PAIRED = {measure[0].key: measure for measure in (WIN, SCORE, MARGIN)}
"""What two agents are compared by."""


def unplotted(measure: Measure) -> Measure:
    """A page has room for two plots side by side."""
    return measure[0]._replace(plotted=False), measure[1]


def entries_of(games: Iterable[GameResult]) -> list[SeatInGame]:
    return [SeatInGame(game, seat) for game in games for seat in game.seats if seat.path]


def points(
    entries: Iterable[SeatInGame], value: Callable[[SeatInGame], float | None]
) -> list[Point]:
    return [(e.game.setup, e.game.seed, v) for e in entries if (v := value(e)) is not None]


def game_points(entries: Iterable[SeatInGame]) -> list[Point]:
    """One point for each game, however many of its seats are among `entries`."""
    return list({game.number: (game.setup, game.seed, 1.0) for game, _ in entries}.values())


def move_points(entries: Iterable[SeatInGame]) -> list[Point]:
    """For agents that can fall back, one point for each move: 1 if it was the agent's own."""
    return [
        (game.setup, game.seed, float(move >= seat.counts["fallbacks"]))
        for game, seat in entries
        if seat.own_moves is not None
        for move in range(min(seat.counts["moves"], MAX_MOVES))
    ]


def compared_seats(entries: Sequence[SeatInGame], first: str, second: str) -> list[SeatInGame]:
    """The two agents' seats in the games where they met, or in solo games of the same deal."""
    entries = [
        entry
        for entry in entries
        if entry.game.difficulty or {first, second} <= {seat.agent for seat in entry.game.seats}
    ]
    ours, theirs = (
        {(game.setup, game.seed) for game, seat in entries if seat.agent == agent}
        for agent in (first, second)
    )
    shared = ours & theirs
    return [
        entry
        for entry in entries
        if entry.seat.agent in (first, second) and (entry.game.setup, entry.game.seed) in shared
    ]


def paired(
    entries: Sequence[SeatInGame], first: str, second: str, measure: Measure
) -> Estimate | None:
    """One agent's lead over another, in their `compared_seats`."""
    shared = compared_seats(entries, first, second)
    samples = [
        [point[1:] for point in points((e for e in shared if e.seat.agent == agent), measure[1])]
        for agent in (first, second)
    ]
    return change(measure[0], *samples)
