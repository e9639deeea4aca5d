"""How the built-in network reads each observation.

The first layer's weight has one row for each input, so that zeros can be skipped.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from agents.checkpoint import Arrays
from anachrony_env.adapters.levels import Levels
from anachrony_env.encoding.layouts import Layout
from anachrony_env.native.record import Floats, Int8s
from training.ppo import sparse

Projection: TypeAlias = Callable[[Int8s], Tensor]
WEIGHT, BIAS = "hidden.0.weight", "hidden.0.bias"


class ScaledInputs(nn.Module):
    """Each value of the raw observation, scaled to be near 1."""

    scale: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.size = layout.size
        self.register_buffer("scale", torch.from_numpy(_input_scale(layout)), persistent=False)

    def projection(self, weight: Tensor) -> Projection:
        return lambda observations: sparse.project(observations, self.scale, weight)

    def exported(self, arrays: Arrays) -> Arrays:
        """The parameters of the same network for unscaled observations, as checkpoints hold it."""
        return arrays | {WEIGHT: arrays[WEIGHT].T * self.scale.cpu().numpy()}

    def imported(self, arrays: Arrays) -> Arrays:
        return arrays | {WEIGHT: (arrays[WEIGHT] / self.scale.cpu().numpy()).T}


class LevelInputs(nn.Module):
    """The `Levels` of the features, less those of an observation of zeros.

    The weights of the levels that each value of each count reaches are first added up into one row.
    An observation then costs one row for each count that is not zero.
    """

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.levels = Levels(layout)
        self.size = self.levels.size
        low, high = layout.low.astype(np.int32), layout.high.astype(np.int32)
        lengths = high - low + 1
        self._zero_rows = (np.cumsum(lengths) - lengths - low).astype(np.int32)
        self._at_zero = self.levels(torch.zeros(layout.size)).numpy()
        # Row n of `reached` has the levels of an observation in which every count is n.
        counts = torch.arange(low.min(), high.max() + 1)
        reached = self.levels(counts[:, None].expand(-1, layout.size)).numpy() - self._at_zero
        values, places = counts.numpy()[:, None], self.levels.places.numpy()
        which, levels = np.nonzero(reached * ((low[places] <= values) & (values <= high[places])))
        rows = self._zero_rows[places[levels]] + values[which, 0]
        order = np.argsort(rows, kind="stable")
        self._sums = (
            np.searchsorted(rows[order], np.arange(lengths.sum() + 1)).astype(np.int32),
            levels[order].astype(np.int32),
            reached[which, levels][order],
        )

    def projection(self, weight: Tensor) -> Projection:
        if weight.is_cpu:
            rows = sparse.multiply(self._sums, weight)
            return lambda observations: sparse.sum_of_rows(observations, self._zero_rows, rows)
        offset = weight.new_tensor(self._at_zero) @ weight
        return lambda seen: self.levels(torch.from_numpy(seen).to(weight.device)) @ weight - offset

    def exported(self, arrays: Arrays) -> Arrays:
        """The parameters of the same network for plain `Levels`, and the levels' own tables."""
        tables = {f"levels.{k}": v.cpu().numpy().copy() for k, v in self.levels.named_buffers()}
        bias = arrays[BIAS] - self._at_zero @ arrays[WEIGHT]
        return arrays | {WEIGHT: arrays[WEIGHT].T, BIAS: bias} | tables

    def imported(self, arrays: Arrays) -> Arrays:
        weight = arrays[WEIGHT].T
        return arrays | {WEIGHT: weight, BIAS: arrays[BIAS] + self._at_zero @ weight}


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
