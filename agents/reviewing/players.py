"""What a review finds of one player, over all its games."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import inf, sqrt
from statistics import NormalDist, fmean, variance
from typing import Self, TypeVar

from scipy.special import stdtrit

from agents.measuring.statistics.estimates import QUANTILE, Estimate
from agents.reviewing.games import ReviewedGame, ReviewedMove, luck_of

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Habit:
    """A repeated way of differing from the judge that costs more than noise can explain."""

    name: str
    loss: Estimate
    """In VP a game."""
    times: float
    """A game."""
    example: ReviewedMove
    """Its surest loss."""


@dataclass(frozen=True)
class PlayerReview:
    """The means a game of all seats with one name, in VP of the margin."""

    games: int
    """Each of its seats counts as one."""
    margin: float | None
    """Over its finished games."""
    luck: float
    loss: Estimate
    mistakes: float
    by_era: dict[int, Estimate]
    by_kind: dict[str, Estimate]
    """The costliest first."""
    habits: tuple[Habit, ...]
    """The costliest first."""

    @classmethod
    def of(cls, seats: Sequence[tuple[ReviewedGame, int]]) -> Self:
        """:meta private:"""
        games = [[move for move in game.moves if move.seat == seat] for game, seat in seats]
        margins = [game.margins[seat] for game, seat in seats if game.margins]
        by_era = _split(games, lambda move: move.era)
        by_kind = {kind: _loss(own) for kind, own in _split(games, lambda move: move.kind).items()}
        return cls(
            games=len(games),
            margin=fmean(margins) if margins else None,
            luck=fmean(luck_of(game.events, seat) for game, seat in seats),
            loss=_loss(games),
            mistakes=fmean(sum(move.is_mistake for move in moves) for moves in games),
            by_era={era: _loss(by_era[era]) for era in sorted(by_era)},
            by_kind=dict(sorted(by_kind.items(), key=lambda item: -item[1].value)),
            habits=tuple(sorted(_habits(games), key=lambda habit: -habit.loss.value)),
        )


def _split(
    games: Sequence[Sequence[ReviewedMove]], key: Callable[[ReviewedMove], Key]
) -> dict[Key, list[list[ReviewedMove]]]:
    """For each key, its moves in each game."""
    parts: defaultdict[Key, list[list[ReviewedMove]]] = defaultdict(lambda: [[] for _ in games])
    for place, moves in enumerate(games):
        for move in moves:
            parts[key(move)][place].append(move)
    return parts


def _mean_and_error(games: Sequence[Sequence[ReviewedMove]]) -> tuple[float, float, float]:
    """With the error's degrees of freedom.

    The spread between games includes the rollouts' noise, but a few games may hide it.
    """
    totals = [sum(move.loss for move in moves) for moves in games]
    noise = fmean(sum(move.standard_error**2 for move in moves) for moves in games)
    spread = variance(totals) if len(games) > 1 else 0
    freedom = len(games) - 1 if spread > noise else inf
    return fmean(totals), sqrt(max(noise, spread) / len(games)), freedom


def _loss(games: Sequence[Sequence[ReviewedMove]]) -> Estimate:
    value, error, freedom = _mean_and_error(games)
    half = error * float(stdtrit(freedom, QUANTILE))
    return Estimate(value, value - half, value + half, len(games))


def _habits(games: Sequence[Sequence[ReviewedMove]]) -> Iterable[Habit]:
    candidates = _split(games, lambda move: move.habit)
    for name, own in candidates.items():
        value, error, _ = _mean_and_error(own)
        moves = [move for game in own for move in game]
        # Bonferroni's bound: one player in twenty whose habits cost nothing is shown any.
        is_real = value > error * NormalDist().inv_cdf(1 - 0.05 / len(candidates))
        if name and is_real and len(moves) > 1:
            example = max(moves, key=lambda move: move.low)
            yield Habit(name, _loss(own), len(moves) / len(games), example)
