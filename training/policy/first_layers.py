"""How the built-in network reads each observation.

The first layer's weight has one row for each input, so that most of them can be skipped.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from agents.checkpoint import Arrays
from anachrony_env.adapters.levels import Levels
from anachrony_env.encoding.layouts import Layout
from anachrony_env.native.record import Floats
from training.collecting.packing import Lists, Packed, Packing
from training.policy import input_changes, sparse

Layer: TypeAlias = Callable[[Packed], Tensor]
WEIGHT = "hidden.0.weight"
BIAS = "hidden.0.bias"


class Inputs(nn.Module):
    """`forward` turns observations into inputs, of which each observed value has one or more."""

    def describe(self, packing: Packing, changed: Callable[[Lists], sparse.Sparse]) -> None:
        """`changed` gives what some changes of the observed values add to the inputs."""
        usual = self(torch.from_numpy(packing.usual)).numpy()
        self.size = len(usual)
        self.changed = changed
        inputs = np.flatnonzero(usual).astype(np.int32)
        self._usual = sparse.Sparse(np.array([0, len(inputs)]), inputs, usual[inputs])

    def layer(self, weight: Tensor, bias: Tensor, owners: int | None = None) -> Layer:
        """The first layer with its ReLU, which holds until the weights change.

        With `owners`, it follows their segments from call to call, and has no gradients.
        """

        def dense(packed: Packed) -> Tensor:
            observations = torch.from_numpy(packed.arrays()[0]).to(weight.device)
            return torch.addmm(bias, self(observations), weight).relu_()

        def with_gradients(packed: Packed) -> Tensor:
            changes = self.changed(packed.changes)
            return sparse.FirstLayerOfSegments.apply(changes, packed, self._usual, weight, bias)  # type: ignore[no-untyped-call,no-any-return]

        if not sparse.suits(weight):
            return dense
        if owners is None:
            return with_gradients
        running = sparse.FirstLayer(self._usual, weight, bias, owners)
        return lambda packed: running(self.changed(packed.changes), packed)


class ScaledInputs(Inputs):
    """Each value of the raw observation, scaled to be near 1."""

    scale: Tensor

    def __init__(self, packing: Packing) -> None:
        super().__init__()
        scale = _input_scale(packing.layout)
        self.register_buffer("scale", torch.from_numpy(scale), persistent=False)
        self.describe(packing, partial(input_changes.scaled, scale=scale))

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
        changes = input_changes.LevelChanges(
            levels.places.numpy(), levels.floors.numpy(), levels.steps.numpy()
        )
        self.describe(packing, changes)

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
