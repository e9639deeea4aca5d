"""The rounds of TD(λ) training. Each plays games with one copy of the network and fits another."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from pydantic import Field

import agents
from agents.checkpoint import Checkpoint
from agents.checkpoints.value_weights import ValueWeights
from agents.cluster import connect
from agents.lookahead.evaluator import EvaluatorKind
from agents.lookahead.network import FIRST_ROW, NARROW, VP_UNIT, WIDE
from agents.lookahead.summary import SUMMARY_VERSION
from agents.search.planner import Planner
from agents.search.value import ValueAgent
from anachrony_env import ConfigError
from anachrony_env.config import PATHS
from anachrony_env.native.record import NONE, Int8s
from anachrony_env.rules.names import ERAS
from anachrony_env.runtime.opening import opening_state
from training.evaluation import game_label
from training.learner import Setup, Snapshot, Table
from training.td.fit import Descent, fit
from training.td.games import TD, Job, play
from training.td.selfplay import EXAMPLE_SIZE, Session


class Settings(Table):
    seats_per_round: int = Field(default=144, ge=1, le=100_000)
    """Shared equally between the kinds of game."""
    breadth: int = Field(default=8, ge=1, le=10_000)
    trace_decay: float = Field(default=0.8, ge=0, le=1)
    temperature: float = Field(default=0.3, ge=0)
    final_temperature: float = Field(default=0.05, ge=0)
    head_starts: float = Field(default=0.15, ge=0, le=1)
    learning_rate: float = Field(default=6e-4, gt=0, le=1)
    final_learning_rate: float = Field(default=1e-5, ge=0, le=1)
    batch_size: int = Field(default=512, ge=1, le=100_000)
    memory: int = Field(default=100_000, ge=1, le=10_000_000)
    reuse: float = Field(default=2.0, gt=0, le=100)
    opponent: str = "heuristic"
    opponent_share: float = Field(default=0.0, ge=0, le=1)


class TDLearner:
    """Its steps are games. The result does not depend on the number of threads."""

    def __init__(self, settings: Settings, setup: Setup) -> None:
        self.settings, self.setup = settings, setup
        self.opponent = _opponent(settings, setup)
        self.steps = self.round = 0
        self.weights = ValueWeights.of(setup.start) if setup.start else _first_weights(setup.seed)
        self.playing, self.gradient, self.squares = ValueWeights(), ValueWeights(), ValueWeights()
        self.descent = Descent()
        self.descent.batch_size = settings.batch_size
        self.memory = np.zeros((settings.memory, EXAMPLE_SIZE), np.int8)
        self.remembered = self.fresh = 0
        self.variances = np.full(ERAS, 100.0)
        self.pool = ThreadPoolExecutor(setup.threads, thread_name_prefix="td")
        TD.load()
        self.cluster = None if setup.ray is None else connect(setup.ray)
        self.crew = self.cluster.actor_pool(play, len(setup.games)) if self.cluster else None

    def scheduled(self, first: float, last: float) -> float:
        return first + (last - first) * min(self.steps / self.setup.steps, 1.0)

    def advance(self) -> dict[str, float]:
        self.playing.floats[:] = self.weights.floats
        fitting = self.pool.submit(self.fit)
        jobs = [self.job(kind) for kind in range(len(self.setup.games))]
        played = self.crew.map(jobs) if self.crew else list(self.pool.map(play, jobs))
        numbers = {"td/error": fitting.result()}
        self.remember(np.concatenate([examples for examples, _ in played]))
        for game, (_, report) in zip(self.setup.games, played, strict=True):
            numbers[f"score/{game_label(game)}"] = report.scores / max(report.seats, 1)
            if game.players == 1 or self.settings.opponent_share == 1:
                numbers[f"win_rate/{game_label(game)}"] = report.wins / max(report.seats, 1)
        errors = np.sum([list(report.squared_errors) for _, report in played], 0)
        counts = np.sum([list(report.examples) for _, report in played], 0)
        self.variances += 0.02 * (errors - counts * self.variances) / np.maximum(counts, 1)
        self.steps += sum(job.session.games for job in jobs)
        self.round += 1
        return numbers

    def job(self, kind: int) -> Job:
        settings, setup, game = self.settings, self.setup, self.setup.games[kind]
        session = Session()
        session.opening = opening_state(game)
        session.style.kind, session.style.breadth = EvaluatorKind.NETWORK, settings.breadth
        session.opponent_style = self.opponent.settings
        session.opponent_style.breadth = settings.breadth
        session.opponent_share = settings.opponent_share
        session.path = NONE if setup.path is None else PATHS.index(setup.path)
        session.temperature = self.scheduled(settings.temperature, settings.final_temperature)
        session.trace_decay, session.head_starts = settings.trace_decay, settings.head_starts
        session.seed, session.round = setup.seed, self.round
        session.first_lane = kind * settings.seats_per_round
        session.games = max(1, settings.seats_per_round // len(setup.games) // game.players)
        has_network = isinstance(self.opponent, ValueAgent)
        return Job(game, session, self.playing, self.opponent.weights if has_network else None)

    def remember(self, examples: Int8s) -> None:
        places = (self.remembered + np.arange(len(examples))) % len(self.memory)
        self.memory[places] = examples
        self.remembered += len(examples)
        self.fresh = len(examples)

    def fit(self) -> float:
        """Learn from the memory, and return the error in VP."""
        settings = self.settings
        if self.remembered == 0:
            return 0.0
        batches = max(1, round(self.fresh * settings.reuse / settings.batch_size))
        rng = np.random.default_rng([self.setup.seed, self.round])
        known = min(self.remembered, len(self.memory))
        order = rng.integers(known, size=batches * settings.batch_size)
        rates = settings.learning_rate, settings.final_learning_rate
        self.descent.learning_rate = self.scheduled(*rates)
        total = TD.compiled(fit)(
            *(self.descent, self.weights.bytes, self.gradient.bytes, self.squares.bytes),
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
            "counters": [self.steps, self.round, self.remembered, self.fresh, self.descent.updates],
            "weights": self.weights.floats,
            "squares": self.squares.floats,
            "memory": self.memory[: self.remembered],
            "variances": self.variances,
        }

    def restore(self, snapshot: Snapshot) -> None:
        counters = snapshot["counters"]
        self.steps, self.round, self.remembered, self.fresh, self.descent.updates = counters
        self.weights.floats[:] = snapshot["weights"]
        self.squares.floats[:] = snapshot["squares"]
        self.memory[: self.remembered] = snapshot["memory"]
        self.variances[:] = snapshot["variances"]

    def close(self) -> None:
        self.pool.shutdown()
        if self.cluster is not None:
            self.cluster.close()


def _opponent(settings: Settings, setup: Setup) -> Planner:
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
    # Every Era starts with the same later layers, so they all ask the same of the first.
    arrays["second"][:] = rng.normal(0, WIDE**-0.5, (WIDE, NARROW))
    arrays["third"][:] = rng.normal(0, 0.03, arrays["third"].shape[1:])
    return weights
