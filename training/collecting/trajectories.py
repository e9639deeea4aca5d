"""Decisions, each linked to the same seat's next one or to that seat's final result."""

from typing import NamedTuple

import numpy as np

from anachrony_env.native.record import NONE, Floats, Int8s, Int64s
from anachrony_env.native.unit import Unit
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.packing import Lists, Packed, Packing, joined_rows


class Decisions(NamedTuple):
    """One row for each decision."""

    slots: Int64s
    """Which game of the batch it was made in."""
    seats: Int64s
    changes: Lists
    firsts: Int8s
    legal: Lists
    """These three are as in `Packed`."""
    actions: Int64s
    log_probabilities: Floats
    earned: Floats
    values: Floats
    """The predicted final targets: what is earned, and what the critic expects on top."""

    def rows(self, chosen: Int64s) -> "Decisions":
        return Decisions._make(column.take(chosen, axis=0) for column in self)

    def packed(self, packing: Packing) -> Packed:
        """For decisions of one batch."""
        owners = owners_of(self.slots, self.seats)
        return packing.packed(self.changes, self.firsts, self.legal, owners)

    @staticmethod
    def joined(parts: "list[Decisions]") -> "Decisions":
        return Decisions._make(map(joined_rows, zip(*parts, strict=True)))


class Links(NamedTuple):
    """What each decision of a rollout led to."""

    predecessors: Int64s
    """The row of the same seat's decision before it, or `NONE`."""
    finals: Int64s
    """The rows that were their seat's last of a game."""
    results: Floats
    """The result of each of those seats."""

    def rewards(self, earned: Floats) -> Floats:
        """What each decision earned up to its seat's next one, or the end. A pending one has 0."""
        later = earned.copy()
        (rows,) = np.nonzero(self.predecessors != NONE)
        later[self.predecessors[rows]] = earned[rows]
        later[self.finals] = self.results
        return later - earned


def owners_of(slots: Int64s, seats: Int64s) -> Int64s:
    """A number for each seat of a batch."""
    return slots * MAX_SEATS + seats


class Trajectories:
    """One rollout of a batch. Seats move in any order, so each seat has its own trajectory."""

    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._count = 0
        self._steps: list[Decisions] = []
        self._ends: list[tuple[int, int]] = []

    def add(self, step: Decisions) -> None:
        self._steps.append(step)
        self._count += len(step.slots)

    def end(self, slots: Int64s) -> None:
        """These games are over for every seat, whoever made the last move."""
        self._ends += ((self._count, slot) for slot in slots.tolist())

    def finish(
        self, results: Floats, discount: float, gae_lambda: float
    ) -> tuple[Decisions, Floats, Int64s, Links]:
        """Every decision, their lambda-returns, the rows of those that are pending, and the links.

        `results` has each seat's result in each game that ended, in the order of their ends.

        A decision is pending if its seat has not moved again and its game has not ended. The
        earlier returns bootstrap from its value, and it is learned from in a later round.
        """
        made = Decisions.joined(self._steps)
        latest = np.full(self._slots * MAX_SEATS, NONE)
        predecessors = np.empty(self._count, np.int64)
        last = np.empty((len(self._ends), MAX_SEATS), np.int64)
        ends = np.array(self._ends, np.int64)
        owners = owners_of(made.slots, made.seats)
        RETURNS.compiled(link)(owners, ends, latest, predecessors, last)
        returns = made.values.copy()
        games, seats = np.nonzero(last != NONE)
        finals = last[games, seats]
        if len(games):
            returns[finals] = results[games, seats]
        links = Links(predecessors, finals, returns[finals])
        RETURNS.compiled(pass_back)(
            predecessors, made.earned, made.values, returns, returns.shape[1], discount, gae_lambda
        )
        return made, returns, np.sort(latest[latest != NONE]), links


def link(owners: Int64s, ends: Int64s, latest: Int64s, predecessors: Int64s, last: Int64s) -> None:
    """Find the same seat's decision before each, and each seat's `last` in each game that ended.

    `ends` has two numbers for such a game: how many decisions came before its end, and its slot.
    """
    game = 0
    for row in range(len(owners) + 1):
        while 2 * game < len(ends) and ends[2 * game] == row:
            for seat in range(MAX_SEATS):
                owner = ends[2 * game + 1] * MAX_SEATS + seat
                last[game * MAX_SEATS + seat] = latest[owner]
                latest[owner] = NONE
            game += 1
        if row < len(owners):
            predecessors[row] = latest[owners[row]]
            latest[owners[row]] = row


def pass_back(
    predecessors: Int64s,
    earned: Floats,
    values: Floats,
    returns: Floats,
    width: int,
    discount: float,
    gae_lambda: float,
) -> None:
    """From the last decision to the first, give the same seat's one before it its return."""
    for row in range(len(predecessors) - 1, -1, -1):
        if predecessors[row] != NONE:
            for target in range(width):
                here = row * width + target
                before = predecessors[row] * width + target
                next_return = (1 - gae_lambda) * values[here] + gae_lambda * returns[here]
                # Only what comes after the next decision is discounted.
                returns[before] = discount * next_return + (1 - discount) * earned[here]


RETURNS = Unit("returns", [link, pass_back])
