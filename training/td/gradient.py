"""The gradient of a value network's loss.

The loss is half the squared error. The other seats together have `rival_weight`, and the mover 1.
"""

from itertools import pairwise

import numpy as np

from agents.networks.value.layers import LEAK
from agents.networks.value.weights import ValueWeights, aligned_floats
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.rules.names import ERAS, MAX_SEATS
from training.td.examples import column_of
from training.td.first_layer import FIRST_LAYER, RowLists, list_inputs, transpose


class Backpropagation:
    def __init__(self, weights: ValueWeights, batch_size: int, rival_weight: float) -> None:
        self.weights = weights
        self.gradient = ValueWeights(weights.architecture)
        self._inputs = RowLists(
            starts=np.zeros(batch_size + 1, np.int64),
            rows=np.empty(batch_size * (weights.inputs.counts + 1), np.int32),
        )
        self._users = RowLists(
            np.zeros(len(weights.rows) + 1, np.int64), np.empty_like(self._inputs.rows)
        )
        self._sums = aligned_floats(batch_size, weights.architecture.width)
        self._shares = np.zeros((MAX_SEATS + 1, MAX_SEATS), np.float32)
        """By the number of seats: each output's weight in the batch's mean."""
        for seats in range(2, MAX_SEATS + 1):
            self._shares[seats, :seats] = rival_weight / (seats - 1) / batch_size
        self._shares[:, 0] = 1 / batch_size

    def run(self, examples: Int8s, batch: Int64s) -> float:
        """Find the batch's mean gradient, and return the sum of the mover's squared errors."""
        eras = column_of(examples, "era")[batch]
        batch = batch[np.argsort(eras, kind="stable")]
        FIRST_LAYER.compiled(list_inputs)(self.weights.inputs, examples, batch, *self._inputs)
        sums = self._inputs.sum(self.weights.rows, self._sums)
        targets = column_of(examples, "targets")[batch]
        shares = self._shares[column_of(examples, "seat_count")[batch]]
        total = 0.0
        for head, (first, stop) in enumerate(pairwise(np.bincount(eras, None, ERAS + 1).cumsum())):
            own = slice(first, stop)
            errors = self._through_head(head, sums[own], targets[own], shares[own])
            total += float(errors @ errors)
        # Summing each row's terms is faster than adding each term to its rows.
        self._users.starts[:] = 0
        FIRST_LAYER.compiled(transpose)(*self._inputs, *self._users)
        self._users.sum(sums, self.gradient.rows)
        return total

    def _through_head(self, head: int, sums: Floats, targets: Floats, shares: Floats) -> Floats:
        """Through one Era's layers and back. It leaves their slopes in `sums`."""
        weights = self.weights.arrays
        gradient = self.gradient.arrays
        is_squared = self.weights.architecture.activation == "squared"
        wide = np.maximum(sums, 0, out=sums)
        if is_squared:
            wide = np.square(sums)
        narrow = wide @ weights["second"][head] + weights["second_bias"][head]
        slopes = np.maximum(narrow > 0, np.float32(LEAK))
        narrow *= slopes
        errors = narrow @ weights["third"][head].T + weights["third_bias"][head] - targets
        by_outputs = errors * shares
        by_narrow = by_outputs @ weights["third"][head] * slopes
        gradient["third"][head] = by_outputs.T @ narrow
        gradient["third_bias"][head] = by_outputs.sum(0)
        gradient["second"][head] = wide.T @ by_narrow
        gradient["second_bias"][head] = by_narrow.sum(0)
        if is_squared:
            by_narrow *= 2
        else:
            np.sign(sums, out=sums)
        sums *= by_narrow @ weights["second"][head].T
        return np.asarray(errors[:, 0])
