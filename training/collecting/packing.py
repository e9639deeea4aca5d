"""Observations as lists of changes, and masks as lists of legal actions.

From one of a seat's decisions to its next, about one observed value in sixty changes. A segment is
a few such decisions in a row. Its first lists its changes from the usual observation, and each
other lists those from the decision before. So they are quick to copy and to send, and a network's
first layer has only the changes to read.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from agents.networks.policy import padded
from agents.storage.trained_on import widest
from anachrony_env import BatchEnv, GameConfig, layout
from anachrony_env.encoding.layouts import Layout
from anachrony_env.native.record import (
    Array,
    Int8s,
    Int32s,
    Int64s,
    Record,
    array,
    copy,
    number,
    overlay,
)
from anachrony_env.native.unit import Unit
from anachrony_env.native.vectors import places_of, vector

_SAMPLE_GAMES = 8
_SAMPLE_MOVES = 400
_SAMPLE_EVERY = 20


@dataclass(frozen=True)
class Lists:
    """A list of numbers for each row. Row n has those from `starts[n]` up to `starts[n + 1]`."""

    starts: Int64s
    entries: Int32s

    def __len__(self) -> int:
        return len(self.starts) - 1

    def take(self, rows: Int64s, axis: int = 0) -> "Lists":
        """As an array's."""
        starts = np.empty(len(rows) + 1, np.int64)
        entries = np.empty(PACKING.compiled(place_lists)(self.starts, rows, starts), np.int32)
        PACKING.compiled(copy_lists)(self.starts, self.entries, rows, entries)
        return Lists(starts, entries)

    @property
    def rows(self) -> Int64s:
        """The row that each entry belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @staticmethod
    def joined(parts: "Sequence[Lists]") -> "Lists":
        starts = [np.zeros(1, np.int64)]
        total = 0
        for part in parts:
            starts.append(part.starts[1:] + total)
            total += len(part.entries)
        return Lists(np.concatenate(starts), np.concatenate([part.entries for part in parts]))


def joined_rows(parts: Sequence[Any]) -> Any:
    """The parts are all `Lists`, or all arrays."""
    return Lists.joined(parts) if isinstance(parts[0], Lists) else np.concatenate(parts)


class Packed(NamedTuple):
    """What a network reads, with one row for each decision."""

    changes: Lists
    firsts: Int8s
    """Whether the decision is the first of its segment."""
    owners: Int64s
    """A row that is not a first follows the last one with the same owner."""
    legal: Lists
    arrays: Callable[[], tuple[Int8s, Int8s]]
    """Gives the plain observations and masks."""


@dataclass(frozen=True)
class Packing:
    layout: Layout
    usual: Int8s
    """The commonest of each value."""

    def changes(self, observations: Int8s) -> Lists:
        """With each observation as the first of a segment."""
        rows = np.arange(len(observations))
        return Packer(self, 1, 1).changes(observations, rows, 0 * rows)[0]

    def observations(self, changes: Lists, firsts: Int8s, owners: Int64s) -> Int8s:
        latest = np.full(owners.max(initial=0) + 1, -1)
        out = np.empty((len(changes), len(self.usual)), np.int8)
        PACKING.compiled(apply_changes)(
            changes.starts, changes.entries, firsts, owners, self.usual, latest, out
        )
        return out

    def packed(
        self, changes: Lists, firsts: Int8s, legal: Lists, owners: Int64s | None = None
    ) -> Packed:
        """Without `owners`, the rows are whole segments, one after another."""
        known = np.zeros(len(firsts), np.int64) if owners is None else owners

        def arrays() -> tuple[Int8s, Int8s]:
            masks = np.zeros((len(legal), self.layout.action_count), np.int8)
            masks[legal.rows, legal.entries] = 1
            return self.observations(changes, firsts, known), masks

        return Packed(changes, firsts, known, legal, arrays)


@cache
def packing_for(games: tuple[GameConfig, ...], observation: str) -> Packing:
    """The usual values come from a few random games, which are the same every time."""
    shape = widest(layout(game, observation) for game in games)
    seen = np.concatenate([padded(_sample(game, observation), shape.size) for game in games])
    usual = [np.bincount(column).argmax() for column in seen.view(np.uint8).T]
    return Packing(shape, np.array(usual, np.uint8).view(np.int8))


def _sample(game: GameConfig, observation: str) -> Int8s:
    batch = BatchEnv(game, _SAMPLE_GAMES, observation=observation)
    steps = [batch.step(batch.random_actions()).observations for _ in range(_SAMPLE_MOVES)]
    return np.concatenate(steps[::_SAMPLE_EVERY])


class Packer:
    """Keeps each owner's latest observation, to list the changes from it."""

    def __init__(self, packing: Packing, owners: int, segment: int) -> None:
        self.latest = np.empty((owners, len(packing.usual)), np.int8)
        self.lengths = np.zeros(owners, np.int64)
        """Of each owner's segment so far. After 0, or after `segment`, a new one starts."""
        self._usual = packing.usual
        self._segment = segment

    def go_on_from(self, observations: Int8s, owners: Int64s) -> None:
        """Take these as the first of a segment each."""
        self.latest[owners] = observations
        self.lengths[owners] = 1

    def changes(self, observations: Int8s, rows: Int64s, owners: Int64s) -> tuple[Lists, Int8s]:
        """Those of these rows, and whether each starts a segment."""
        starts = np.empty(len(rows) + 1, np.int64)
        firsts = np.empty(len(rows), np.int8)
        room = np.empty(len(rows) * len(self._usual), np.int32)
        count = PACKING.compiled(list_changes)(
            padded(observations, len(self._usual)),
            rows,
            owners,
            self._usual,
            self.latest,
            self.lengths,
            self._segment,
            firsts,
            starts,
            room,
        )
        return Lists(starts, room[:count].copy()), firsts


