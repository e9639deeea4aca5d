"""The agents that look ahead in compiled code: `greedy`, `heuristic`, value networks and search."""

import copy
from hashlib import sha256
from typing import Self

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent, games_to_play
from agents.checkpoints.value_weights import ValueWeights, no_weights
from agents.lookahead.evaluator import EvaluatorKind, LookaheadSettings
from agents.search import unit
from agents.search.halving import Budget, SearchProgress
from agents.search.unit import LOOKAHEAD
from anachrony_env import BatchEnv, Game
from anachrony_env.native.record import NONE, Int64s
from anachrony_env.runtime.arguments import whole_number

BREADTH = 64
MAX_SIMULATIONS = 1_000_000


class Planner(Agent):
    """Plays the move that leads to the best position at the end of its turn."""

    def __init__(self, name: str, kind: EvaluatorKind, seed: int | None = 0) -> None:
        super().__init__(seed)
        self.name = name
        self.settings = LookaheadSettings()
        self.settings.kind = kind
        self.settings.breadth = BREADTH
        self.budget = Budget()

    @property
    def weights(self) -> ValueWeights:
        return no_weights()

    @property
    def checksum(self) -> str | None:
        return sha256(bytes(self.settings)).hexdigest()

    def searching(self, name: str, simulations: int) -> Self:
        """The same evaluator under Monte Carlo search, with this many simulations a move."""
        other = copy.copy(self)
        other.name, other.built_in = name, None
        other.budget = self.search_budget()
        other.budget.simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        return other

    def search_budget(self) -> Budget:
        # Neither the score nor the heuristic allows for the turns that a seat has left, so a
        # simulation plays on until the seat passes.
        return make_budget(candidates=8, window=99.0, turns=99, breadth=2, prior=0.0)

    def choose(self, game: Game) -> int:
        self.check(game.config)
        return self._search(game, SearchProgress())

    def _search(self, game: Game, progress: SearchProgress) -> int:
        choose, net, seed = LOOKAHEAD.compiled(unit.choose), self.weights.network, self.next_seed()
        move = NONE
        while move == NONE:
            move = choose(self.settings, self.budget, net, game.state, game.box, seed, progress)
        return move

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        for config in batch.configs:
            self.check(config)
        actions, chosen = np.zeros(batch.num_games, np.int64), games_to_play(batch, only)
        choose, progress = LOOKAHEAD.compiled(unit.choose_in_batch), SearchProgress()
        shared, seed = (self.settings, self.budget, self.weights.network), self.next_seed()
        for config, rows in batch.by_config():
            left, box = np.flatnonzero(chosen & rows), config.printed.box
            while len(left):
                done = choose(*shared, batch.states, box, seed, left, actions, progress)
                left = left[done:]
        return actions

    def action_values(self, game: Game) -> dict[int, float]:
        """Values in VP. A network's is its expected final lead over the mean of the other seats.

        A search gives only the moves that lasted to its final round.
        """
        return self.act_with_values(game)[1]

    def act_with_values(self, game: Game) -> tuple[int, dict[int, float]]:
        """`act` and `action_values`, from one search."""
        self.check(game.config)
        self.require_move(game)
        progress = SearchProgress()
        move, choices = self._search(game, progress), progress.choices
        return move, {choices.moves[index]: choices.values[index] for index in range(choices.count)}


def make_budget(candidates: int, window: float, turns: int, breadth: int, prior: float) -> Budget:
    budget = Budget()
    budget.candidates, budget.window, budget.turns = candidates, window, turns
    budget.breadth, budget.prior = breadth, prior
    return budget
