"""The rounds of TD(λ) training. Each plays games with one copy of the network and fits another."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

import agents
from agents.checkpoint import Arrays, Checkpoint
from agents.checkpoints.value_weights import ValueWeights
from agents.cluster import connect
from agents.lookahead.evaluator import EvaluatorKind
from agents.lookahead.network import FIRST_ROW, NARROW, VP_UNIT, WIDE
from agents.lookahead.summary import SUMMARY_VERSION
from agents.search.planner import Planner
from agents.search.value import ValueAgent
from anachrony_env import ConfigError
from anachrony_env.config import PATHS
from anachrony_env.native.record import NONE, Int8s, offset_of, size_of
from anachrony_env.rules.names import ERAS
from anachrony_env.runtime.opening import opening_state
from training.games import game_label
from training.learner import Setup, Snapshot
from training.td.fit import RMSProp, fit
from training.td.jobs import TD, SelfPlayJob, play
from training.td.selfplay import EXAMPLE_SIZE, Example, SelfPlayOptions
from training.td.settings import TDSettings


class TDLearner:
    """A step is one game. The result does not depend on the number of threads."""

    def __init__(self, settings: TDSettings, setup: Setup) -> None:
        self.settings, self.setup = settings, setup
        self.opponent = _opponent(settings, setup)
        self.steps = self.rounds = 0
        self.weights = ValueWeights.of(setup.start) if setup.start else _first_weights(setup.seed)
        self.frozen, self.gradient, self.squares = ValueWeights(), ValueWeights(), ValueWeights()
        self.optimiser = RMSProp()
        self.optimiser.batch_size = settings.batch_size
        self.memory = np.zeros((settings.memory, EXAMPLE_SIZE), np.int8)
        self.examples_seen = self.new_examples = 0
        self.variances = np.full(ERAS, 100.0)
        """For each Era, a running mean of the squared error of the predicted lead."""
        self.threads = ThreadPoolExecutor(setup.threads, thread_name_prefix="td")
        TD.load()
        self.cluster = None if setup.ray is None else connect(setup.ray)
        self.actors = self.cluster.actor_pool(play, len(setup.games)) if self.cluster else None

    def scheduled(self, first: float, last: float) -> float:
        return first + (last - first) * min(self.steps / self.setup.steps, 1.0)

    def advance(self) -> dict[str, float]:
        self.frozen.floats[:] = self.weights.floats
        fitting = self.threads.submit(self.fit)
        jobs = [self.job(kind) for kind in range(len(self.setup.games))]
        played = self.actors.map(jobs) if self.actors else list(self.threads.map(play, jobs))
        numbers = {"td/error": fitting.result()}
        self.remember(np.concatenate([examples for examples, _ in played]))
        for game, (_, totals) in zip(self.setup.games, played, strict=True):
            numbers[f"score/{game_label(game)}"] = totals.scores / max(totals.seats, 1)
            if game.players == 1 or self.settings.opponent_share == 1:
                numbers[f"win_rate/{game_label(game)}"] = totals.wins / max(totals.seats, 1)
        errors = np.sum([list(totals.squared_errors) for _, totals in played], 0)
        counts = np.sum([list(totals.examples) for _, totals in played], 0)
        self.variances += 0.02 * (errors - counts * self.variances) / np.maximum(counts, 1)
        self.steps += sum(job.options.games for job in jobs)
        self.rounds += 1
        return numbers

    def job(self, kind: int) -> SelfPlayJob:
        settings, setup, game = self.settings, self.setup, self.setup.games[kind]
        options = SelfPlayOptions()
        options.opening = opening_state(game)
        options.lookahead.kind, options.lookahead.breadth = EvaluatorKind.NETWORK, settings.breadth
        options.opponent_lookahead = self.opponent.settings
        options.opponent_lookahead.breadth = settings.breadth
        options.opponent_share = settings.opponent_share
        options.path = NONE if setup.path is None else PATHS.index(setup.path)
        options.temperature = self.scheduled(settings.temperature, settings.final_temperature)
        options.trace_decay, options.head_starts = settings.trace_decay, settings.head_starts
        options.seed, options.round = setup.seed, self.rounds
        options.first_slot = kind * settings.seats_per_round
        options.games = max(1, settings.seats_per_round // len(setup.games) // game.players)
        has_network = isinstance(self.opponent, ValueAgent)
        return SelfPlayJob(
            game, options, self.frozen, self.opponent.weights if has_network else None
        )

    def remember(self, examples: Int8s) -> None:
        places = (self.examples_seen + np.arange(len(examples))) % len(self.memory)
        self.memory[places] = examples
        self.examples_seen += len(examples)
        self.new_examples = len(examples)

    def fit(self) -> float:
        """Learn from the replay memory, and return the root mean squared error in VP."""
        settings = self.settings
        if self.examples_seen == 0:
            return 0.0
        batches = max(1, round(self.new_examples * settings.reuse / settings.batch_size))
        rng = np.random.default_rng([self.setup.seed, self.rounds])
        known = min(self.examples_seen, len(self.memory))
        order = rng.integers(known, size=batches * settings.batch_size)
        rates = settings.learning_rate, settings.final_learning_rate
        self.optimiser.learning_rate = self.scheduled(*rates)
        total = TD.compiled(fit)(
            *(self.optimiser, self.weights.bytes, self.gradient.bytes, self.squares.bytes),
            *(self.memory, order),
        )
        return float(np.sqrt(total / len(order))) * VP_UNIT

    def checkpoint(self) -> Checkpoint:
        arrays = {name: array.copy() for name, array in self.weights.arrays.items()}
        arrays["spread"] = np.sqrt(self.variances).astype(np.float32)
        return Checkpoint.of("value", arrays, self.setup.games, summary_version=SUMMARY_VERSION)

    def agent(self) -> ValueAgent:
        return ValueAgent(self.checkpoint())

    def snapshot(self) -> Snapshot:
        return {
            "steps": self.steps,
            "rounds": self.rounds,
            "examples_seen": self.examples_seen,
            "new_examples": self.new_examples,
            "updates": self.optimiser.updates,
            "summary_version": SUMMARY_VERSION,
            "weights": self.weights.floats,
            "squares": self.squares.floats,
            "variances": self.variances,
            "memory": _example_columns(self.memory[: self.examples_seen]),
        }

    def restore(self, snapshot: Snapshot) -> None:
        if snapshot["summary_version"] != SUMMARY_VERSION:
            raise ValueError(f"its summary_version is not {SUMMARY_VERSION}")
        self.steps, self.rounds = snapshot["steps"], snapshot["rounds"]
        self.examples_seen, self.new_examples = snapshot["examples_seen"], snapshot["new_examples"]
        self.optimiser.updates = snapshot["updates"]
        self.weights.floats[:] = snapshot["weights"]
        self.squares.floats[:] = snapshot["squares"]
        self.variances[:] = snapshot["variances"]
        for name, column in _example_columns(self.memory[: self.examples_seen]).items():
            column[:] = snapshot["memory"][name]

    def close(self) -> None:
        self.threads.shutdown()
        if self.cluster is not None:
            self.cluster.close()


def _example_columns(examples: Int8s) -> Arrays:
    """Views of the fields that fitting reads, by name."""

    def field(name: str) -> Int8s:
        start = offset_of(Example, name)
        return examples[:, start : start + size_of(Example.SPECS[name])]

    return {
        "summaries": field("summary"),
        "seat_counts": field("seat_count")[:, 0],
        "targets": field("targets").view(np.float32),
    }


def _opponent(settings: TDSettings, setup: Setup) -> Planner:
    opponent = agents.load(settings.opponent)
    if not isinstance(opponent, Planner) or opponent.budget.simulations > 0:
        raise ConfigError(
            "td.opponent must be greedy, heuristic, champion or a value checkpoint, "
            f"not {settings.opponent}"
        )
    for game in setup.games:
        opponent.check(game)
    return opponent


def _first_weights(seed: int) -> ValueWeights:
    rng, weights = np.random.default_rng(seed), ValueWeights()
    arrays = weights.arrays
    for zero, stop in pairwise(FIRST_ROW):
        arrays["first"][zero + 1 : stop] = rng.normal(0, 0.02, (stop - zero - 1, WIDE)).cumsum(0)
    # Every Era starts with the same later layers, so that their gradients agree on the first.
    arrays["second"][:] = rng.normal(0, WIDE**-0.5, (WIDE, NARROW))
    arrays["third"][:] = rng.normal(0, 0.03, arrays["third"].shape[1:])
    return weights
