"""The rounds of TD(λ) training. Each plays games with one copy of the network and fits another."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any

import numpy as np

import agents
from agents.checkpoint import Arrays, Checkpoint
from agents.cluster import connect
from agents.networks.value.layers import SECOND_WIDTH, VP_UNIT, InputKind
from agents.networks.value.weights import ValueWeights, aligned_zeros
from agents.search.lookahead.agent import LookaheadAgent
from agents.search.lookahead.leaves import LeafValue
from agents.value import ValueAgent
from anachrony_env import ConfigError
from anachrony_env.backend.batch_loops import game_seed
from anachrony_env.backend.opening import opening_state
from anachrony_env.config import PATHS
from anachrony_env.encoding.features.writing import BOUNDS
from anachrony_env.native.record import NONE, Floats, Int8s, Int64s, offset_of, size_of
from anachrony_env.rules.names import ERAS
from training.games import game_labels
from training.learner import Setup, Snapshot
from training.td.examples import INPUTS_START, SPARE_EXAMPLES, Example, example_size
from training.td.fit import fit
from training.td.gradient import Workspace
from training.td.jobs import TD, Pack, SelfPlayGame, SelfPlayJob, play, play_all
from training.td.optimiser import RMSProp
from training.td.selfplay import SelfPlayOptions
from training.td.settings import TDSettings

USUAL_WIDTH = 128
STRIDE = 2_654_435_761
"""A prime. Steps of this length visit every place in the memory once, in a scattered order."""


class TDLearner:
    """A step is one game. The result does not depend on the number of threads."""

    def __init__(self, settings: TDSettings, setup: Setup) -> None:
        self.settings, self.setup = settings, setup
        self.opponent = _opponent(settings, setup)
        self.labels = _labels(setup)
        self.steps = self.rounds = 0
        self.adopt(_starting_weights(settings, setup))
        self.optimiser = RMSProp()
        for key in ("batch_size", "momentum", "weight_decay", "centre_inputs"):
            setattr(self.optimiser, key, getattr(settings, key))
        self.workspace = Workspace.from_buffer(aligned_zeros(size_of(Workspace)))
        self.examples_seen = self.new_examples = 0
        spread = np.full(ERAS, 10.0) if setup.start is None else setup.start.array("spread", ERAS)
        self.variances = np.square(spread, dtype=np.float64)
        """For each Era, a running mean of the squared error of the predicted lead."""
        self.threads = ThreadPoolExecutor(setup.threads, thread_name_prefix="td")
        TD.load()
        self.cluster = None if setup.ray is None else connect(setup.ray)
        self.actors = self.cluster.actor_pool(play_all, len(setup.games)) if self.cluster else None

    def adopt(self, weights: ValueWeights) -> None:
        self.weights = weights
        self.average = ValueWeights(weights.kind, weights.width, weights.floats)
        """The running mean of the weights. It plays the games, and a checkpoint holds it."""
        self.gradient, self.means, self.squares = (weights.zeros() for _ in range(3))
        places = self.settings.memory + SPARE_EXAMPLES
        self.examples = np.zeros((places, example_size(weights.network)), np.int8)
        self.memory = self.examples[:-SPARE_EXAMPLES]

    @property
    def spread(self) -> Floats:
        return np.asarray(np.sqrt(self.variances), np.float32)

    def scheduled(self, first: float, last: float) -> float:
        return first + (last - first) * min(self.steps / self.setup.steps, 1.0)

    def advance(self) -> dict[str, float]:
        return self.learn()[0]

    def learn(self, pack: Pack | None = None) -> tuple[dict[str, float], list[SelfPlayGame]]:
        """One round: the numbers to log, and the games."""
        rates = self.settings.learning_rate, self.settings.final_learning_rate
        fitting = self.threads.submit(self.fit, self.scheduled(*rates), self.draws())
        numbers, games = self.play(pack)
        numbers["td/error"] = fitting.result()
        self.remember([game.examples for game in games])
        # Early on, the weights change too fast for a long average.
        kept = min(self.settings.averaging, self.rounds / (self.rounds + 20))
        self.average.floats *= kept
        self.average.floats += (1 - kept) * self.weights.floats
        errors = np.sum([list(game.totals.squared_errors) for game in games], 0)
        counts = np.sum([list(game.totals.examples) for game in games], 0)
        self.variances += 0.02 * (errors - counts * self.variances) / np.maximum(counts, 1)
        return numbers, games

    def play(self, pack: Pack | None) -> tuple[dict[str, float], list[SelfPlayGame]]:
        """As `learn`, but the network stays as it is."""
        jobs = [self.jobs(kind, pack) for kind in range(len(self.setup.games))]
        # The threads take one game at a time, so that they finish together.
        started = (
            self.actors.map(jobs)
            if self.actors
            else [self.threads.map(play, each) for each in jobs]
        )
        played, numbers = list(map(list, started)), {}
        sums = defaultdict[str, Any](float)  # several tables may hold one game
        for game, label, games in zip(self.setup.games, self.labels, played, strict=True):
            sums[label] += np.sum([(each.seats, each.scores, each.wins) for _, each, _ in games], 0)
            _, numbers[f"score/{label}"], win_rate = (sums[label] / max(sums[label][0], 1)).tolist()
            if game.players == 1 or self.settings.opponent_share == 1:
                numbers[f"win_rate/{label}"] = win_rate
        self.steps += sum(map(len, played))
        self.rounds += 1
        return numbers, list(chain.from_iterable(played))

    def jobs(self, kind: int, pack: Pack | None) -> list[SelfPlayJob]:
        settings, setup, game = self.settings, self.setup, self.setup.games[kind]
        options = SelfPlayOptions()
        options.opening, options.bounds = opening_state(game), BOUNDS
        options.lookahead.kind, options.lookahead.breadth = LeafValue.NETWORK, settings.breadth
        options.opponent_lookahead = self.opponent.settings
        options.opponent_lookahead.breadth = settings.breadth
        options.opponent_share = settings.opponent_share
        options.path = NONE if setup.path is None else PATHS.index(setup.path)
        options.temperature = self.scheduled(settings.temperature, settings.final_temperature)
        options.trace_decay, options.head_starts = settings.trace_decay, settings.head_starts
        options.own_returns = settings.own_returns
        opponent = self.opponent.weights if isinstance(self.opponent, ValueAgent) else None
        games = max(1, settings.seats_per_round // len(setup.games) // game.players)
        slots = range(kind * settings.seats_per_round, kind * settings.seats_per_round + games)
        seeds = [game_seed(setup.seed, slot, self.rounds) for slot in slots]
        return [SelfPlayJob(game, options, seed, self.average, opponent, pack) for seed in seeds]

    def remember(self, games: list[Int8s]) -> None:
        for examples in games:
            places = (self.examples_seen + np.arange(len(examples))) % len(self.memory)
            self.memory[places] = examples
            self.examples_seen += len(examples)
        self.new_examples = sum(map(len, games))

    def draws(self) -> Int64s:
        """The places in the replay memory that this round learns from."""
        settings, known = self.settings, min(self.examples_seen, len(self.memory))
        batches = max(1, round(self.new_examples * settings.reuse / settings.batch_size))
        count = batches * settings.batch_size if known else 0
        if not settings.even_draws:
            return np.random.default_rng([self.setup.seed, self.rounds]).integers(known, size=count)
        before = self.optimiser.updates * settings.batch_size
        return np.arange(before, before + count) % known * STRIDE % known

    def fit(self, learning_rate: float, order: Int64s) -> float:
        """Learn from these examples, and return the root mean squared error in VP."""
        settings = self.settings
        if len(order) == 0:
            return 0.0
        self.optimiser.learning_rate = learning_rate
        buffers = (each.network for each in (self.weights, self.gradient, self.means, self.squares))
        total = TD.compiled(fit)(
            self.optimiser, settings.rival_weight, self.workspace, self.examples, order, *buffers
        )
        return float(np.sqrt(total / len(order))) * VP_UNIT

    def checkpoint(self) -> Checkpoint:
        arrays = {name: array.copy() for name, array in self.average.arrays.items()}
        arrays["spread"] = self.spread
        return Checkpoint.of("value", arrays, self.setup.games, self.weights.kind.name.lower())

    def agent(self) -> ValueAgent:
        return ValueAgent(self.checkpoint())

    def snapshot(self) -> Snapshot:
        return {
            "steps": self.steps,
            "rounds": self.rounds,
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
        kind = InputKind(snapshot["summary_version"] - 1)
        self.adopt(ValueWeights(kind, snapshot["width"], snapshot["weights"]))
        self.steps, self.rounds = snapshot["steps"], snapshot["rounds"]
        self.examples_seen, self.new_examples = snapshot["examples_seen"], snapshot["new_examples"]
        self.optimiser.updates = snapshot["updates"]
        # The first release kept neither an average nor momentum.
        self.average.floats[:] = snapshot.get("average", snapshot["weights"])
        self.means.floats[:] = snapshot.get("means", 0)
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

    def close(self) -> None:
        self.threads.shutdown()
        if self.cluster is not None:
            self.cluster.close()


def _labels(setup: Setup) -> list[str]:
    """The seatings of the one Path that is learned count as one game."""
    games = [
        game.replace(paths=game.paths and [None if p == setup.path else p for p in game.paths])
        for game in setup.games
    ]
    labels = game_labels(games)
    return [labels[game] for game in games]


def _opponent(settings: TDSettings, setup: Setup) -> LookaheadAgent:
    opponent = agents.load(settings.opponent)
    if not isinstance(opponent, LookaheadAgent):
        raise ConfigError(
            f"{settings.TABLE}.opponent must be greedy, heuristic, champion or a value checkpoint, "
            f"not {settings.opponent}"
        )
    for game in setup.games:
        opponent.check(game)
    return opponent


def _starting_weights(settings: TDSettings, setup: Setup) -> ValueWeights:
    if setup.start is None:
        kind = InputKind[(settings.observation or "summary").upper()]
        return _random_weights(kind, settings.width or USUAL_WIDTH, setup.seed)
    weights = ValueWeights.of(setup.start)
    for key, stored in (("observation", weights.kind.name.lower()), ("width", weights.width)):
        if (wanted := getattr(settings, key)) not in (None, stored):
            raise ConfigError(
                f"{settings.TABLE}.{key} is {wanted}, but that of {setup.start.source} is "
                f"{stored}; to use that value network, set it to {stored}"
            )
    return weights


def _random_weights(kind: InputKind, width: int, seed: int) -> ValueWeights:
    rng, weights = np.random.default_rng(seed), ValueWeights(kind, width)
    arrays = weights.arrays
    for scale in islice(weights.shape.scales, weights.shape.counts):
        rows = arrays["first"][scale.first_row + 1 :][: scale.top_level]
        rows[:] = rng.normal(0, 0.02, rows.shape).cumsum(0)
    # Every Era starts with the same later layers, so that their gradients agree on the first.
    arrays["second"][:] = rng.normal(0, width**-0.5, (width, SECOND_WIDTH))
    arrays["third"][:] = rng.normal(0, 0.03, arrays["third"].shape[1:])
    return weights