def shuffled_pieces(firsts: Int8s, count: int, rng: np.random.Generator) -> list[Int64s]:
    """The rows of whole segments, in a random order, cut into so many nearly equal pieces."""
    starts = np.flatnonzero(firsts)
    order = rng.permutation(len(starts))
    lengths = np.diff(starts, append=len(firsts))[order]
    ends = np.cumsum(lengths)
    rows = np.arange(len(firsts)) + np.repeat(starts[order] - (ends - lengths), lengths)
    return np.split(rows, ends[np.searchsorted(ends, len(rows) * np.arange(1, count) // count)])


def legal_actions(masks: Int8s, rows: Int64s) -> Lists:
    starts = np.empty(len(rows) + 1, np.int64)
    room = np.empty(masks.size, np.int32)
    count = PACKING.compiled(list_legal)(masks, masks.shape[1], rows, starts, room)
    return Lists(starts, room[:count].copy())


def change_of(column: int, old: int, new: int) -> int:
    return column << 16 | (old & 0xFF) << 8 | new & 0xFF


def parts_of(change: int) -> tuple[int, int, int]:
    """Its column, the old value and the new one."""
    return change >> 16, ((change >> 8 & 0xFF) ^ 0x80) - 0x80, ((change & 0xFF) ^ 0x80) - 0x80


STRETCH = 64


class Stretch(Record):
    """So many bytes of a row, which are compared at once. A row's last may overlap another."""

    values: Array[int] = array(STRETCH, number(-128, 127))


def copy_bytes(target: Int8s, start: int, source: Int8s, first: int, count: int) -> None:
    for place in range(count):
        target[start + place] = source[first + place]


def list_changes(
    observations: Int8s,
    rows: Int64s,
    owners: Int64s,
    usual: Int8s,
    latest: Int8s,
    lengths: Int64s,
    segment: int,
    firsts: Int8s,
    starts: Int64s,
    changes: Int32s,
) -> int:
    width = len(usual)
    count = 0
    for index, row in enumerate(rows):
        owner = owners[index]
        starts[index] = count
        new_at = row * width
        old_at = owner * width
        firsts[index] = lengths[owner] % segment == 0
        lengths[owner] += 1
        if firsts[index]:
            copy_bytes(latest, old_at, usual, 0, width)
        for first in range(0, width, STRETCH):
            column = min(first, width - STRETCH)
            old = overlay(Stretch, latest, old_at + column).values
            new = overlay(Stretch, observations, new_at + column).values
            for place in places_of(vector(old) != vector(new)):
                changes[count] = change_of(column + place, old[place], new[place])
                count += 1
            copy(old, new)
    starts[len(rows)] = count
    return count


def list_legal(masks: Int8s, width: int, rows: Int64s, starts: Int64s, actions: Int32s) -> int:
    count = 0
    for index, row in enumerate(rows):
        starts[index] = count
        for first in range(0, width, STRETCH):
            column = min(first, width - STRETCH)
            flags = vector(overlay(Stretch, masks, row * width + column).values) != 0
            for place in places_of(flags):
                if column + place >= first:
                    actions[count] = column + place
                    count += 1
    starts[len(rows)] = count
    return count


def apply_changes(
    starts: Int64s,
    changes: Int32s,
    firsts: Int8s,
    owners: Int64s,
    usual: Int8s,
    latest: Int64s,
    out: Int8s,
) -> None:
    width = len(usual)
    for row, owner in enumerate(owners):
        if firsts[row]:
            copy_bytes(out, row * width, usual, 0, width)
        else:
            copy_bytes(out, row * width, out, latest[owner] * width, width)
        latest[owner] = row
        for entry in range(starts[row], starts[row + 1]):
            column, _, new = parts_of(changes[entry])
            out[row * width + column] = new


def place_lists(starts: Int64s, rows: Int64s, new_starts: Int64s) -> int:
    new_starts[0] = count = 0
    for index, row in enumerate(rows):
        count += starts[row + 1] - starts[row]
        new_starts[index + 1] = count
    return count


def copy_lists(starts: Int64s, entries: Int32s, rows: Int64s, out: Int32s) -> None:
    count = 0
    for row in rows:
        for entry in range(starts[row], starts[row + 1]):
            out[count] = entries[entry]
            count += 1


PACKING = Unit("packing", [list_changes, list_legal, apply_changes, place_lists, copy_lists])
