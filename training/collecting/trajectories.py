"""Decisions, each linked to the same seat's next one or to that seat's final result."""

from typing import NamedTuple

import numpy as np

from anachrony_env.native.record import NONE, Floats, Int8s, Int64s


class Decisions(NamedTuple):
    """One row for each decision."""

    slots: Int64s
    """Which game of the batch it was made in."""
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


class Trajectories:
    """One rollout of a batch. Seats move in any order, so each seat has its own trajectory."""

    def __init__(self, slots: int, players: int) -> None:
        self._latest = np.full((slots, players), NONE)
        self._count = 0
        self._steps: list[Decisions] = []
        self._predecessors: list[Int64s] = []
        self._endings: list[tuple[Int64s, Floats]] = []

    def add(self, step: Decisions) -> None:
        """Record decisions of which no two are by the same seat in the same game."""
        rows = self._count + np.arange(len(step.slots))
        self._predecessors.append(self._latest[step.slots, step.seats])
        self._latest[step.slots, step.seats] = rows
        self._steps.append(step)
        self._count += len(rows)

    def end(self, slots: Int64s, results: Floats) -> None:
        """Give every seat of these games its result, whoever made the last move."""
        latest = self._latest[slots]
        self._endings.append((latest[latest != NONE], results[latest != NONE]))
        self._latest[slots] = NONE

    def finish(
        self, discount: float, gae_lambda: float
    ) -> tuple[list[Decisions], Floats, Decisions]:
        """The decisions to learn from now, their lambda-returns, and the pending decisions.

        A decision is pending if its seat has not moved again and its game has not ended. The
        earlier returns bootstrap from its value, and it is learned from in a later round.
        """
        values = np.concatenate([step.values for step in self._steps])
        earned, returns = np.concatenate([step.earned for step in self._steps]), values.copy()
        for rows, results in self._endings:
            returns[rows] = results
        start = self._count
        for predecessors in reversed(self._predecessors):
            start -= len(predecessors)
            linked = np.flatnonzero(predecessors != NONE)
            rows = start + linked
            next_return = (1 - gae_lambda) * values[rows] + gae_lambda * returns[rows]
            # Only what comes after the next decision is discounted.
            returns[predecessors[linked]] = discount * next_return + (1 - discount) * earned[rows]

        is_pending = np.isin(np.arange(self._count), self._latest)
        ends = np.cumsum([len(step.slots) for step in self._steps])
        complete, pending = [], []
        for step, flags in zip(self._steps, np.split(is_pending, ends[:-1]), strict=True):
            complete.append(step.rows(np.flatnonzero(~flags)) if flags.any() else step)
            pending.append(step.rows(np.flatnonzero(flags)))
        return complete, returns[~is_pending], Decisions.joined(pending)
