"""What is measured of one seat in one game."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import permutations
from statistics import fmean
from typing import NamedTuple, TypeAlias

from agents.matches.live import MAX_MOVES
from agents.matches.outcomes import DIFFICULTIES, GameResult, SeatResult
from agents.measuring.statistics.estimates import Estimate, Sample, change, estimate
from anachrony_env.config import PATHS
from anachrony_env.rules import names

Point: TypeAlias = tuple[int, int, float]
"""A game's setup, its seed, and a value."""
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


class Measure(NamedTuple):
    key: str
    value: Callable[[GameResult, SeatResult], float | None]

    def points(self, entries: Iterable[SeatInGame]) -> list[Point]:
        values = ((game, self.value(game, seat)) for game, seat in entries)
        return [(game.setup, game.seed, value) for game, value in values if value is not None]

    def sample(self, entries: Iterable[SeatInGame]) -> Sample:
        return [point[1:] for point in self.points(entries)]

    def estimate(self, entries: Iterable[SeatInGame]) -> Estimate | None:
        return estimate(self.sample(entries), is_rate=self is WIN)

    def lead(self, ours: Iterable[SeatInGame], theirs: Iterable[SeatInGame]) -> Estimate | None:
        return change(self.sample(ours), self.sample(theirs), is_rate=self is WIN)


def _margin(game: GameResult, seat: SeatResult) -> float:
    """As the reward of that name: the lead over the mean of the other seats."""
    return seat.score - fmean(other.score for other in game.seats if other is not seat)


def _opponent_actions(game: GameResult, seat: SeatResult) -> float | None:
    return None if game.opponent_actions is None else game.opponent_actions / game.eras


WIN = Measure("win_rate", lambda game, seat: seat.win)
SCORE = Measure("score", lambda game, seat: seat.score)
MARGIN = Measure("margin", _margin)
OPPONENT_SCORE = Measure(
    "opponent_score", lambda game, seat: None if game.forfeited else game.seats[-1].score
)
OPPONENT_ACTIONS = Measure("opponent_actions_per_era", _opponent_actions)
PAIRED = {measure.key: measure for measure in (WIN, SCORE, MARGIN)}
"""What two agents are compared by."""


def entries_of(games: Iterable[GameResult]) -> list[SeatInGame]:
    return [SeatInGame(game, seat) for game in games for seat in game.seats if seat.path]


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


def compared_seats(entries: Sequence[SeatInGame], *pair: str) -> list[list[SeatInGame]]:
    """Each of two agents' seats in the games where they met, or in solo games of the same deal."""
    met = [e for e in entries if e.game.difficulty or {*pair} <= {s.agent for s in e.game.seats}]
    sides = [[entry for entry in met if entry.seat.agent == agent] for agent in pair]
    ours, theirs = ({(game.setup, game.seed) for game, _ in side} for side in sides)
    shared = ours & theirs
    return [[e for e in side if (e.game.setup, e.game.seed) in shared] for side in sides]


def meetings(games: Iterable[GameResult]) -> dict[tuple[str, str], list[tuple[int, float]]]:
    """For an agent and a rival, a sample with 1 each time that it finished ahead, or 0.5 level."""
    met = defaultdict(list)
    for game in games:
        for one, other in permutations(game.seats, 2):
            if one.agent != other.agent:
                ours = one.win, one.score
                theirs = other.win, other.score
                outcome = 0.5 if ours == theirs else float(ours > theirs)
                met[one.agent, other.agent].append((game.seed, outcome))
    return met
