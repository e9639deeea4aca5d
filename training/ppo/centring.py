"""Gradient steps on the first layer, taken as if its inputs had a mean of zero.

Many inputs are nearly always on. Uncentred, each acts as one more bias, and their steps add up and
drown what the others say. The network itself stays as it is, so its inputs stay sparse.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from anachrony_env.native.record import Int8s
from training.collecting.packing import Lists
from training.ppo.network import ActorCritic

SAMPLE = 512
"""How many decisions of a round the mean is taken over."""


class Centring:
    def __init__(self, network: ActorCritic, changes: Lists, firsts: Int8s) -> None:
        starts = np.flatnonzero(firsts)
        rows = starts[:: max(len(starts) // SAMPLE, 1)].copy()
        observations = network.packing.observations(changes.take(rows), firsts[rows], 0 * rows)
        self._mean: Tensor = network.inputs(network.tensor(observations)).mean(0)
        self._weight, self._bias = (each.detach() for each in network.hidden[0].parameters())

    def centre(self, gradients: Sequence[Tensor]) -> None:
        """The first layer's weight and bias are the first two of a network's parameters."""
        by_weight, by_bias, *_ = gradients
        by_weight.addr_(self._mean, by_bias, alpha=-1)

    @contextmanager
    def stepping(self) -> Iterator[None]:
        """The bias makes up for what a change of the weight does to the mean input's sum."""
        before = self._mean @ self._weight
        yield
        self._bias.add_(before.sub_(torch.matmul(self._mean, self._weight)))
