"""The last two candidates of a search stop early, once their order is settled."""

import math

from agents.search.sequential_halving import Budget, Halving
from anachrony_env.native.record import Record, number, real

LEAST_WORLDS = 3
LOOKS = 4
"""How often the last round checks whether its choice is settled."""
NEGLIGIBLE = 0.05
"""In VP."""


class LastRound(Record):
    """Its gaps: how far the first candidate was ahead of the second, in each world."""

    worlds: int = number(0, 1_000_000)
    mean: float = real()
    squares: float = real()  # about the mean


def add_gap(gaps: LastRound, gap: float) -> None:
    gaps.worlds += 1
    surprise = gap - gaps.mean
    gaps.mean += surprise / gaps.worlds
    gaps.squares += surprise * surprise * (gaps.worlds - 1) / gaps.worlds


def worlds_between_looks(halving: Halving, gaps: LastRound) -> int:
    return max(LEAST_WORLDS, (gaps.worlds + halving.worlds_left) // LOOKS)


def is_settled(budget: Budget, halving: Halving, gaps: LastRound) -> bool:
    """Whether the worlds that are left would hardly put the last two candidates the other way."""
    left = halving.worlds_left
    if gaps.worlds < worlds_between_looks(halving, gaps):
        return False
    weight = halving.worlds + budget.prior
    lead = halving.ranked.values[0] - halving.ranked.values[1]
    expected = weight * abs(lead) + left * (gaps.mean if lead > 0 else -gaps.mean)
    variance = gaps.squares / (gaps.worlds - 1) * left * (1 + left / gaps.worlds)
    return expected - 2 * math.sqrt(variance) > -NEGLIGIBLE * (weight + left)
