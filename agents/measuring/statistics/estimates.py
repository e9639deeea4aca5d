"""Means, rates and paired differences, with 95% intervals.

Games on one seed share their cards, and seats in one game share its result, so every interval
treats a seed, not a game or a seat, as the independent unit.

Rates get Gaffke's interval. It gives each seed a random, exponential weight, adds one seed that
went as badly as a seed can, and takes the 2.5% quantile of the weighted mean as its lower end.
That is Clopper and Pearson's interval if each seed has one game, and a win never lowers it.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import copysign, log, sqrt
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri, stdtr, stdtrit

QUANTILE = 0.975
_Z = float(ndtri(QUANTILE))
_CERTAIN = 40.0
"""In standard deviations."""
_ROUNDING = 1e-9

Floats: TypeAlias = NDArray[np.float64]
Sample: TypeAlias = Sequence[tuple[int, float]]
"""Pairs of a game's seed and a value. Only `estimate` and `change` take an empty one."""
_Seed: TypeAlias = tuple[float, int]
"""The sum of a seed's values, and their number."""


class Estimate(NamedTuple):
    """A value with its 95% interval, from `low` to `high`. A mean has none if all its seeds agree.

    The rating of an agent that won or lost every game has only one end.
    """

    value: float
    low: float | None
    high: float | None
    size: int
    """How many values it rests on."""


@dataclass(frozen=True)
class Figure:
    """A mean, or a difference of means, with what each seed adds to its error."""

    value: float
    residuals: Mapping[int, float]
    seeds: int
    """Those of its smallest sample."""
    fall: float
    rise: float
    """If it is of rates, how far one more seed could pull it down, and up."""

    @classmethod
    def of(cls, sample: Sample) -> Self:
        centre = _mean(sample)
        residuals: defaultdict[int, float] = defaultdict(float)
        for seed, value in sample:
            residuals[seed] += (value - centre) / len(sample)
        weight = max(Counter(seed for seed, _ in sample).values()) / len(sample)
        return cls(centre, dict(residuals), len(residuals), weight * centre, weight * (1 - centre))

    def __sub__(self, other: "Figure") -> "Figure":
        """Luck that a seed brings to both cancels out."""
        ours = self.residuals
        theirs = other.residuals
        return Figure(
            value=self.value - other.value,
            residuals={
                seed: ours.get(seed, 0.0) - theirs.get(seed, 0.0) for seed in {**ours, **theirs}
            },
            seeds=min(self.seeds, other.seeds),
            fall=self.fall + other.rise,
            rise=self.rise + other.fall,
        )

    def interval(self, is_rate: bool) -> Estimate:
        """For a rate, it is that of a difference."""
        value = self.value
        if is_rate:
            low, high = _gaffke_interval(
                [(self._as_seed(residual), 1) for residual in self.residuals.values()],
                worst=(self._as_seed(-self.fall), 1),
                best=(self._as_seed(self.rise), 1),
            )
            low = max(-1.0, min(low, value))
            return Estimate(value, low, min(max(high, value), 1.0), self.seeds)
        error, skew = self._error_and_skew()
        if not error:
            return Estimate(value, None, None, self.seeds)
        quantile = float(stdtrit(self.seeds - 1, QUANTILE))
        half = quantile * error
        tail = (2 * quantile**2 + 1) * skew
        return Estimate(value, value - half + min(tail, 0), value + half + max(tail, 0), self.seeds)

    def p_value(self, is_rate: bool) -> float:
        """For a true value of 0, by the two-sided test that gives the interval."""
        if abs(self.value) < _ROUNDING:
            return 1.0
        sign = copysign(1, self.value)
        if is_rate:
            residuals = [*self.residuals.values(), -self.fall if sign > 0 else self.rise]
            excesses = sign * np.array([self._as_seed(residual) for residual in residuals])
            evidence = evidence_of_excess(excesses, np.ones(len(excesses))) + _Z
            return min(2 * float(ndtr(-evidence)), 1.0)
        # Student's test trusts a few seeds that happen to agree more than their signs allow.
        all_signs_alike = 0.5 ** (self.seeds - 1)
        error, skew = self._error_and_skew()
        if not error:
            return all_signs_alike
        skew = max(-sign * skew, 0)
        gap = max(abs(self.value) - skew, 0)
        quantile = 2 * gap / (error + sqrt(error**2 + 8 * skew * gap))
        return max(2 * float(stdtr(self.seeds - 1, -quantile)), all_signs_alike)

    def _as_seed(self, residual: float) -> float:
        """If all seeds have equally many games, this is the seed's own value."""
        return self.value + len(self.residuals) * residual

    def _error_and_skew(self) -> tuple[float, float]:
        """The standard error, and Johnson's term, which lengthens the side of the long tail."""
        squares = sum(residual**2 for residual in self.residuals.values())
        if self.seeds < 2 or sqrt(squares) < _ROUNDING:
            return 0.0, 0.0
        cubes = sum(residual**3 for residual in self.residuals.values())
        return sqrt(squares * self.seeds / (self.seeds - 1)), cubes / squares / 6


