"""`random`, `greedy` and `heuristic`."""

from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent
from agents.decision import Decision
from agents.search.lookahead.agent import LookaheadAgent
from agents.search.lookahead.heuristic import HeuristicWeights, WeightSet
from agents.search.lookahead.leaves import LeafValue
from anachrony_env import BatchEnv, Game
from anachrony_env.arguments import checked_mask
from anachrony_env.backend import ENGINE, batch_loops
from anachrony_env.io.reading import read_toml
from anachrony_env.native.record import Floats, Int64s, Repeated

_DATA = Path(__file__).with_name("data")
WEIGHT_FILES = {
    WeightSet.GENERAL: _DATA / "heuristic.toml",
    WeightSet.CHRONOBOT: _DATA / "heuristic_solo.toml",
    WeightSet.REVISED_CHRONOBOT: _DATA / "heuristic_revised_chronobot.toml",
    WeightSet.CHRONOSSUS: _DATA / "heuristic_chronossus.toml",
}
FROZEN_WEIGHTS = "a8a4adf1473e6a49"
"""The digest of the weights with which `heuristic` anchors ratings. Tuning rewrites the files."""
HEURISTIC_BREADTH = 8
WEIGHT_NAMES = tuple(
    name if key is None else f"{name}.{key}"
    for name, spec in HeuristicWeights.SPECS.items()
    for key in (spec.keys or () if isinstance(spec, Repeated) else [None])
)


class RandomAgent(Agent):
    name = "random"
    has_action_values = False
    prefers_batches = False
    releases_gil = True  # it never holds it for long
    has_memory = False
    is_trusted = True

    def decide(self, batch: BatchEnv) -> Decision:
        return Decision.blank(batch)._replace(actions=self.act_batch(batch))

    def act(self, game: Game) -> int:
        self.require_move(game)
        legal = game.legal_actions()
        return legal[self.next_seed() % len(legal)]

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        actions = np.empty(batch.num_games, np.int64)
        draw = ENGINE.compiled(batch_loops.random_actions)
        draw(batch.states, self.next_seed(), 0, actions, 0, batch.num_games)
        return actions if only is None else actions * checked_mask(only, batch.num_games)


def greedy(seed: int | None = 0) -> LookaheadAgent:
    return LookaheadAgent("greedy", LeafValue.SCORE, seed)


@cache
def read_weights(file: Path) -> Floats:
    """In the order of `WEIGHT_NAMES`. Read-only, because it is cached."""
    table: Mapping[str, Any] = read_toml(file)
    parts = [name.partition(".") for name in WEIGHT_NAMES]
    values = np.array([table[name][key] if key else table[name] for name, _, key in parts], "f4")
    values.flags.writeable = False
    return values


def has_frozen_weights() -> bool:
    values = np.stack([read_weights(file) for file in WEIGHT_FILES.values()])
    return sha256(values.astype("<f4").tobytes()).hexdigest().startswith(FROZEN_WEIGHTS)


def heuristic(seed: int | None = 0, weights: Floats | None = None) -> LookaheadAgent:
    agent = LookaheadAgent("heuristic", LeafValue.HEURISTIC, seed)
    for weight_set, file in WEIGHT_FILES.items():
        values = read_weights(file) if weights is None else weights.astype(np.float32)
        agent.settings.weights[weight_set] = HeuristicWeights.from_buffer_copy(values)
    agent.settings.breadth = HEURISTIC_BREADTH
    return agent
