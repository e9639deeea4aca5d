"""The agents that play by a network's logits, with no lookahead."""

from typing import Any, Self

import numpy as np

from agents import networks
from agents.base import BatchAgent, checked_batch, games_to_play
from agents.checkpoint import Checkpoint
from agents.decision import Decision, ValueKind
from agents.evaluator import Evaluator, check_game, checked_evaluator, evaluated, name_of
from agents.networks.policy import PolicyNetwork
from agents.networks.sparse_layer import SPARSE_LAYER
from agents.picking import PICKING, pick
from agents.scores import FIXED_SEED, IN_VP, clockwise_values, present_scores
from anachrony_env import AnachronyError, BatchEnv, GameConfig
from anachrony_env.arguments import real_number
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.io.paths import FilePath
from anachrony_env.native.record import Floats, Int8s, Int64s


class EvaluatorAgent(BatchAgent):
    """Plays the legal action to which an evaluator gives the highest logit.

    Its action values are the logits.

    Args:
        evaluator: Any `Evaluator`.
        seed: The seed for breaking ties and for sampling.
        temperature: Above 0, it samples from the softmax of the logits divided by this.
    """

    observation: str
    move_options = ("temperature",)

    def __init__(
        self, evaluator: Evaluator, seed: int | None = 0, temperature: float = 0.0
    ) -> None:
        super().__init__(seed)
        self.evaluator = checked_evaluator(evaluator)
        self.name = name_of(evaluator)
        self.observation = checked_observation(evaluator.observation)
        self.temperature = real_number("temperature", temperature, 0, 1000)

    def decide_live(self, batch: BatchEnv, seeds: Int64s) -> Decision:
        observations, masks = batch.network_inputs()
        logits = self._logits(observations, masks)
        return self._pick(batch, logits, masks, seeds, self.temperature, self.value_kind)

    def decide_and_judge(
        self, batch: BatchEnv, seeds: Int64s, reward: str
    ) -> tuple[Decision, Floats]:
        """In one pass: the likeliest moves with the logits, and each game's value for its mover."""
        observations, masks = batch.network_inputs()
        logits, values = self._judge_for_movers(batch, observations, masks, reward)
        return self._pick(batch, logits, masks, seeds, 0.0, ValueKind.RATING), values

    def _judge_for_movers(
        self, batch: BatchEnv, observations: Int8s, masks: Int8s, reward: str
    ) -> tuple[Floats, Floats]:
        logits, values = evaluated(self.evaluator, observations, masks)
        return logits, values[:, 0]

    def _pick(
        self,
        batch: BatchEnv,
        logits: Floats,
        masks: Int8s,
        seeds: Int64s,
        temperature: float,
        kind: ValueKind,
    ) -> Decision:
        decision = Decision.blank(batch)
        as_probabilities = kind is ValueKind.PROBABILITY
        if not PICKING.compiled(pick)(
            logits, masks, seeds, temperature, as_probabilities, *decision
        ):
            raise AnachronyError(f"{self.name} gave a legal action a logit that is not a number")
        return decision

    def _logits(self, observations: Int8s, masks: Int8s) -> Floats:
        return evaluated(self.evaluator, observations, masks)[0]

    def check(self, config: GameConfig) -> None:
        check_game(self.evaluator, config)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        caveats = getattr(self.evaluator, "caveats", None)
        return tuple(caveats(config)) if caveats else ()

    @property
    def checksum(self) -> str | None:
        return getattr(self.evaluator, "checksum", None)

    def prepare(self) -> None:
        PICKING.load()
        SPARSE_LAYER.load()

    def as_network(self) -> Self:
        return self

    @property
    def reward(self) -> str | None:
        """The kind of reward that its values estimate, if the evaluator says."""
        own = getattr(self.evaluator, "reward", None)
        return own if isinstance(own, str) else None

    def reward_in_vp(self, is_solo: bool) -> str | None:
        return self.reward if self.reward in IN_VP else None

    def judge(self, batch: BatchEnv, reward: str) -> tuple[Floats, Floats]:
        return evaluated(self.evaluator, *batch.network_inputs())


