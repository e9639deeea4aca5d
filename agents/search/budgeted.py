"""A search's budget: so many simulations a move, or a time."""

import math
from time import perf_counter
from typing import Generic, TypeVar

import numpy as np

from agents.decision import Decision, regrets
from agents.search.base import AnyNetwork, Search
from anachrony_env import AnachronyError, BatchEnv
from anachrony_env.arguments import real_number, whole_number
from anachrony_env.native.record import Floats, Int64s
from anachrony_env.rules.names import ERAS
from anachrony_env.storage.columns import field_of

Found = TypeVar("Found", bound=tuple)  # type: ignore[type-arg]
"""Arrays with one row for each game."""

SIMULATIONS = 32
CLEAR_GAP = 8.0
"""In VP. Divided by the root of the simulations, it is about two standard errors of a gap."""
GROWTH = 4
SAFE_SHARE = 0.8
"""The share of the time left that a search is planned to take."""


class OutOfTimeError(Exception):
    """The search under way is dropped, and the one before it counts."""


def check_time(deadline: float) -> None:
    if perf_counter() > deadline:
        raise OutOfTimeError


class BudgetedSearch(Search, Generic[Found]):
    """With a time, it searches again with more simulations for as long as the choice is close."""

    most_simulations: int

    def __init__(
        self, network: AnyNetwork, simulations: int, seed: int | None, seconds: float | None
    ) -> None:
        super().__init__(network, seed)
        self.simulations = whole_number("simulations", simulations, 1, self.most_simulations)
        if seconds is not None and simulations != SIMULATIONS:
            raise AnachronyError("give a number of simulations or seconds, not both")
        self.seconds = None if seconds is None else real_number("seconds", seconds, 1e-6, 1e6)
        budget = f"@{self.simulations}" if seconds is None else f",seconds={self.seconds:g}"
        self.name = self.player.name + budget
        self.rows_per_call = self._games_at_once(self.simulations)

    def _games_at_once(self, simulations: int) -> int:
        raise NotImplementedError

    def _search(self, batch: BatchEnv, seeds: Int64s, simulations: int, deadline: float) -> Found:
        """It calls `check_time` often."""
        raise NotImplementedError

    def _decision(self, batch: BatchEnv, found: Found) -> Decision:
        raise NotImplementedError

    def decide_live(self, batch: BatchEnv, seeds: Int64s) -> Decision:
        return self._decision(batch, self._spend_budget(batch, seeds))

    def _spend_budget(self, batch: BatchEnv, seeds: Int64s) -> Found:
        if self.seconds is None:
            return self._search(batch, seeds, self.simulations, math.inf)
        self.prepare()
        began = perf_counter()
        deadline = began + self.seconds * batch.num_games
        simulations = 1
        whole = self._search(batch, seeds, simulations, math.inf)
        rows = np.arange(batch.num_games)
        clear_gaps = _clear_gaps(batch)
        while True:
            each_took = max(perf_counter() - began, 1e-9) / (len(rows) * simulations)
            values = self._decision(batch, whole).action_values[rows]
            gaps = _gaps(regrets(values, self.value_kind))
            rows = rows[gaps < clear_gaps[rows] / simulations**0.5]
            began = perf_counter()
            fitting = SAFE_SHARE * (deadline - began) / (each_took * max(len(rows), 1))
            more = min(_next_budget(simulations, fitting), self.most_simulations)
            if not len(rows) or more < 1.5 * simulations:
                return whole
            simulations = more
            size = self._games_at_once(simulations)
            for part in np.split(rows, range(size, len(rows), size)):
                try:
                    found = self._search(batch.take(part), seeds[part], simulations, deadline)
                except OutOfTimeError:
                    return whole
                for target, rows_found in zip(whole, found, strict=True):
                    target[part] = rows_found


def _next_budget(simulations: int, fitting: float) -> int:
    """Only the last search counts, so that one gets all the time that is left."""
    more = GROWTH * max(simulations, 2)
    if simulations == 1:  # its time says little about that of a real search
        return int(min(more, fitting))
    return more if fitting > (1 + GROWTH) * more else int(fitting)


def _clear_gaps(batch: BatchEnv) -> Floats:
    """Where this Era may be the last, one lucky win makes a huge gap, so none is clear."""
    may_end = (field_of(batch.states, "impacted") != 0) | (field_of(batch.states, "era") == ERAS)
    return np.where(may_end, np.inf, CLEAR_GAP)


def _gaps(behind: Floats) -> Floats:
    """How far each game's second best move is behind. With one legal move, that is infinite."""
    return np.partition(np.nan_to_num(behind, nan=np.inf), 1, axis=1)[:, 1]
