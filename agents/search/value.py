"""The player of a value network, such as `champion`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agents.checkpoints.checkpoint import Checkpoint, FitCheck
from agents.checkpoints.value_weights import ValueWeights
from agents.lookahead.evaluator import EvaluatorKind, Prediction
from agents.search import unit
from agents.search.halving import Budget
from agents.search.planner import Planner, make_budget
from agents.search.unit import LOOKAHEAD
from anachrony_env import Game, GameConfig
from anachrony_env.rules.names import ERAS

LOGISTIC_SCALE = 1.7
"""Scales standard deviations so that the logistic curve is close to the normal distribution's."""


class ValueAgent(Planner):
    def __init__(self, checkpoint: Checkpoint, seed: int | None = 0, name: str = "value") -> None:
        super().__init__(name, EvaluatorKind.NETWORK, seed)
        self.checkpoint = checkpoint
        self._weights = ValueWeights.of(checkpoint)
        self._spread = checkpoint.array("spread", ERAS)
        self._check_fit = FitCheck(checkpoint)

    @property
    def weights(self) -> ValueWeights:
        return self._weights

    def search_budget(self) -> Budget:
        return make_budget(candidates=4, window=1.0, turns=2, breadth=4, prior=2.0)

    def check(self, config: GameConfig) -> None:
        self._check_fit(config)

    def expected_scores(self, game: Game) -> list[float]:
        """Each seat's final score, as predicted for the seat to move."""
        self.require_move(game)
        self.check(game.config)
        prediction, seats = Prediction(), game.state.seat_count
        LOOKAHEAD.compiled(unit.predict_best)(
            self.settings, self.weights.network, game.state, game.box, self.next_seed(), prediction
        )
        return [prediction.final[(seat - game.seat) % seats] for seat in range(seats)]

    def win_chances(self, game: Game) -> list[float] | None:
        """A softmax of the expected scores, flatter where their error in training was larger."""
        if game.is_over:
            return game.win_shares()
        if game.is_chance:
            return None
        scores = np.array(self.expected_scores(game))
        return [*map(float, chances_of(scores, self._spread[game.state.era - 1]))]


def chances_of(scores: ArrayLike, spread: ArrayLike) -> NDArray[np.float64]:
    """Chances of winning from expected scores, whose last axis is the seats."""
    behind = np.subtract(scores, np.max(scores, axis=-1, keepdims=True), dtype=np.float64)
    odds = np.exp(behind * LOGISTIC_SCALE / np.maximum(spread, 1.0))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
