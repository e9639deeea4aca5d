"""One value network while it learns: its weights, their running mean and its replay memory."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from agents.checkpoint import Arrays
from agents.networks.value.weights import Architecture, ValueWeights, rows_by_count
from anachrony_env.native.record import Floats, Int64s
from training.learner import Snapshot
from training.td.examples import INPUTS_START, SPARE_EXAMPLES, column_of, example_size
from training.td.jobs import SelfPlayGame
from training.td.optimiser import ValueOptimiser
from training.td.settings import TDSettings

STRIDE = 2_654_435_761
"""A prime. Steps of this length visit every place in the memory once, in a scattered order."""


class Trainee:
    def __init__(self, weights: ValueWeights, volatility: Floats, settings: TDSettings) -> None:
        self.settings = settings
        self.weights = weights
        self.average = ValueWeights(weights.architecture, weights.floats)
        """The running mean of the weights. It plays the games, and a checkpoint holds it."""
        self.optimiser = ValueOptimiser(weights, settings)
        size = example_size(weights.inputs)
        self.examples = np.zeros((settings.memory + SPARE_EXAMPLES, size), np.int8)
        self.memory = self.examples[:-SPARE_EXAMPLES]
        self.examples_seen = self.new_examples = 0
        self.variances = np.square(volatility, dtype=np.float64)
        """For each Era, a running mean of the lead's squared error for each VP to come."""

    @property
    def volatility(self) -> Floats:
        return np.asarray(np.sqrt(self.variances), np.float32)

    def arrays(self) -> Arrays:
        copies = {name: array.copy() for name, array in self.average.arrays.items()}
        return copies | {"volatility": self.volatility}

    def remember(self, games: Sequence[SelfPlayGame]) -> None:
        for game in games:
            places = (self.examples_seen + np.arange(len(game.examples))) % len(self.memory)
            self.memory[places] = game.examples
            self.examples_seen += len(game.examples)
        self.new_examples = sum(len(game.examples) for game in games)
        errors = np.sum([list(game.totals.squared_errors) for game in games], 0)
        counts = np.sum([list(game.totals.examples) for game in games], 0)
        self.variances += 0.02 * (errors - counts * self.variances) / np.maximum(counts, 1)

    def draws(self, seed: Sequence[int]) -> Int64s:
        """The places in the replay memory that this round learns from."""
        settings = self.settings
        known = min(self.examples_seen, len(self.memory))
        batches = max(1, round(self.new_examples * settings.reuse / settings.batch_size))
        count = batches * settings.batch_size if known else 0
        if not settings.even_draws:
            return np.random.default_rng(seed).integers(known, size=count)
        before = self.optimiser.updates * settings.batch_size
        return np.arange(before, before + count) % known * STRIDE % known

    def fit(self, learning_rate: float, seed: Sequence[int]) -> float:
        """Take one round's steps, and return the root mean squared error in VP."""
        return self.optimiser.fit(self.examples, self.draws(seed), learning_rate)

    def update_average(self, kept: float) -> None:
        self.average.floats -= self.weights.floats
        self.average.floats *= kept
        self.average.floats += self.weights.floats

    def snapshot(self) -> Snapshot:
        return {
            "examples_seen": self.examples_seen,
            "new_examples": self.new_examples,
            "updates": self.optimiser.updates,
            "weights": self.weights.floats,
            "average": self.average.floats,
            "means": self.optimiser.means.floats,
            "squares": self.optimiser.squares.floats,
            "variances": self.variances,
            "memory": self._memory_columns(),
        }

    @classmethod
    def restored(cls, snapshot: Snapshot, architecture: Architecture, settings: TDSettings) -> Self:
        weights = ValueWeights(architecture, snapshot["weights"])
        trainee = cls(weights, np.sqrt(snapshot["variances"]), settings)
        trainee.examples_seen = snapshot["examples_seen"]
        trainee.new_examples = snapshot["new_examples"]
        trainee.optimiser.updates = snapshot["updates"]
        trainee.average.floats[:] = snapshot["average"]
        trainee.optimiser.means.floats[:] = snapshot["means"]
        trainee.optimiser.squares.floats[:] = snapshot["squares"]
        trainee.variances[:] = snapshot["variances"]
        for name, column in trainee._memory_columns().items():
            column[:] = snapshot["memory"][name]
        return trainee

    def _memory_columns(self) -> Arrays:
        """Views of the fields that fitting reads, by name."""
        examples = self.memory[: self.examples_seen]
        return {
            "summaries": examples[:, INPUTS_START:][:, : self.weights.inputs.counts],
            "eras": column_of(examples, "era"),
            "seat_counts": column_of(examples, "seat_count"),
            "targets": column_of(examples, "targets"),
        }


def random_weights(architecture: Architecture, seed: int) -> ValueWeights:
    rng = np.random.default_rng(seed)
    weights = ValueWeights(architecture)
    arrays = weights.arrays
    for table in rows_by_count(architecture.kind):
        steps = rng.normal(0, 0.005, (*table[:, 1:].shape, architecture.width))
        arrays["first"][table[:, 1:]] = steps.cumsum(1)
    arrays["first_bias"][:] = 0.3
    # Every Era starts with the same later layers, so that their gradients agree on the first.
    arrays["second"][:] = rng.normal(0, architecture.width**-0.5, arrays["second"].shape[1:])
    arrays["third"][:] = rng.normal(0, 0.03, arrays["third"].shape[1:])
    return weights
