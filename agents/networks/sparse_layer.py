"""A first layer that reads small counts, as a sum of one row of weights for each that is not 0."""

import numpy as np

from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import (
    Array,
    Floats,
    Int8s,
    Int32s,
    Record,
    array,
    copy,
    number,
    overlay,
    real,
    scratch,
    size_of,
)
from anachrony_env.native.unit import Unit
from anachrony_env.native.vectors import places_of, vector

UNITS = 128
"""How many sums stay in the processor's registers at once."""
RUN = 64


class Units(Record):
    of: Array[float] = array(UNITS, real())


class Counts(Record):
    of: Array[int] = array(RUN, number(-128, 127))


UNITS_SIZE = size_of(Units)


class SparseLayer:
    """`rows[c]` has, for each value of count `c` from `lows[c]` up, what it adds to the outputs."""

    def __init__(self, rows: list[Floats], lows: Int32s, bias: Floats) -> None:
        lengths = np.array([len(each) for each in rows])
        firsts = np.cumsum(lengths) - lengths
        # For each count: the row of the value 0, and its first and last row.
        self._places = np.stack([firsts - lows, firsts, firsts + lengths - 1], 1).astype(np.int32)
        at_zero = [
            each[np.clip(-low, 0, len(each) - 1)] for each, low in zip(rows, lows, strict=True)
        ]
        self._bias = bias + np.sum(at_zero, axis=0)
        table = np.concatenate([each - zero for each, zero in zip(rows, at_zero, strict=True)])
        table = np.pad(table, ((0, 0), (0, -len(bias) % UNITS))).reshape(len(table), -1, UNITS)
        self._table = np.ascontiguousarray(table.transpose(1, 0, 2), np.float32)

    def __call__(self, counts: Int8s) -> Floats:
        padded = np.zeros((len(counts), counts.shape[1] + -counts.shape[1] % RUN), np.int8)
        padded[:, : counts.shape[1]] = counts
        starts = np.empty(len(counts) + 1, np.int32)
        rows = np.empty(np.count_nonzero(padded), np.int32)
        SPARSE_LAYER.compiled(list_rows)(padded, self._places, starts, rows)
        sums = np.empty((len(counts), len(self._table) * UNITS), np.float32)
        for part, table in enumerate(self._table):
            SPARSE_LAYER.compiled(add_rows)(
                table.view(np.int8), starts, rows, part, sums.view(np.int8)
            )
        return np.asarray(sums[:, : len(self._bias)] + self._bias)


def list_rows(counts: Int8s, places: Int32s, starts: Int32s, rows: Int32s) -> None:
    games = len(starts) - 1
    found = 0
    for game in range(games):
        starts[game] = found
        size = len(counts) // games
        for first in range(0, size, RUN):
            run = overlay(Counts, counts, game * size + first)
            for place in places_of(vector(run.of) != 0):
                at = 3 * (first + place)
                rows[found] = min(max(places[at] + run.of[place], places[at + 1]), places[at + 2])
                found += 1
    starts[games] = found


@fast_math
def add_rows(table: Int8s, starts: Int32s, rows: Int32s, part: int, sums: Int8s) -> None:
    games = len(starts) - 1
    for game in range(games):
        total = scratch(Units)
        for index in range(starts[game], starts[game + 1]):
            weights = overlay(Units, table, rows[index] * UNITS_SIZE)
            for unit in range(UNITS):
                total.of[unit] += weights.of[unit]
        copy(overlay(Units, sums, game * (len(sums) // games) + part * UNITS_SIZE), total)


SPARSE_LAYER = Unit("sparse-layer", [list_rows, add_rows])
