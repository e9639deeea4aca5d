"""Which of a report's many tests to believe."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from agents.measuring.statistics.estimates import QUANTILE, Estimate, Figure

FALSE_DISCOVERY_RATE = 0.05
BORROWED_FREEDOM = 4
"""The degrees of freedom that the other figures of a report lend to a figure's own copies."""


class Finding(NamedTuple):
    """The test of one cell of a table."""

    row: int
    column: int
    baseline: float
    """What the cell is judged against."""
    p_value: float
    disagreement: float | None
    """That of an adapted agent's copies."""
    is_marked: bool = False


def discoveries(p_values: Sequence[float], is_leading: Sequence[bool]) -> list[bool]:
    """By Benjamini and Hochberg's rule, with half of the weight on any leading tests."""
    leading = np.array(is_leading, np.bool_)
    weights = 1 / np.where(leading, leading.sum(), (~leading).sum())
    weighted = np.array(p_values) * weights.sum() / weights
    ranked = np.sort(weighted)
    passing = ranked[ranked <= FALSE_DISCOVERY_RATE * np.arange(1, len(ranked) + 1)]
    return [bool(each <= passing.max(initial=-1)) for each in weighted]


def disagreement(figure: Figure, copies: int) -> float | None:
    """Its variance between the copies that took the seeds in turn, over that between the seeds.

    It is about 1 if the copies play alike.
    """
    residuals = np.array([*figure.residuals.values()])
    if copies < 2 or np.abs(residuals).max() < 1e-12:
        return None
    sums = np.bincount([seed % copies for seed in figure.residuals], residuals)
    return float(sums @ sums / (residuals @ residuals)) * copies / (copies - 1)


class TrainingNoise:
    """Allows for a variance that is `ratio` times that of the games, as a few copies show it."""

    def __init__(self, ratio: float, copies: int) -> None:
        self._scale = sqrt(ratio)
        # By Satterthwaite's rule, since only the excess over 1 is poorly known.
        self._freedom = (copies - 1 + BORROWED_FREEDOM) * (ratio / (ratio - 1)) ** 2

    def p_value(self, of_the_games: float) -> float:
        deviations = ndtri(max(of_the_games, 1e-300) / 2)
        return 2 * float(stdtr(self._freedom, deviations / self._scale))

    def widened(self, figure: Estimate, least: float, most: float) -> Estimate:
        value, low, high, size = figure
        if low is None or high is None:
            return figure
        times = self._scale * float(stdtrit(self._freedom, QUANTILE) / ndtri(QUANTILE))
        low = max(value - times * (value - low), least)
        return Estimate(value, low, min(value + times * (high - value), most), size)