def estimate(sample: Sample, is_rate: bool) -> Estimate | None:
    return (rate if is_rate else mean)(sample) if sample else None


def change(first: Sample, second: Sample, is_rate: bool) -> Estimate | None:
    return (rate_difference if is_rate else difference)(first, second) if first and second else None


def mean(sample: Sample) -> Estimate:
    return Figure.of(sample).interval(is_rate=False)._replace(size=len(sample))


def difference(first: Sample, second: Sample) -> Estimate:
    """The first mean less the second, paired by seed."""
    return (Figure.of(first) - Figure.of(second)).interval(is_rate=False)


def rate(sample: Sample) -> Estimate:
    """The mean of values from 0 to 1."""
    sizes = Counter(seed for seed, _ in sample)
    sums = dict.fromkeys(sizes, 0.0)
    for seed, value in sample:
        sums[seed] += value
    seeds = [(sums[seed], size) for seed, size in sizes.items()]
    most = max(sizes.values())
    low, high = _gaffke_interval(seeds, worst=(0, most), best=(most, most))
    return Estimate(_mean(sample), max(0.0, low), min(high, 1.0), len(sample))


def rate_difference(first: Sample, second: Sample) -> Estimate:
    """As `difference`, for values from 0 to 1."""
    return (Figure.of(first) - Figure.of(second)).interval(is_rate=True)


def evidence_of_excess(excesses: Floats, counts: Floats) -> float:
    """Positive if, with exponential weights, the excesses sum to over 0 at least 39 times in 40.

    Each occurs `counts` times. The chance comes from Barndorff-Nielsen's saddlepoint formula.
    """
    least = float(excesses.min())
    most = float(excesses.max())
    if most <= _ROUNDING * -least:
        return -_CERTAIN
    if least >= _ROUNDING * -most:
        return _CERTAIN
    excesses = excesses / (most - least)
    edge = (most - least) * (1 - 0.5 / counts.sum())
    tilt = brentq(lambda t: counts @ (excesses / (1 + t * excesses)), -edge / most, -edge / least)
    root = copysign(sqrt(max(2 * counts @ np.log1p(tilt * excesses), 0)), tilt)
    if abs(root) < 0.01:  # the correction is 0 / 0 here, far from any end of an interval
        return root - _Z
    wald = tilt * sqrt(counts @ np.square(excesses / (1 + tilt * excesses)))
    return root + log(wald / root) / root - _Z


def _gaffke_interval(seeds: Sequence[_Seed], worst: _Seed, best: _Seed) -> tuple[float, float]:
    below = Counter((round(total, 12), size) for total, size in (*seeds, worst))
    above = Counter((round(-total, 12), size) for total, size in (*seeds, best))
    return _lower_end(*sorted(below.items())), 0 - _lower_end(*sorted(above.items()))


@lru_cache(maxsize=4096)
def _lower_end(*seeds: tuple[_Seed, int]) -> float:
    sums, sizes, counts = np.array([(*seed, count) for seed, count in seeds], np.float64).T
    least = float((sums / sizes).min())
    most = float((sums / sizes).max())
    if most - least < _ROUNDING:
        return least
    return float(brentq(lambda end: evidence_of_excess(sums - end * sizes, counts), least, most))


def _mean(sample: Sample) -> float:
    return sum(value for _, value in sample) / len(sample)
