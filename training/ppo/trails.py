"""Decisions, each linked to the same seat's next one or to that seat's final result."""

from typing import NamedTuple

import numpy as np

from anachrony_env.native.record import NONE, Floats, Int8s, Int64s


class Decisions(NamedTuple):
    """One row for each decision."""

    lanes: Int64s
    seats: Int64s
    observations: Int8s
    masks: Int8s
    actions: Int64s
    log_probabilities: Floats
    earned: Floats
    values: Floats
    """The predicted final targets: what is earned, and what the critic expects on top."""

    def rows(self, chosen: Int64s) -> "Decisions":
        return Decisions._make(column.take(chosen, axis=0) for column in self)

    @staticmethod
    def joined(parts: "list[Decisions]") -> "Decisions":
        return Decisions._make(map(np.concatenate, zip(*parts, strict=True)))


class Trails:
    """One rollout of a batch. Seats move in any order, so a lane holds one trail for each."""

    def __init__(self, lanes: int, players: int) -> None:
        self._latest = np.full((lanes, players), NONE)
        self._count = 0
        self._steps: list[Decisions] = []
        self._predecessors: list[Int64s] = []
        self._endings: list[tuple[Int64s, Floats]] = []

    def add(self, step: Decisions) -> None:
        """Record decisions of which no two are by the same seat in the same game."""
        rows = self._count + np.arange(len(step.lanes))
        self._predecessors.append(self._latest[step.lanes, step.seats])
        self._latest[step.lanes, step.seats] = rows
        self._steps.append(step)
        self._count += len(rows)

    def end(self, lanes: Int64s, results: Floats) -> None:
        """Give every seat of these games its result, whoever made the last move."""
        latest = self._latest[lanes]
        self._endings.append((latest[latest != NONE], results[latest != NONE]))
        self._latest[lanes] = NONE

    def close(
        self, discount: float, gae_lambda: float
    ) -> tuple[list[Decisions], Floats, Decisions]:
        """The decisions whose sequel is known, their lambda-returns, and those still open.

        An open decision stands in for the rest of its trail now, and starts the next rollout.
        """
        values = np.concatenate([step.values for step in self._steps])
        returns = values.copy()
        for rows, results in self._endings:
            returns[rows] = results
        start = self._count
        for predecessors in reversed(self._predecessors):
            start -= len(predecessors)
            linked = np.flatnonzero(predecessors != NONE)
            rows = start + linked
            sequel = (1 - gae_lambda) * values[rows] + gae_lambda * returns[rows]
            returns[predecessors[linked]] = discount * sequel

        is_open = np.isin(np.arange(self._count), self._latest)
        ends = np.cumsum([len(step.lanes) for step in self._steps])
        closed, still_open = [], []
        for step, flags in zip(self._steps, np.split(is_open, ends[:-1]), strict=True):
            closed.append(step.rows(np.flatnonzero(~flags)) if flags.any() else step)
            still_open.append(step.rows(np.flatnonzero(flags)))
        return closed, returns[~is_open], Decisions.joined(still_open)
