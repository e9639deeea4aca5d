"""The rounds of TD(λ) training. Each plays games with one copy of the network and fits another."""

from itertools import islice

import numpy as np

from agents.checkpoint import Arrays, Checkpoint
from agents.networks.value.layers import SECOND_WIDTH, VP_UNIT, InputKind
from agents.networks.value.weights import ValueWeights, aligned_zeros
from agents.value import ValueAgent
from anachrony_env import ConfigError
from anachrony_env.native.record import Floats, Int8s, Int64s, offset_of, size_of
from anachrony_env.rules.names import ERAS
from training.learner import Setup, Snapshot
from training.td.examples import INPUTS_START, SPARE_EXAMPLES, Example, example_size
from training.td.fit import fit
from training.td.gradient import Workspace
from training.td.jobs import TD, NetworkPlayer, Pack, SelfPlayGame
from training.td.optimiser import RMSProp
from training.td.rounds import Rounds
from training.td.settings import OBSERVATION, WIDTH, TDSettings

STRIDE = 2_654_435_761
"""A prime. Steps of this length visit every place in the memory once, in a scattered order."""


class TDLearner(Rounds):
    """A step is one game. The result does not depend on the number of threads."""

    def __init__(self, settings: TDSettings, setup: Setup) -> None:
        self.adopt(_starting_weights(settings, setup), settings.memory)
        self.optimiser = RMSProp()
        self.optimiser.batch_size = settings.batch_size
        self.optimiser.momentum = settings.momentum
        self.optimiser.weight_decay = settings.weight_decay
        self.optimiser.centre_inputs = settings.centre_inputs
        self.workspace = Workspace.from_buffer(aligned_zeros(size_of(Workspace)))
        self.examples_seen = self.new_examples = 0
        spread = np.full(ERAS, 10.0) if setup.start is None else setup.start.array("spread", ERAS)
        self.variances = np.square(spread, dtype=np.float64)
        """For each Era, a running mean of the squared error of the predicted lead."""
        super().__init__(settings, setup)

    def adopt(self, weights: ValueWeights, memory: int) -> None:
        self.weights = weights
        self.average = ValueWeights(weights.kind, weights.width, weights.floats)
        """The running mean of the weights. It plays the games, and a checkpoint holds it."""
        self.gradient, self.means, self.squares = (weights.zeros() for _ in range(3))
        self.examples = np.zeros((memory + SPARE_EXAMPLES, example_size(weights.network)), np.int8)
        self.memory = self.examples[:-SPARE_EXAMPLES]

    @property
    def spread(self) -> Floats:
        return np.asarray(np.sqrt(self.variances), np.float32)

    def advance(self) -> dict[str, float]:
        return self.learn()[0]

    def learn(self, pack: Pack | None = None) -> tuple[dict[str, float], list[SelfPlayGame]]:
        """One round: the numbers to log, and the games."""
        rate = self.scheduled(self.settings.learning_rate, self.settings.final_learning_rate)
        fitting = self.threads.submit(self.fit, rate, self.draws())
        numbers, games = self.play(NetworkPlayer(self.average.for_play(), pack))
        numbers["td/error"] = fitting.result()
        self.remember([game.examples for game in games])
        if self.ends_run(games):
            numbers["td/error"] = self.fit(rate, self.draws())
        # Early on, the weights change too fast for a long average.
        kept = min(self.settings.averaging, self.rounds / (self.rounds + 20))
        self.average.floats *= kept
        self.average.floats += (1 - kept) * self.weights.floats
        errors = np.sum([list(game.totals.squared_errors) for game in games], 0)
        counts = np.sum([list(game.totals.examples) for game in games], 0)
        self.variances += 0.02 * (errors - counts * self.variances) / np.maximum(counts, 1)
        return numbers, games

    def remember(self, games: list[Int8s]) -> None:
        for examples in games:
            places = (self.examples_seen + np.arange(len(examples))) % len(self.memory)
            self.memory[places] = examples
            self.examples_seen += len(examples)
        self.new_examples = sum(map(len, games))

    def draws(self) -> Int64s:
        """The places in the replay memory that this round learns from."""
        settings = self.settings
        known = min(self.examples_seen, len(self.memory))
        batches = max(1, round(self.new_examples * settings.reuse / settings.batch_size))
        count = batches * settings.batch_size if known else 0
        if not settings.even_draws:
            return np.random.default_rng([self.setup.seed, self.rounds]).integers(known, size=count)
        before = self.optimiser.updates * settings.batch_size
        return np.arange(before, before + count) % known * STRIDE % known

    def fit(self, learning_rate: float, order: Int64s) -> float:
        """Learn from these examples, and return the root mean squared error in VP."""
        if len(order) == 0:
            return 0.0
        self.optimiser.learning_rate = learning_rate
        total = TD.compiled(fit)(
            self.optimiser,
            self.settings.rival_weight,
            self.workspace,
            self.examples,
            order,
            self.weights.network,
            self.gradient.network,
            self.means.network,
            self.squares.network,
        )
        return float(np.sqrt(total / len(order))) * VP_UNIT

    def checkpoint(self) -> Checkpoint:
        arrays = {name: array.copy() for name, array in self.average.arrays.items()}
        arrays["spread"] = self.spread
        return Checkpoint.of("value", arrays, self.setup.games, self.weights.kind.name.lower())

    def agent(self) -> ValueAgent:
        return ValueAgent(self.checkpoint())

    def snapshot(self) -> Snapshot:
        return super().snapshot() | {
            "examples_seen": self.examples_seen,
            "new_examples": self.new_examples,
            "updates": self.optimiser.updates,
            "summary_version": 1 + self.weights.kind,
            "width": self.weights.width,
            "weights": self.weights.floats,
            "average": self.average.floats,
            "means": self.means.floats,
            "squares": self.squares.floats,
            "variances": self.variances,
            "memory": self.memory_columns(),
        }

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        kind = InputKind(snapshot["summary_version"] - 1)
        self.adopt(ValueWeights(kind, snapshot["width"], snapshot["weights"]), self.settings.memory)
        self.examples_seen = snapshot["examples_seen"]
        self.new_examples = snapshot["new_examples"]
        self.optimiser.updates = snapshot["updates"]
        self.average.floats[:] = snapshot["average"]
        self.means.floats[:] = snapshot["means"]
        self.squares.floats[:] = snapshot["squares"]
        self.variances[:] = snapshot["variances"]
        for name, column in self.memory_columns().items():
            column[:] = snapshot["memory"][name]

    def memory_columns(self) -> Arrays:
        """Views of the fields that fitting reads, by name."""
        examples = self.memory[: self.examples_seen]

        def field(name: str) -> Int8s:
            return examples[:, offset_of(Example, name) :][:, : size_of(Example.SPECS[name])]

        return {
            "summaries": examples[:, INPUTS_START:][:, : self.weights.shape.counts],
            "eras": field("era")[:, 0],
            "seat_counts": field("seat_count")[:, 0],
            "targets": field("targets").view(np.float32),
        }


