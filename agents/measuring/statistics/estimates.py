"""Means, rates and paired differences, with 95% intervals.

Games on one seed share their cards, and seats in one game share its result, so every interval
treats a seed, not a game or a seat, as the independent unit.

Rates get Gaffke's interval. It gives each seed a random, exponential weight, adds one seed that
went as badly as a seed can, and takes the 2.5% quantile of the weighted mean as its lower end.
That is Clopper and Pearson's interval if each seed has one game, and a win never lowers it.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import copysign, log, sqrt
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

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


def estimate(sample: Sample, is_rate: bool) -> Estimate | None:
    return (rate if is_rate else mean)(sample) if sample else None


def change(first: Sample, second: Sample, is_rate: bool) -> Estimate | None:
    return (rate_difference if is_rate else difference)(first, second) if first and second else None


def mean(sample: Sample) -> Estimate:
    value, residuals = _mean_and_residuals(sample)
    return _student_interval(value, residuals, len(residuals), len(sample))


def difference(first: Sample, second: Sample) -> Estimate:
    """The first mean less the second. Luck that a seed brings to both cancels out."""
    value, residuals, seeds = _paired(first, second)
    return _student_interval(value, residuals, seeds, seeds)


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
    value, residuals, seeds = _paired(first, second)
    our_fall, our_rise = _reach(first)
    their_fall, their_rise = _reach(second)

    def as_seed(residual: float) -> _Seed:
        """If all seeds have equally many games, this is the seed's own difference."""
        return value + len(residuals) * residual, 1

    low, high = _gaffke_interval(
        [as_seed(residual) for residual in residuals.values()],
        worst=as_seed(-our_fall - their_rise),
        best=as_seed(our_rise + their_fall),
    )
    return Estimate(value, max(-1.0, min(low, value)), min(max(high, value), 1.0), seeds)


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


def _reach(sample: Sample) -> tuple[float, float]:
    """How far one more seed could pull a rate down, and up."""
    weight = max(Counter(seed for seed, _ in sample).values()) / len(sample)
    return weight * _mean(sample), weight * (1 - _mean(sample))


def _mean(sample: Sample) -> float:
    return sum(value for _, value in sample) / len(sample)


def _mean_and_residuals(sample: Sample) -> tuple[float, dict[int, float]]:
    """The mean, and for each seed the sum of its values' deviations, over the sample's size."""
    centre = _mean(sample)
    residuals: defaultdict[int, float] = defaultdict(float)
    for seed, value in sample:
        residuals[seed] += (value - centre) / len(sample)
    return centre, residuals


def _paired(first: Sample, second: Sample) -> tuple[float, dict[int, float], int]:
    """The difference of the means, each seed's residual, and the seeds of the smaller sample."""
    one, ours = _mean_and_residuals(first)
    other, theirs = _mean_and_residuals(second)
    residuals = {seed: ours.get(seed, 0.0) - theirs.get(seed, 0.0) for seed in ours | theirs}
    return one - other, residuals, min(len(ours), len(theirs))


def _student_interval(
    value: float, residuals: Mapping[int, float], seeds: int, size: int
) -> Estimate:
    """Student's interval, which Johnson's term for skew lengthens on the side of the long tail."""
    squares = sum(residual**2 for residual in residuals.values())
    if seeds < 2 or sqrt(squares) < _ROUNDING:
        return Estimate(value, None, None, size)
    quantile = float(stdtrit(seeds - 1, QUANTILE))
    half = quantile * sqrt(squares * seeds / (seeds - 1))
    skew = (2 * quantile**2 + 1) / 6 * sum(r**3 for r in residuals.values()) / squares
    return Estimate(value, value - half + min(skew, 0), value + half + max(skew, 0), size)
