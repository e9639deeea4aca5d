"""Win rates and margins with the luck taken out.

Luck has a mean of 0, so any multiple of it can be subtracted, as long as the multiple does not
depend on that game. Each seed's is therefore fitted to the other seeds.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from agents.matches.outcomes import SeatLuck
from agents.measuring.contents import ResultContents
from agents.measuring.statistics.estimates import (
    QUANTILE,
    Estimate,
    Floats,
    Sample,
    change,
    estimate,
)
from agents.measuring.statistics.samples import MARGIN, WIN, Measure, SeatInGame
from anachrony_env import AnachronyError
from anachrony_env.rules.names import MAX_SEATS

MOST_MULTIPLE = 2


class _Prior(NamedTuple):
    """Where a few seeds leave the multiple, and the squared luck that it takes to move it."""

    multiple: float
    weight: float


# The judge's chances are those of its own play, which may say nothing about another agent's.
_PRIORS = {WIN.key: _Prior(0.0, 0.1), MARGIN.key: _Prior(1.0, 300.0)}


class LuckAdjusted(NamedTuple):
    """It has the methods of its `plain` measure."""

    plain: Measure
    luck: Mapping[int, Sequence[SeatLuck]]
    """By the game's number."""
    has_cells: bool
    """Whether the schedule fixed each game's Path, Leader and Evacuation condition."""

    def estimate(self, entries: Sequence[SeatInGame]) -> Estimate | None:
        return estimate(self.sample(entries), is_rate=self.plain is WIN)

    def lead(self, ours: Sequence[SeatInGame], theirs: Sequence[SeatInGame]) -> Estimate | None:
        return change(self.sample(ours), self.sample(theirs), is_rate=self.plain is WIN)

    def worth(self, entries: Sequence[SeatInGame]) -> float | None:
        """How many times the games it would take to be as sure with the luck left in.

        Both intervals allow for the cells, since that gain needs no judge.
        """
        plain = self._replace(luck=defaultdict(lambda: [SeatLuck(0, 0)] * MAX_SEATS))
        before, after = (_width(each.estimate(entries)) for each in (plain, self))
        return (before / after) ** 2 if before and after else None

    def luck_of(self, entries: Sequence[SeatInGame]) -> list[float]:
        lucks = (self.luck[game.number][seat.seat] for game, seat in entries)
        return [luck.win if self.plain is WIN else luck.margin for luck in lucks]

    def sample(self, entries: Sequence[SeatInGame]) -> Sample:
        if not entries:
            return []
        seeds = [game.seed for game, _ in entries]
        values = np.array([self.plain.value(*entry) for entry in entries], np.float64)
        luck = np.array(self.luck_of(entries))
        values -= luck * _multiples(values, luck, _indices(seeds), _PRIORS[self.plain.key])
        if self.has_cells:
            cells = [(g.setup, g.difficulty, s.path, s.leader, s.evacuation) for g, s in entries]
            values = _without_cells(values, _indices(cells), _indices(seeds))
        return list(zip(seeds, values.tolist(), strict=True))


def without_luck(
    results: ResultContents, plain: Measure, filters: Iterable[str] = ()
) -> LuckAdjusted:
    has_cells = results.kind in ("solo", "ladder")
    if not results.judge:
        raise AnachronyError("adjust_luck: these games were played without that option")
    if plain.key not in _PRIORS:
        raise AnachronyError(f"adjust_luck: only a win rate or a margin has it, not a {plain.key}")
    # Among the games with a certain deal, the deal's luck no longer has a mean of 0.
    for key in {"leader", "evacuation"}.intersection(() if has_cells else filters):
        raise AnachronyError(f"adjust_luck: a seat's {key} follows from luck, so it is no filter")
    return LuckAdjusted(plain, results.luck, has_cells)


def _width(figure: Estimate | None) -> float | None:
    if figure is None or figure.low is None or figure.high is None:
        return None
    return figure.high - figure.low


def _indices(labels: Sequence[object]) -> list[int]:
    known: dict[object, int] = {}
    return [known.setdefault(label, len(known)) for label in labels]


def _multiples(values: Floats, luck: Floats, seeds: Sequence[int], prior: _Prior) -> Floats:
    """For each value, the slope of the other seeds' totals on their luck."""
    sizes = np.bincount(seeds)
    totals = np.bincount(seeds, values)
    lucks = np.bincount(seeds, luck)

    def others(terms: NDArray[Any]) -> Floats:
        return np.asarray(terms.sum() - terms)

    means: Floats = others(totals) / np.maximum(others(sizes), 1)
    products = others(totals * lucks) - means * others(sizes * lucks)
    slopes = (products + prior.multiple * prior.weight) / (others(lucks**2) + prior.weight)
    return np.asarray(np.clip(slopes, 0, MOST_MULTIPLE)[seeds])


def _without_cells(values: Floats, cells: Sequence[int], seeds: Sequence[int]) -> Floats:
    """The same mean, with only the spread within the cells, since their mix is no matter of luck.

    Each cell's own mean has used up one of its seeds, which the scale makes up for, in the variance
    and in Student's quantile.
    """
    sizes = np.bincount([cell for cell, _ in set(zip(cells, seeds, strict=True))])
    if sizes.min() < 2:
        return values
    means = (np.bincount(cells, values) / np.bincount(cells))[cells]
    widening = stdtrit((sizes - 1).sum(), QUANTILE) / stdtrit(sizes.sum() - 1, QUANTILE)
    scales = widening * np.sqrt(sizes / (sizes - 1))
    return np.asarray(values.mean() + (values - means) * scales[cells])