def _starting_weights(settings: TDSettings, setup: Setup) -> ValueWeights:
    if setup.start is None:
        kind = InputKind[(settings.observation or OBSERVATION).upper()]
        return _random_weights(kind, settings.width or WIDTH, setup.seed)
    weights = ValueWeights.of(setup.start)
    for key, stored in (("observation", weights.kind.name.lower()), ("width", weights.width)):
        if (wanted := getattr(settings, key)) not in (None, stored):
            raise ConfigError(
                f"{settings.TABLE}.{key} is {wanted}, but that of {setup.start.source} is "
                f"{stored}; to use that value network, set it to {stored}"
            )
    return weights


def _random_weights(kind: InputKind, width: int, seed: int) -> ValueWeights:
    rng = np.random.default_rng(seed)
    weights = ValueWeights(kind, width)
    arrays = weights.arrays
    for scale in islice(weights.shape.scales, weights.shape.counts):
        rows = arrays["first"][scale.first_row + 1 :][: scale.top_level]
        rows[:] = rng.normal(0, 0.02, rows.shape).cumsum(0)
    # Every Era starts with the same later layers, so that their gradients agree on the first.
    arrays["second"][:] = rng.normal(0, width**-0.5, (width, SECOND_WIDTH))
    arrays["third"][:] = rng.normal(0, 0.03, arrays["third"].shape[1:])
    return weights
