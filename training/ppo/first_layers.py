"""How the built-in network reads each observation.

The first layer's weight has one row for each input, so that most of them can be skipped.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from agents.checkpoint import Arrays
from anachrony_env.adapters.levels import Levels
from anachrony_env.encoding.layouts import Layout
from anachrony_env.native.record import Floats, Int32s, Int64s
from anachrony_env.native.unit import Unit, fast_math
from training.collecting.packing import Lists, Packing, Seen, parts_of
from training.ppo import sparse

Layer: TypeAlias = Callable[[Seen], Tensor]
WEIGHT, BIAS = "hidden.0.weight", "hidden.0.bias"


class Inputs(nn.Module):
    """`forward` turns observations into inputs, of which each observed value has one or more."""

    def describe(self, packing: Packing, places: Int64s, slopes: Floats) -> None:
        """Each input rises by its slope for each step of the value at its place."""
        self.size, self._lows = len(places), packing.layout.low.astype(np.int32)
        self._bounds = np.searchsorted(places, np.arange(len(self._lows) + 1)).astype(np.int32)
        self._slopes, self._most = slopes[self._bounds[:-1]], np.diff(self._bounds).max()
        usual = self(torch.from_numpy(packing.usual)).numpy()
        inputs = np.flatnonzero(usual).astype(np.int32)
        self._usual = sparse.Sparse(np.array([0, len(inputs)]), inputs, usual[inputs])

    def layer(self, weight: Tensor, bias: Tensor, owners: int | None = None) -> Layer:
        """The first layer with its ReLU, which holds until the weights change.

        With `owners`, it follows their segments from call to call, and has no gradients.
        """
        if not sparse.suits(weight):

            def inputs(seen: Seen) -> Tensor:
                return self(torch.from_numpy(seen.arrays()[0]).to(weight.device))  # type: ignore[no-any-return]

            return lambda seen: torch.addmm(bias, inputs(seen), weight).relu_()
        if owners is None:
            apply, rest = sparse.FirstLayerOfSegments.apply, (self._usual, weight, bias)
            return lambda seen: apply(self.changed(seen.changes), seen, *rest)  # type: ignore[no-untyped-call]
        running = sparse.FirstLayer(self._usual, weight, bias, owners)
        return lambda seen: running(self.changed(seen.changes), seen)

    def changed(self, changes: Lists) -> sparse.Sparse:
        """What the changes of the observed values add to the inputs."""
        room = len(changes.entries) * int(self._most)
        out = sparse.Sparse(
            np.empty_like(changes.starts), np.empty(room, np.int32), np.empty(room, np.float32)
        )
        INPUTS.compiled(list_inputs)(
            changes.starts, changes.entries, self._bounds, self._lows, self._slopes, *out
        )
        return out


@fast_math
def list_inputs(
    starts: Int64s,
    changes: Int32s,
    bounds: Int32s,
    lows: Int32s,
    slopes: Floats,
    new_starts: Int64s,
    inputs: Int32s,
    amounts: Floats,
) -> None:
    """A value with several inputs fills them in turn, each from 0 to 1."""
    new_starts[0] = count = 0
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            column, old, new = parts_of(changes[entry])
            first, levels = bounds[column], bounds[column + 1] - bounds[column]
            if levels == 1:
                inputs[count], amounts[count] = first, (new - old) * slopes[column]
                count += 1
                continue
            bottom = (min(old, new) - lows[column]) * slopes[column]
            top = (max(old, new) - lows[column]) * slopes[column]
            level, sign = max(int(bottom), 0), 1.0 if new > old else -1.0
            while level < min(top, levels):
                inputs[count] = first + level
                amounts[count] = sign * (min(top, level + 1) - max(bottom, level))
                count, level = count + 1, level + 1
        new_starts[row + 1] = count


INPUTS = Unit("ppo-inputs", [list_inputs])


class ScaledInputs(Inputs):
    """Each value of the raw observation, scaled to be near 1."""

    scale: Tensor

    def __init__(self, packing: Packing) -> None:
        super().__init__()
        scale = _input_scale(packing.layout)
        self.register_buffer("scale", torch.from_numpy(scale), persistent=False)
        self.describe(packing, np.arange(len(scale)), scale)

    def forward(self, observations: Tensor) -> Tensor:
        return observations * self.scale

    def exported(self, arrays: Arrays) -> Arrays:
        """The parameters of the same network for unscaled observations, as checkpoints hold it."""
        return arrays | {WEIGHT: arrays[WEIGHT].T * self.scale.cpu().numpy()}

    def imported(self, arrays: Arrays) -> Arrays:
        return arrays | {WEIGHT: (arrays[WEIGHT] / self.scale.cpu().numpy()).T}


class LevelInputs(Inputs):
    """The `Levels` of the features, less those of an observation of zeros."""

    at_zero: Tensor

    def __init__(self, packing: Packing) -> None:
        super().__init__()
        self.levels = levels = Levels(packing.layout)
        self.register_buffer("at_zero", levels(torch.zeros(levels.inputs)), persistent=False)
        self.describe(packing, levels.places.numpy(), 1 / levels.steps.numpy())

    def forward(self, observations: Tensor) -> Tensor:
        return self.levels(observations).sub_(self.at_zero)  # type: ignore[no-any-return]

    def exported(self, arrays: Arrays) -> Arrays:
        """The parameters of the same network for plain `Levels`, and the levels' own tables."""
        tables = {f"levels.{k}": v.cpu().numpy().copy() for k, v in self.levels.named_buffers()}
        bias = arrays[BIAS] - self.at_zero.cpu().numpy() @ arrays[WEIGHT]
        return arrays | {WEIGHT: arrays[WEIGHT].T, BIAS: bias} | tables

    def imported(self, arrays: Arrays) -> Arrays:
        weight = arrays[WEIGHT].T
        return arrays | {WEIGHT: weight, BIAS: arrays[BIAS] + self.at_zero.cpu().numpy() @ weight}


def _input_scale(fields: Layout) -> Floats:
    """What each input is multiplied by, to bring its usual values near 1.

    Amounts usually stay far below their bounds, so they are divided by the bound's square root.
    Tile numbers use their whole range, so they are divided by the bound.
    """
    bound = np.maximum(fields.high, -fields.low.astype(np.float32))
    scale = (1 / np.sqrt(bound)).astype(np.float32)
    for field in fields.fields:
        if field.name.endswith("spot_tile"):
            scale[field.start : field.stop] = 1 / field.high
    return scale
