"""The player of a value network, such as `champion`."""

import math
from functools import cached_property
from typing import Self

import numpy as np

from agents.base import checked_batch
from agents.checkpoint import Checkpoint, FitCheck
from agents.decision import VP_PER_LOGIT, ValueKind
from agents.networks.value.families import nearest_family, networks_in
from agents.networks.value.weights import PlayingNetwork, ValueWeights, volatility_of
from agents.scores import FIXED_SEED, chances_in, clockwise_values, present_scores
from agents.search.lookahead import unit
from agents.search.lookahead.agent import BREADTH, LookaheadAgent
from agents.search.lookahead.forecast import forecast, play_out
from agents.search.lookahead.leaves import LeafValue
from agents.search.lookahead.move_values import next_seed
from agents.search.lookahead.unit import LOOKAHEAD
from agents.search.sequential_halving import Budget, candidates_for, make_budget
from anachrony_env import BatchEnv, Game, GameConfig
from anachrony_env.arguments import whole_number
from anachrony_env.native.record import Floats
from anachrony_env.storage.columns import field_of

MOST_CANDIDATES = 12
MOST_PLAYOUTS = 1_000_000
ENDING_PLAYOUTS = 64
"""For a game's last moves, where the network can miss a tie-break or a majority."""
RIVAL_TEMPERATURE = 0.35
"""In VP. Rivals without it would play one line in every rollout, which no real rival follows."""


class _Member:
    """One of a checkpoint's networks."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        ValueWeights.check(checkpoint)
        self.checkpoint = checkpoint
        self.volatility = volatility_of(checkpoint)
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
        # One Era shows two thirds of the network's error, and each further Era is far noisier.
        eras = max(1, int(math.log2(simulations) - 1) // 3)
        rollouts = simulations // eras
        return make_budget(
            rollouts,
            candidates=candidates_for(rollouts, MOST_CANDIDATES),
            window=2,
            eras=eras,
            breadth=BREADTH,
            rival_temperature=RIVAL_TEMPERATURE,
            prior=2 + eras,
        )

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
        present = present_scores(batch)
        eras = field_of(batch.states, "era")
        chances = np.zeros_like(scores)
        for config, rows in batch.by_example():
            own = np.s_[rows, : max(config.players, 2)]
            volatility = self._member(config).volatility[eras[rows] - 1]
            chances[own] = chances_in(config, scores[own], present[own], volatility)
        return logits, clockwise_values(chances, batch, "margin")

    def win_chances(self, game: Game, playouts: int = 0) -> list[float] | None:
        """Each seat's chance of winning, or None while a roll or a draw is pending.

        Args:
            game: It is left as it is.
            playouts: With 0, the network is asked once for each player. Otherwise the agent plays
                so many redrawn games to their ends, in every seat, and counts the winners.
        """
        playouts = whole_number("playouts", playouts, 0, MOST_PLAYOUTS)
        if game.is_over:
            return game.win_shares()
        if game.is_chance:
            return None
        self.check(game.config)
        leaves, net = self.leaves_and_net(game.config)
        position = self.settings, net, game.state, game.box
        sums = np.zeros(game.state.seat_count, np.float32)
        if playouts:
            for world in range(playouts):
                LOOKAHEAD.compiled(play_out)(leaves, *position, next_seed(FIXED_SEED, world), sums)
            return [float(share) / playouts for share in sums]
        later = game.clone()
        views = LOOKAHEAD.compiled(forecast)(*position, later.state, sums)
        if later.is_over:
            return self.win_chances(game, ENDING_PLAYOUTS)
        volatility = self._member(game.config).volatility[game.era - 1]
        return [*map(float, chances_in(game.config, sums / views, game.scores(), volatility))]
