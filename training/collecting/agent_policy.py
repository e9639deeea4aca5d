"""A loaded network or a search as the policy that a collector samples from."""

from typing import cast

import numpy as np

from agents.base import Agent, Network
from agents.decision import VP_PER_LOGIT
from agents.evaluator import DENSE
from agents.policy import EvaluatorAgent, PolicyAgent
from agents.scores import IN_VP
from agents.value import ValueAgent
from anachrony_env import BatchEnv, ConfigError, GameConfig
from anachrony_env.arguments import reward_kind
from anachrony_env.native.record import Floats
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.opponents import SeatedAgent
from training.collecting.packing import Packed
from training.collecting.rewards import RewardFunction, clockwise_totals


def can_judge(network: Network, reward: str, game: GameConfig) -> bool:
    """Whether its values can estimate this kind of reward, for the whole of such a game."""
    if not isinstance(network, EvaluatorAgent):
        return reward in IN_VP or (reward == "win" and isinstance(network, ValueAgent))
    in_vp = ("score_delta", network.reward_in_vp(is_solo=game.players == 1))
    knows_scores = getattr(network.evaluator, "predicts_scores", False)
    return reward == network.reward or (knows_scores and reward in in_vp)


def _learned_reward(network: Network) -> str | None:
    """PPO's outcome has no name, and counts as `win` here as in a search."""
    is_ppos = isinstance(network, PolicyAgent) and network.checkpoint.extras.get("learner") == "ppo"
    return network.reward or ("win" if is_ppos else None)


def require_action_values(agent: Agent, role: str) -> None:
    if not agent.has_action_values:
        raise ConfigError(
            f"{role} must be a network, a search or another agent with action values, "
            f"and {agent.name} has none"
        )


class AgentPolicy(SeatedAgent):
    """A `Policy` for the games of one batch. An agent without a network gives values of 0."""

    def __init__(
        self, agent: Agent, batch: BatchEnv, reward: str | RewardFunction, seed: int
    ) -> None:
        super().__init__(agent, seed)
        require_action_values(agent, "a collector's network")
        for game in batch.examples:
            agent.check(game)
        self._batch = batch
        self._network = network = agent.as_network()
        self._is_search = cast(object, network) is not agent
        self._reward = DENSE
        if isinstance(reward, str) and ":" not in reward:
            self._reward = reward_kind(reward).name.lower()
        if network is None or self._can_judge(network, self._reward):
            return
        own = _learned_reward(network)
        if own not in (None, self._reward) and (own, self._reward) != (DENSE, "score_delta"):
            others = [kind for kind in ("win", *IN_VP) if self._can_judge(network, kind)]
            known = dict.fromkeys([own, *others])
            kinds = sorted(repr(kind) for kind in known if kind != DENSE)
            raise ConfigError(
                f"{agent.name} has not learned this reward in these games, so the advantages "
                f"would be wrong; as reward, give {' or '.join(kinds) or 'the one that it learned'}"
            )
        # Nothing says that its critic learned another reward, so that is taken at its word.
        self._reward = DENSE

    def _can_judge(self, network: Network, reward: str) -> bool:
        return all(can_judge(network, reward, game) for game in self._batch.examples)

    def __call__(self, packed: Packed) -> tuple[Floats, Floats]:
        slots, seats = np.divmod(packed.owners, MAX_SEATS)
        values = np.zeros((len(slots), MAX_SEATS), np.float32)
        if not len(slots):
            return np.empty(0, np.float32), values
        if self._network is not None:
            games = self._batch.take(slots, self._network.observation)
            logits, values = self._network.judge(games, self._reward)
        if self._network is None or self._is_search:
            logits = self.regrets(self._batch, slots) / np.float32(-VP_PER_LOGIT)
        if self._network is not None and self._reward == "score_delta":
            earned = clockwise_totals(BatchEnv.scores, self._batch, slots, seats)
            # A policy gives 0 for a solo opponent, whose score it has not learned.
            values = np.where(values == 0, values, values - earned)
        return logits[packed.legal.rows, packed.legal.entries], values
