"""What the changes of the observed values add to a network's inputs."""

import numpy as np

from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import (
    Array,
    Floats,
    Int8s,
    Int32s,
    Int64s,
    Record,
    array,
    number,
    overlay,
    real,
)
from anachrony_env.native.unit import Unit
from training.collecting.packing import Lists, parts_of
from training.policy.sparse import Sparse

LANES = 8


def scaled(changes: Lists, scale: Floats) -> Sparse:
    """For inputs that are the values times `scale`."""
    inputs = np.empty_like(changes.entries)
    amounts = np.empty(len(inputs), np.float32)
    INPUTS.compiled(list_scaled)(changes.entries, scale, inputs, amounts)
    return Sparse(changes.starts, inputs, amounts)


class LevelChanges:
    """For inputs that are `Levels`, whose three tables it takes."""

    def __init__(self, places: Int64s, floors: Floats, steps: Floats) -> None:
        self._bounds = np.searchsorted(places, np.arange(places[-1] + 2))
        self._lows = floors[self._bounds[:-1]]
        self._slopes = np.reciprocal(steps[self._bounds[:-1]])
        self._most = int(np.diff(self._bounds).max())

    def __call__(self, changes: Lists) -> Sparse:
        starts = np.empty_like(changes.starts)
        inputs = np.empty(len(changes.entries) * self._most + LANES, np.int32)
        amounts = np.empty(len(inputs), np.float32)
        INPUTS.compiled(list_levels)(
            changes.starts,
            changes.entries,
            self._bounds,
            self._lows,
            self._slopes,
            starts,
            inputs.view(np.int8),
            amounts.view(np.int8),
        )
        return Sparse(starts, inputs, amounts)


@fast_math
def list_scaled(changes: Int32s, scale: Floats, inputs: Int32s, amounts: Floats) -> None:
    for entry, change in enumerate(changes):
        column, old, new = parts_of(change)
        inputs[entry] = column
        amounts[entry] = (new - old) * scale[column]


class InputLanes(Record):
    of: Array[int] = array(LANES, number(-(2**31), 2**31 - 1))


class AmountLanes(Record):
    of: Array[float] = array(LANES, real())


@fast_math
def list_levels(
    starts: Int64s,
    changes: Int32s,
    bounds: Int64s,
    lows: Floats,
    slopes: Floats,
    new_starts: Int64s,
    inputs: Int8s,
    amounts: Int8s,
) -> None:
    """A value fills its levels in turn, each from 0 to 1.

    Several are written at once, needed or not, which is faster than a branch for each.
    """
    new_starts[0] = count = 0
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            column, old, new = parts_of(changes[entry])
            before = (old - lows[column]) * slopes[column]
            after = (new - lows[column]) * slopes[column]
            first = bounds[column]
            levels = bounds[column + 1] - bounds[column]
            level = max(int(min(before, after)), 0)
            stop = min(levels - int(levels - max(before, after)), levels)
            while level < stop:
                places = overlay(InputLanes, inputs, 4 * count).of
                shares = overlay(AmountLanes, amounts, 4 * count).of
                for lane in range(LANES):
                    places[lane] = first + level + lane
                for lane in range(LANES):
                    filled = min(max(after - level - lane, 0.0), 1.0)
                    shares[lane] = filled - min(max(before - level - lane, 0.0), 1.0)
                count += min(stop - level, LANES)
                level += LANES
        new_starts[row + 1] = count


INPUTS = Unit("policy-inputs", [list_scaled, list_levels])
