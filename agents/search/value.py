"""The player of a value network, such as `champion`."""

from copy import copy
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agents.checkpoints.checkpoint import Checkpoint, FitCheck
from agents.checkpoints.value_weights import ValueWeights
from agents.lookahead.evaluator import EvaluatorKind, Prediction
from agents.lookahead.move_values import next_seed
from agents.lookahead.network import InputKind
from agents.search.forecast import forecast, predict_best
from agents.search.halving import Budget
from agents.search.planner import Planner, make_budget
from agents.search.unit import LOOKAHEAD
from anachrony_env import Game, GameConfig
from anachrony_env.rules.names import ERAS

FORECASTS, FORECAST_BREADTH = 16, 8
LOGISTIC_SCALE = 1.7
"""Scales standard deviations so that the logistic curve is close to the normal distribution's."""
SHARPNESS_A_SEAT = 0.15
"""A checkpoint's spread is a mean over all its games, and scores vary less at a fuller table."""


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

    @property
    def forecasts(self) -> bool:
        """Whether `win_chances` plays on, and so does not depend on whose turn it is."""
        return self.weights.kind != InputKind.SUMMARY  # the answers of `champion-v1` are frozen

    def search_budget(self) -> Budget:
        return make_budget(candidates=4, window=1.0, turns=2, breadth=4, prior=2.0)

    def check(self, config: GameConfig) -> None:
        self._check_fit(config)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        return self.checkpoint.caveats(config)

    @property
    def checksum(self) -> str | None:
        return self.checkpoint.checksum

    def expected_scores(self, game: Game) -> list[float]:
        """Each seat's final score, as predicted for the seat to move."""
        self.require_move(game)
        self.check(game.config)
        prediction, seats = Prediction(), game.state.seat_count
        LOOKAHEAD.compiled(predict_best)(
            self.settings, self.weights.network, game.state, game.box, self.next_seed(), prediction
        )
        return [prediction.final[(seat - game.seat) % seats] for seat in range(seats)]

    def win_chances(self, game: Game) -> list[float] | None:
        """The mean over some redrawn games, each played on to the next Era."""
        if game.is_over:
            return game.win_shares()
        if game.is_chance:
            return None
        era = game.state.era
        if not self.forecasts:
            return [*map(float, chances_of(self.expected_scores(game), self._spread[era - 1]))]
        self.check(game.config)
        play_on, settings = LOOKAHEAD.compiled(forecast), copy(self.settings)
        settings.breadth = FORECAST_BREADTH
        scores, chances = np.zeros(game.state.seat_count, np.float32), []
        sharpness = 1 + SHARPNESS_A_SEAT * (len(scores) - 2)
        for world in range(FORECASTS):
            seed = next_seed(0, world)
            is_over = play_on(settings, self.weights.network, game.state, game.box, seed, scores)
            if is_over:
                chances.append(scores.astype(np.float64))
            else:
                chances.append(chances_of(scores, self._spread[era] / sharpness))
        return [fmean(seat) for seat in zip(*chances, strict=True)]


def chances_of(scores: ArrayLike, spread: ArrayLike) -> NDArray[np.float64]:
    """Chances of winning from expected scores, whose last axis is the seats."""
    behind = np.subtract(scores, np.max(scores, axis=-1, keepdims=True), dtype=np.float64)
    odds = np.exp(behind * LOGISTIC_SCALE / np.maximum(spread, 1.0))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
