"""The player of a value network, such as `champion`."""

from copy import copy
from functools import cached_property
from statistics import fmean
from typing import Self

import numpy as np

from agents.base import checked_batch
from agents.checkpoint import Checkpoint, FitCheck
from agents.decision import VP_PER_LOGIT, ValueKind
from agents.networks.value.families import nearest_family, networks_in
from agents.networks.value.weights import PlayingNetwork, ValueWeights
from agents.scores import chances_of, clockwise_values, present_scores
from agents.search.halving import Budget, candidates_for, eras_for, make_budget
from agents.search.lookahead import unit
from agents.search.lookahead.agent import LookaheadAgent
from agents.search.lookahead.forecast import forecast
from agents.search.lookahead.leaves import LeafValue
from agents.search.lookahead.move_values import next_seed
from agents.search.lookahead.unit import LOOKAHEAD
from anachrony_env import BatchEnv, Game, GameConfig
from anachrony_env.native.record import Floats
from anachrony_env.rules.names import ERAS, MAX_SEATS
from anachrony_env.storage.columns import field_of

MOST_CANDIDATES = 12
FORECASTS = 16
FORECAST_BREADTH = 8
SHARPNESS_A_SEAT = 0.15
"""A checkpoint's spread is a mean over all its games, and scores vary less at a fuller table."""


class _Member:
    """One of a checkpoint's networks."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        ValueWeights.check(checkpoint)
        self.checkpoint = checkpoint
        self.spread = checkpoint.array("spread", ERAS)
        self.check = FitCheck(checkpoint)

    @cached_property
    def network(self) -> PlayingNetwork:
        return self.checkpoint.shared(lambda: ValueWeights.of(self.checkpoint).for_play())


class ValueAgent(LookaheadAgent):
    """Plays the move after which a value network expects the largest final lead.

    Args:
        checkpoint: That of a value network.
        seed: The seed of the secrets and the luck that it draws.
        name: What tables and files call it.
    """

    value_kind = ValueKind.LEAD
    reward = "margin"
    is_trusted = True

    def __init__(self, checkpoint: Checkpoint, seed: int | None = 0, name: str = "value") -> None:
        super().__init__(name, LeafValue.NETWORK, seed)
        self.checkpoint = checkpoint
        self._members = {family: _Member(each) for family, each in networks_in(checkpoint).items()}

    def _member(self, config: GameConfig) -> _Member:
        return self._members[nearest_family(config, self._members)]

    def network_for(self, config: GameConfig) -> PlayingNetwork:
        return self._member(config).network

    @staticmethod
    def rollout_budget(simulations: int, turns: int | None) -> Budget:
        if turns is not None:
            return make_budget(simulations, candidates=4, window=1, turns=turns, breadth=4, prior=2)
        eras = eras_for(simulations)
        rollouts = simulations // eras
        candidates = candidates_for(rollouts, MOST_CANDIDATES)
        return make_budget(rollouts, candidates=candidates, window=2, eras=eras, breadth=4, prior=3)

    def check(self, config: GameConfig) -> None:
        self._member(config).check(config)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        return self._member(config).checkpoint.caveats(config)

    @property
    def checksum(self) -> str | None:
        return self.checkpoint.checksum

    def values(self, batch: BatchEnv) -> Floats:
        """Each seat's expected final score, in the shape `(games, 4)` and in seat order.

        The network judges the end of the mover's best turn. A finished game has its real scores,
        and a seat that a game lacks has 0.
        """
        return self._predict(checked_batch(batch), np.empty(0, np.float32))

    def _predict(self, batch: BatchEnv, action_values: Floats) -> Floats:
        scores = present_scores(batch)
        for net, rows in self.pieces(batch, None):
            LOOKAHEAD.compiled(unit.predict_rows)(
                *batch.loop_arguments(), self.settings, net, rows, action_values, scores
            )
        return scores

    def as_network(self) -> Self:
        return self

    def reward_in_vp(self, is_solo: bool) -> str:
        return self.reward

    def judge(self, batch: BatchEnv, reward: str) -> tuple[Floats, Floats]:
        leads = np.full((batch.num_games, batch.action_count), -np.inf, np.float32)
        scores = self._predict(batch, leads)
        logits = (leads - leads.max(axis=1, keepdims=True)) / np.float32(VP_PER_LOGIT)
        if reward != "win":
            return logits, clockwise_values(scores, batch, reward)
        seats = batch.seat_counts[:, None]
        is_seated = np.arange(MAX_SEATS) < seats
        scores = np.where(is_seated, clockwise_values(scores, batch, "score_delta"), -np.inf)
        spreads = np.empty((batch.num_games, 1), np.float32)
        for config, rows in batch.by_config():
            spreads[rows, 0] = self._member(config).spread[field_of(batch.states, "era")[rows] - 1]
        chances = chances_of(scores, spreads)
        return logits, np.asarray((chances * seats - 1) / (seats - 1) * is_seated, np.float32)

    def win_chances(self, game: Game) -> list[float] | None:
        """The mean over some redrawn games, each played on to the next Era."""
        if game.is_over:
            return game.win_shares()
        if game.is_chance:
            return None
        self.check(game.config)
        play_on = LOOKAHEAD.compiled(forecast)
        settings = copy(self.settings)
        settings.breadth = FORECAST_BREADTH
        scores = np.zeros(game.state.seat_count, np.float32)
        sharpness = 1 + SHARPNESS_A_SEAT * (len(scores) - 2)
        net = self.network_for(game.config).buffer
        spread = self._member(game.config).spread
        chances = []
        for world in range(FORECASTS):
            seed = next_seed(0, world)
            is_over = play_on(settings, net, game.state, game.box, seed, scores)
            if is_over:
                chances.append(scores.astype(np.float64))
            else:
                chances.append(chances_of(scores, spread[game.era] / sharpness))
        return [fmean(seat) for seat in zip(*chances, strict=True)]
