"""A sequential test of two agents, which may be looked at again and again.

It is a test by betting (Waudby-Smith and Ramdas, 2024). A gambler stakes a share of their wealth on
each seed's difference. If the bets are fair or worse, the wealth ever grows `1 / p` times with a
chance of at most `p`, so that much wealth shows that they were not.

A schedule takes its Paths and Leaders in turn, and an agent may be better with only some. Bets that
are fair over a whole cycle of them are not fair within it, so the wealth counts only at its end.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from agents.matches.outcomes import Text
from anachrony_env.arguments import real_number
from anachrony_env.io.spelling import lookup

ERROR_RATE = 0.05
TOLERANCES = {"win_rate": 0.05, "margin": 1.0}
RANGES = {"win_rate": 1.0, "margin": 40.0}
"""No seed within this range can ruin a gambler. Beyond it, the more careful ones carry on."""
STAKES = 0.9 / 2 ** np.arange(7)
"""The wealth is the mean over gamblers with these stakes, since the best depends on the gap."""
_SIDES = np.array([[1], [-1], [1], [-1]])
_NEEDED = np.log(np.array([2, 2, 1, 1]) * len(STAKES) / ERROR_RATE)


@dataclass(frozen=True)
class Verdict:
    """What the sequential test of two agents found."""

    measure: Literal["win_rate", "margin"]
    """What they were compared by."""
    tolerance: Annotated[float, Field(gt=0, le=1e6)]
    """A smaller difference in that measure may count as none."""
    better: Text | None = None
    """The agent that is better, if one was shown to be."""
    is_even: bool = False
    """Whether the difference was shown to be less than the tolerance."""

    @property
    def is_decided(self) -> bool:
        """False if the games ran out first."""
        return self.is_even or self.better is not None

    def is_of_test(self, other: "Verdict") -> bool:
        return (self.measure, self.tolerance) == (other.measure, other.tolerance)

    def __str__(self) -> str:
        by_margin = self.measure == "margin"
        name = "margin" if by_margin else "win rate"
        gap = f"{self.tolerance:g} VP" if by_margin else f"{100 * self.tolerance:g} points"
        if not self.is_decided:
            neither = f"these games show neither a better {name} nor a gap of less than {gap}"
            return f"Undecided: {neither}. A saved run can be resumed with more games"
        even = f"the {name}s differ by less than {gap}"
        found = even if self.is_even else f"{self.better} has the better {name}"
        return f"Decided: {found}, by a sequential test with an error rate of {ERROR_RATE:.0%}"


class SequentialTest:
    """It bets that the first agent's lead is above 0, below 0, and within each tolerance."""

    def __init__(
        self, pair: Sequence[str], measure: str, tolerance: float | None = None, cycle: int = 1
    ) -> None:
        measure = lookup("measure", measure, list(TOLERANCES))
        tolerance = TOLERANCES[measure] if tolerance is None else tolerance
        tolerance = real_number("tolerance", tolerance, 1e-6, RANGES[measure] / 2)
        self.verdict = Verdict(measure, tolerance)  # type: ignore[arg-type]
        self._pair = pair
        self._cycle = cycle
        self._seeds = 0
        self._bounds = np.array([[0], [0], [-tolerance], [tolerance]])
        self._stakes = _SIDES * STAKES / RANGES[measure]
        self._log_wealth = np.zeros(self._stakes.shape)
        self._has_won = np.zeros(len(_SIDES), np.bool_)

    def add(self, lead: float) -> None:
        """Take in the first agent's lead on one more seed."""
        if self.verdict.is_decided:
            return
        growth = np.maximum(1 + self._stakes * (lead - self._bounds), 1e-300)
        self._log_wealth += np.log(growth)
        self._seeds += 1
        if self._seeds % self._cycle:
            return
        self._has_won |= np.logaddexp.reduce(self._log_wealth, axis=1) >= _NEEDED
        is_ahead, is_behind, *within = self._has_won
        if is_ahead or is_behind:
            self.verdict = replace(self.verdict, better=self._pair[int(is_behind)])
        elif all(within):
            self.verdict = replace(self.verdict, is_even=True)
