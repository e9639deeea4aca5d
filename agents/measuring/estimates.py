"""Means, rates and paired differences, with 95% intervals.

Games on one seed share their cards, and seats in one game share its result, so every interval
treats a seed, not a game or a seat, as the independent unit.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import sqrt
from typing import NamedTuple, TypeAlias

from scipy.special import ndtri, stdtrit

QUANTILE = 0.975
Z_SQUARED = float(ndtri(QUANTILE)) ** 2

Sample: TypeAlias = Sequence[tuple[int, float]]
"""Pairs of a game's seed and a value. Never empty."""


class Estimate(NamedTuple):
    """A value with its 95% interval. A mean over one seed has none."""

    value: float
    low: float | None
    high: float | None
    size: int
    """How many values it rests on."""


def mean(sample: Sample) -> Estimate:
    value, residuals = _mean_and_residuals(sample)
    return _student_interval(value, residuals, len(residuals), len(sample))


def rate(sample: Sample) -> Estimate:
    """A share with Wilson's interval, at the effective sample size."""
    value, residuals = _mean_and_residuals(sample)
    seeds, size = len(residuals), len(sample)
    trials = float(seeds)
    if 1 < seeds < size and 0 < value < 1:
        # Korn and Graubard's effective size, which also allows for a variance from few seeds.
        trials = value * (1 - value) / max(_variance(residuals), 1e-12)
        trials *= (_quantile(size) / _quantile(seeds)) ** 2
        trials = min(max(trials, seeds), size)
    pad = Z_SQUARED / trials
    half = sqrt(pad * value * (1 - value) + pad**2 / 4)
    low, high = ((value + pad / 2 + side) / (1 + pad) for side in (-half, half))
    return Estimate(value, min(max(low, 0.0), value), max(min(high, 1.0), value), size)


def difference(first: Sample, second: Sample) -> Estimate:
    """The first mean less the second. Luck that a seed brings to both cancels out."""
    (one, ours), (other, theirs) = _mean_and_residuals(first), _mean_and_residuals(second)
    residuals = {seed: ours.get(seed, 0.0) - theirs.get(seed, 0.0) for seed in ours | theirs}
    seeds = min(len(ours), len(theirs))
    return _student_interval(one - other, residuals, seeds, seeds)


def rate_difference(first: Sample, second: Sample) -> Estimate:
    """As `difference`, but at least as wide as Wilson's at zero, since few seeds may all agree."""
    value, _, high, seeds = difference(first, second)
    if high is None:
        return Estimate(value, None, None, seeds)
    half = max(high - value, Z_SQUARED / (seeds + Z_SQUARED))
    return Estimate(value, max(value - half, -1.0), min(value + half, 1.0), seeds)


def _mean_and_residuals(sample: Sample) -> tuple[float, dict[int, float]]:
    """The mean, and for each seed the sum of its values' deviations, over the sample's size."""
    centre = sum(value for _, value in sample) / len(sample)
    residuals: defaultdict[int, float] = defaultdict(float)
    for seed, value in sample:
        residuals[seed] += (value - centre) / len(sample)
    return centre, residuals


def _variance(residuals: Mapping[int, float]) -> float:
    return (
        sum(residual**2 for residual in residuals.values()) * len(residuals) / (len(residuals) - 1)
    )


def _quantile(count: int) -> float:
    return float(stdtrit(count - 1, QUANTILE))


def _student_interval(
    value: float, residuals: Mapping[int, float], seeds: int, size: int
) -> Estimate:
    if seeds < 2:
        return Estimate(value, None, None, size)
    half = _quantile(seeds) * sqrt(_variance(residuals))
    return Estimate(value, value - half, value + half, size)
