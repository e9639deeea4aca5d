"""What all searches share: the network that they search with."""

from collections.abc import Mapping
from typing import Self, TypeAlias

import numpy as np

from agents.base import ROWS_PER_CALL, Agent, BatchAgent, Network
from agents.evaluator import DENSE, Evaluator, ValueNetwork, name_of
from agents.policy import EvaluatorAgent
from agents.scores import IN_VP, clockwise_values
from agents.storage.tensor_files import array_of
from agents.user.torch_modules import acting
from anachrony_env import AnachronyError, BatchEnv, Game, GameConfig
from anachrony_env.arguments import reward_kind
from anachrony_env.native.record import Floats, Int64s
from anachrony_env.rules.names import MAX_SEATS

AnyNetwork: TypeAlias = Agent | Evaluator | ValueNetwork
"""A loaded value network or policy, or a user's own `Evaluator` or `ValueNetwork`."""
VP_PER_WIN = 16.0
"""About how many VP a `win` or `rank` reward of 1 is worth in an open game."""


def vp_per_unit(reward: str) -> float:
    return 1.0 if reward in IN_VP else VP_PER_WIN


class Search(BatchAgent):
    """An agent that looks ahead with a network. A subclass defines `decide_live`.

    Args:
        network: A loaded value network or policy, an `Evaluator` or a `ValueNetwork`.
        seed: The seed of the secrets and the luck that it draws.
    """

    player: Agent
    """The agent that plays by the network alone."""

    def __init__(self, network: AnyNetwork, seed: int | None = 0) -> None:
        super().__init__(seed)
        self.player = _player_of(network)
        self.name = type(self).__name__
        self.observation = (self.as_network() or self.player).observation

    def shown(self, batch: BatchEnv, rows: Int64s, seeds: Int64s) -> BatchEnv:
        """With the secrets redrawn, so that no search or network can read them by mistake."""
        return self.checked_rows(batch, rows).determinize(seeds)

    def as_network(self) -> Network | None:
        return self.player.as_network()

    def judge(self, batch: BatchEnv, reward: str) -> tuple[Floats, Floats]:
        """The logits in the shape `(games, actions)`, and the values in the shape `(games, 4)`.

        No game may be over. The values estimate `reward`, clockwise from the seat to move.
        """
        return self._network().judge(batch, reward)

    def values_for(self, seats: Int64s, batch: BatchEnv, reward: str) -> Floats:
        """What each game is worth to the seat that is given for it, in the shape `(games,)`.

        Args:
            seats: Shape `(games,)`.
            batch: The games, which may be over.
            reward: The kind of reward that the values are in.
        """
        values = np.empty(batch.num_games, np.float32)
        movers = batch.seats
        if len(over := np.flatnonzero(movers < 0)):
            values[over] = batch.take(over).rewards(reward)[np.arange(len(over)), seats[over]]
        distances = (seats - movers) % batch.seat_counts
        live = np.flatnonzero(movers >= 0)
        for first in range(0, len(live), ROWS_PER_CALL):
            rows = live[first : first + ROWS_PER_CALL]
            _, estimates = self.judge(self.rows_of(batch, rows), reward)
            values[rows] = estimates[np.arange(len(rows)), distances[rows]]
        return values

    def reward_for(self, wanted: str | None) -> str:
        """What a finished game is worth: the `wanted` kind, or else the network's own, or a win."""
        network = self._network()
        if wanted is not None:
            return reward_kind(wanted).name.lower()
        if network.reward != DENSE:
            return reward_kind(network.reward or "win").name.lower()
        if reward := network.reward_in_vp(is_solo=True):
            return reward
        raise AnachronyError(
            f"{self.player.name} cannot guide a search: it was trained on a dense reward, so its "
            "values leave out what a move earns. For search, train on win, rank or margin. "
            "If its values do estimate one of those, name it as `reward`"
        )

    def _network(self) -> Network:
        if (network := self.as_network()) is None:
            raise AnachronyError(
                f"a search needs a value network, a policy or an evaluator, which "
                f"{self.player.name} is not"
            )
        return network

    def check(self, config: GameConfig) -> None:
        self.player.check(config)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        return self.player.caveats(config)

    @property
    def checksum(self) -> str | None:
        return self.player.checksum

    def win_chances(self, game: Game, **options: int) -> list[float] | None:
        return self.player.win_chances(game, **options)

    def prepare(self) -> None:
        self.player.prepare()


class _UsersValues(Agent):
    """A user's `ValueNetwork`. It has no opinion of the moves, so all its logits are 0."""

    reward = "margin"
    has_memory = False
    is_trusted = True

    def __init__(self, network: ValueNetwork) -> None:
        super().__init__()
        self.name = name_of(network)
        self.observation = getattr(network, "observation", None)
        self._network = network

    def check(self, config: GameConfig) -> None:
        if check := getattr(self._network, "check", None):
            check(config)

    def as_network(self) -> Self:
        return self

    def reward_in_vp(self, is_solo: bool) -> str:
        return self.reward

    def judge(self, batch: BatchEnv, reward: str) -> tuple[Floats, Floats]:
        with acting(self._network):
            answer = self._network.values(batch)
        scores = np.asarray(array_of(answer) if hasattr(answer, "cpu") else answer, np.float32)
        if scores.shape != (batch.num_games, MAX_SEATS) or not np.isfinite(scores).all():
            raise AnachronyError(
                f"{self.name}.values must return finite numbers in the shape "
                f"{(batch.num_games, MAX_SEATS)}, and gave "
                f"{np.isfinite(scores).sum()} finite ones in the shape {scores.shape}"
            )
        logits = np.zeros((batch.num_games, batch.action_count), np.float32)
        return logits, clockwise_values(scores, batch, reward)


def _player_of(network: AnyNetwork) -> Agent:
    if isinstance(network, Search):
        return network.player
    if isinstance(network, Agent) and (network.as_network() or not isinstance(network, Evaluator)):
        return network
    if not isinstance(network, type | Mapping):
        if isinstance(network, Evaluator):
            return EvaluatorAgent(network)
        if isinstance(network, ValueNetwork):
            return _UsersValues(network)
    raise AnachronyError(
        "a search needs a network from agents.load, an object with `values(batch)`, or an "
        "evaluator, which is an object with the attribute `observation` and the method "
        f"`evaluate(observations, masks)`; {name_of(network)} is none of these. "
        "ModuleEvaluator makes an evaluator of a torch module"
    )
