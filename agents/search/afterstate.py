"""Looking to the end of the turn with any network."""

import numpy as np

from agents.decision import Decision, ValueKind
from agents.picking import PICKING, pick
from agents.search.base import AnyNetwork, Search
from anachrony_env import BatchEnv
from anachrony_env.arguments import whole_number
from anachrony_env.batch.branching import BRANCHING, MAX_BREADTH
from anachrony_env.native.record import Floats, Int64s

VALUE_KINDS = {"margin": ValueKind.LEAD, "score_delta": ValueKind.VP}
"""What values of each reward are, if they are more than ratings."""
_ODD = 0x9E3779B97F4A7C1


class AfterstateAgent(Search):
    """Plays the action that leads to the afterstate with the highest value for its seat.

    Args:
        evaluator: A loaded value network or policy, an `Evaluator` or a `ValueNetwork`.
        seed: The seed of the secrets and the luck that it draws.
        samples: How many draws of secrets and luck it averages over.
        breadth: The most afterstates that one action leads to.
        reward: The kind of reward that the values estimate, and that a finished game is worth.
            By default it is the network's own, or else `"win"`.
    """

    rows_per_call = 256
    move_options = ("samples", "breadth", "reward")

    def __init__(
        self,
        evaluator: AnyNetwork,
        seed: int | None = 0,
        *,
        samples: int = 1,
        breadth: int = 64,
        reward: str | None = None,
    ) -> None:
        super().__init__(evaluator, seed)
        self.name = f"{self.player.name} by afterstates"
        self.samples = whole_number("samples", samples, 1, 10_000)
        self.breadth = whole_number("breadth", breadth, 1, MAX_BREADTH)
        self.reward = self.reward_for(reward)
        self.value_kind = VALUE_KINDS.get(self.reward, ValueKind.RATING)

    def decide_live(self, batch: BatchEnv, seeds: Int64s) -> Decision:
        totals = np.zeros((batch.num_games, batch.action_count), np.float32)
        for sample in range(self.samples):
            totals += self._best_values(batch, seeds ^ (sample * _ODD % 2**62))
        is_legal = np.isfinite(totals).view(np.int8)
        decision = Decision.blank(batch)
        PICKING.compiled(pick)(
            totals / np.float32(self.samples), is_legal, seeds, 0, False, *decision
        )
        return decision

    def _best_values(self, batch: BatchEnv, seeds: Int64s) -> Floats:
        """For each action the value of its best afterstate, or -inf if it is illegal."""
        best = np.full((batch.num_games, batch.action_count), -np.inf, np.float32)
        pieces = batch.afterstates_in_pieces(seeds, self.breadth, games_per_piece=64)
        for leaves, parents, actions in pieces:
            values = self.values_for(batch.seats[parents], leaves, self.reward)
            np.maximum.at(best, (parents, actions), values)
        return best

    def prepare(self) -> None:
        super().prepare()
        BRANCHING.load()
        PICKING.load()
