"""Gradient steps for a value network: Muon for its two wide layers, and RMSProp for the rest.

Muon (Jordan et al., 2024) takes a step of one length along every direction of a layer's mean
gradient, so that a few steep directions do not hold back the others.

In the first layer, steps are taken on the differences between the rows of a count's successive
levels. What is learned about one level then also holds for those above it.

Many levels are nearly always reached, so each acts as one more bias, and their steps add up and
drown what the others say. `centre_inputs` takes the steps as if every input had a mean of zero.
"""

import math

import numpy as np
from scipy.linalg.blas import sger

from agents.networks.value.layers import BLOCK, VP_UNIT
from agents.networks.value.weights import ValueWeights, aligned_floats, rows_by_count
from anachrony_env.native.record import Floats, Int8s, Int32s, Int64s
from training.td.first_layer import FIRST_LAYER, RowLists, count_visits
from training.td.gradient import Backpropagation
from training.td.settings import TDSettings

STEP_SIZE = 0.2
"""The root mean square of a step at a learning rate of 1, which is about that of Adam's."""
QUINTIC = (3.4445, -4.775, 2.0315)
"""Five rounds of this odd polynomial bring all but the least singular values near to 1."""
RARITY = 0.2
"""An input counts by its variance to minus this power, so that rare ones are learned sooner."""
WARM_UP = 30
SQUARES_KEPT = 0.99
SMALLEST_SQUARE = 1e-16
SMALLEST_MEAN = 1e-15
"""A smaller mean gradient becomes 0, since arithmetic on tiny floats is slow."""
SMALL_PARTS = ("first_bias", "second_bias", "third", "third_bias")
SMALL_PARTS_RATE = 0.5


def whitening(matrices: Floats) -> Floats:
    """For each matrix, the square one that makes its columns about orthonormal."""
    gram = matrices.swapaxes(-1, -2) @ matrices
    squared_norms = np.trace(gram, axis1=-2, axis2=-1)[..., None, None] + 1e-30
    gram /= squared_norms
    identity = np.eye(gram.shape[-1], dtype=np.float32)
    result = identity / np.sqrt(squared_norms)
    for _ in range(5):
        factor = QUINTIC[0] * identity + QUINTIC[1] * gram + QUINTIC[2] * (gram @ gram)
        result = result @ factor
        gram = factor @ gram @ factor
    return np.asarray(result)


class FirstLayerSteps:
    """For one round's examples. It leaves out the levels that none of them reaches."""

    def __init__(self, visits: Int32s, means: ValueWeights, settings: TDSettings) -> None:
        at_or_above = [
            levels[level:]
            for table in rows_by_count(means.architecture.kind)
            for level in range(1, table.shape[1])
            for levels in table[visits[table[:, level:]].any(axis=1)]
        ]
        starts = np.cumsum([0, *map(len, at_or_above)])
        self._levels = RowLists(starts, np.concatenate(at_or_above, dtype=np.int32))
        self._rows = self._levels.rows[starts[:-1]]
        shares = np.float32(np.add.reduceat(visits[self._levels.rows], starts[:-1]) / visits[-1])
        scales = (shares * (1 - shares) + 1e-3) ** -RARITY
        self._scales = (scales / scales.mean())[:, None]
        self._centres = shares * settings.centre_inputs
        self._momentum = settings.momentum
        self._means = means.rows[self._rows]
        self._slopes, self._steps = aligned_floats(2, *self._means.shape)

    def take(self, weights: ValueWeights, gradient: ValueWeights, rate: float) -> None:
        slopes = self._levels.sum(gradient.rows, self._slopes)
        sger(-1.0, gradient.rows[-1], self._centres, a=slopes.T, overwrite_a=True)
        look_ahead(slopes, self._means, self._momentum)
        slopes *= self._scales
        blocks, steps = (
            each.reshape(len(slopes), -1, BLOCK).swapaxes(0, 1) for each in (slopes, self._steps)
        )
        size = -rate * STEP_SIZE * math.sqrt(len(slopes))
        np.matmul(blocks, whitening(blocks) * size, out=steps)
        self._steps *= self._scales
        self._levels.add(weights.rows, self._steps)
        weights.rows[-1] -= self._centres @ self._steps

    def keep_means(self, means: ValueWeights) -> None:
        means.rows[self._rows] = self._means


def look_ahead(slopes: Floats, means: Floats, momentum: float) -> None:
    """Nesterov's momentum, in place: `slopes` becomes the direction of the next step."""
    means -= slopes
    means *= momentum
    means += slopes
    slopes -= means
    slopes *= 1 - momentum
    slopes += means


class ValueOptimiser:
    def __init__(self, weights: ValueWeights, settings: TDSettings) -> None:
        self.weights = weights
        self.means = ValueWeights(weights.architecture)
        self.squares = ValueWeights(weights.architecture)
        self.updates = 0
        self._settings = settings
        self._backward = Backpropagation(weights, settings.batch_size, settings.rival_weight)

    def fit(self, examples: Int8s, order: Int64s, learning_rate: float) -> float:
        """Learn from whole batches of examples. Return the mover's root mean squared error."""
        if len(order) == 0:
            return 0.0
        weights = self.weights
        gradient = self._backward.gradient
        visits = np.zeros(len(weights.rows), np.int32)
        FIRST_LAYER.compiled(count_visits)(weights.inputs, examples, np.unique(order), visits)
        first_layer = FirstLayerSteps(visits, self.means, self._settings)
        batches = order.reshape(-1, self._settings.batch_size)
        total = 0.0
        for batch in batches:
            total += self._backward.run(examples, batch)
            self.updates += 1
            rate = learning_rate * min(self.updates / WARM_UP, 1)
            first_layer.take(weights, gradient, rate)
            self._step_second_layer(gradient, rate)
            self._step_small_parts(gradient, rate * SMALL_PARTS_RATE)
        first_layer.keep_means(self.means)
        self.means.floats[np.abs(self.means.floats) < SMALLEST_MEAN] = 0
        self._decay(visits, 1 - (1 - learning_rate * self._settings.weight_decay) ** len(batches))
        return math.sqrt(total / len(order)) * VP_UNIT

    def _step_second_layer(self, gradient: ValueWeights, rate: float) -> None:
        """Each Era takes its own step, and that of all Eras together."""
        slopes = gradient.arrays["second"]
        look_ahead(slopes, self.means.arrays["second"], self._settings.momentum)
        size = rate * STEP_SIZE * math.sqrt(max(slopes.shape[1:]))
        for each in slopes, slopes.sum(0):
            self.weights.arrays["second"] -= each @ (whitening(each) * size)

    def _step_small_parts(self, gradient: ValueWeights, rate: float) -> None:
        # The mean squares start at zero, and so are too small at first.
        rate *= math.sqrt(1 - SQUARES_KEPT**self.updates)
        for name in SMALL_PARTS:
            slopes = gradient.arrays[name]
            means = self.means.arrays[name]
            squares = self.squares.arrays[name]
            means += (1 - self._settings.momentum) * (slopes - means)
            squares += (1 - SQUARES_KEPT) * (slopes * slopes + SMALLEST_SQUARE - squares)
            self.weights.arrays[name] -= rate * means / np.sqrt(squares)

    def _decay(self, visits: Int32s, share: float) -> None:
        weights = self.weights.arrays
        if self._settings.centre_inputs:
            weights["first_bias"] += np.float32(share * visits[:-1] / visits[-1]) @ weights["first"]
        for name in "first", "second", "third":
            weights[name] *= 1 - share
