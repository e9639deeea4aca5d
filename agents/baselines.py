"""`random`, `greedy` and `heuristic`."""

from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent, CompiledSeats
from agents.decision import Decision
from agents.search.lookahead.agent import LookaheadAgent
from agents.search.lookahead.heuristic import HeuristicWeights, WeightSet
from agents.search.lookahead.leaves import LeafValue
from anachrony_env import BatchEnv, Game
from anachrony_env.arguments import checked_mask
from anachrony_env.backend import ENGINE, batch_loops
from anachrony_env.batch.branching import Moves, compiled, sort_moves
from anachrony_env.io.reading import read_toml
from anachrony_env.native.record import NONE, Floats, Int64s, Repeated, scratch
from anachrony_env.native.unit import Unit
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import step
from anachrony_env.rules.names import Phase
from anachrony_env.rules.state import State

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


class RandomSeats(CompiledSeats):
    def _fill(self, game: Game, redraw: int, seats: Int64s, actions: Int64s) -> int:
        play = compiled(RANDOM_PLAY, play_random_seats)
        made: int = play(game.state, game.box, self._seeds, self._next_seeds, seats, actions)
        return made


def play_random_seats(
    game: State, box: Box, seeds: Int64s, next_seeds: Int64s, seats: Int64s, actions: Int64s
) -> int:
    legal = scratch(Moves)
    for count in range(len(actions)):
        seat = game.task.seat
        if game.phase == Phase.OVER or next_seeds[seat] == NONE:
            return count
        sort_moves(game, legal)
        seats[count] = seat
        actions[count] = legal.ids[seeds[next_seeds[seat]] % game.legal_count]
        next_seeds[seat] += 1
        step(game, box, actions[count])
    return len(actions)


RANDOM_PLAY = Unit("random-play", [play_random_seats], uses=[ENGINE])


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

    def autoplay(self, players: Mapping[int, Self], most_moves: int) -> RandomSeats:
        return RandomSeats(players, most_moves)

    def prepare(self) -> None:
        RANDOM_PLAY.load()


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