class PolicyAgent(EvaluatorAgent):
    """Plays a trained policy's likeliest legal action. It is an `Evaluator` too.

    Its action values are the policy's probabilities.

    Args:
        checkpoint: A `Checkpoint`, its file or a run folder.
        seed: The seed for breaking ties and for sampling.
        temperature: Above 0, it samples from the softmax of the logits divided by this.
        network: For the weights of your own torch module, its class or the name of that.
        **options: Further arguments of that class.
    """

    name = "policy"
    evaluator: PolicyNetwork
    value_kind = ValueKind.PROBABILITY

    def __init__(
        self,
        checkpoint: Checkpoint | FilePath,
        seed: int | None = 0,
        temperature: float = 0.0,
        network: str | type | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(checkpoint, Checkpoint):
            checkpoint = Checkpoint.load(checkpoint)
        if network is not None:
            options["network"] = network
        super().__init__(networks.read_policy(checkpoint, **options), seed, temperature)
        self.name = type(self).name
        self.checkpoint = checkpoint

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
        """The logits in the shape `(games, actions)`, and the values in the shape `(games, 4)`.

        The arguments are those of `Evaluator.evaluate`. Without a critic, the values are 0.
        """
        return self.evaluator.evaluate(observations, masks)

    def _logits(self, observations: Int8s, masks: Int8s) -> Floats:
        return np.ascontiguousarray(self.evaluator.logits(observations, masks), np.float32)

    def values(self, batch: BatchEnv) -> Floats:
        """Each seat's expected final score, in the shape `(games, 4)` and in seat order.

        Each player's comes from its own observation. No policy has learned a solo opponent's, so
        that is NaN until the game is over. A seat that a game lacks has 0.
        """
        if not self.evaluator.predicts_scores:
            raise AnachronyError(f"{self.name} has not learned to predict scores")
        # Another seat's observation shows its secrets, so those are redrawn, and always alike.
        batch = checked_batch(batch).determinize([FIXED_SEED] * batch.num_games)
        values = present_scores(batch)
        live = games_to_play(batch, None)
        players = batch.player_counts[live]
        for seat in range(players.max(initial=0)):
            seated = live[players > seat]
            for first in range(0, len(seated), self.rows_per_call):
                rows = seated[first : first + self.rows_per_call]
                observations = self.checked_rows(batch, rows).observe(seat).observations
                values[rows, seat] += self.evaluator.logits_and_vp(observations)[1]
        values[live[players == 1], 1] = np.nan
        return values

    def reward_in_vp(self, is_solo: bool) -> str | None:
        if self.reward in IN_VP or not self.evaluator.predicts_scores:
            return super().reward_in_vp(is_solo)
        return "score_delta" if is_solo else "margin"

    def judge(self, batch: BatchEnv, reward: str) -> tuple[Floats, Floats]:
        logits, values = evaluated(self, *batch.network_inputs())
        if not self._judges_by_scores(reward):
            return logits, values
        scores = self.values(batch)
        if reward == "margin" and np.isnan(scores).any():
            raise AnachronyError(
                f"{self.name} has not learned a solo opponent's score; use reward='score_delta'"
            )
        return logits, clockwise_values(np.nan_to_num(scores), batch, reward)

    def _judges_by_scores(self, reward: str) -> bool:
        return reward != self.reward and reward in IN_VP and self.evaluator.predicts_scores

    def _judge_for_movers(
        self, batch: BatchEnv, observations: Int8s, masks: Int8s, reward: str
    ) -> tuple[Floats, Floats]:
        if not self._judges_by_scores(reward):
            return super()._judge_for_movers(batch, observations, masks, reward)
        if reward == "margin":
            logits, values = self.judge(batch, reward)
            return logits, values[:, 0]
        logits, to_come = self.evaluator.logits_and_vp(observations)
        scores = present_scores(batch)[np.arange(batch.num_games), batch.seats]
        return np.ascontiguousarray(logits[:, : masks.shape[1]]), scores + to_come
