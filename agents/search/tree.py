"""Monte Carlo tree search with any network."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from agents.base import ROWS_PER_CALL, games_to_play
from agents.decision import Decision, ValueKind
from agents.search import tree_loops
from agents.search.base import AnyNetwork, vp_per_unit
from agents.search.budgeted import SIMULATIONS, BudgetedSearch, check_time
from agents.search.tree_loops import TREE
from agents.search.tree_nodes import TREE_SIZE, Forest, tree_size
from agents.search.tree_policy import LEAST_NOISE
from anachrony_env import AnachronyError, BatchEnv, Game
from anachrony_env.arguments import real_number, reward_kind, whole_number
from anachrony_env.backend.batch_loops import STATE_SIZE
from anachrony_env.native.record import Floats, Int32s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.state import MAX_OPTIONS

PAPERS_VALUE_SCALE = 0.1
MAX_TREE_BYTES = 2**32
"""Most of this room is never touched. More games than fit it are searched in several groups."""


class SearchResult(NamedTuple):
    """One row for each game. A game that was not searched has zeros, and NaN in `action_values`."""

    actions: Int64s
    """Shape `(games,)`: the chosen action."""
    policy: Floats
    """Shape `(games, actions)`: the improved policy, which is the target for the logits."""
    values: Floats
    """Shape `(games, 4)`: the mean value of the simulations, clockwise from the seat to move."""
    visits: Int32s
    """Shape `(games, actions)`: how often each action was tried."""
    action_values: Floats
    """Shape `(games, actions)`: the mover's mean value after each action that was tried, or NaN."""

    @classmethod
    def blank(cls, batch: BatchEnv) -> Self:
        """The result for a batch in which no game was searched."""
        shape = (batch.num_games, batch.action_count)
        return cls(
            actions=np.zeros(batch.num_games, np.int64),
            policy=np.zeros(shape, np.float32),
            values=np.zeros((batch.num_games, MAX_SEATS), np.float32),
            visits=np.zeros(shape, np.int32),
            action_values=np.full(shape, np.nan, np.float32),
        )


class TreeSearch(BudgetedSearch[SearchResult]):
    """Monte Carlo tree search with Gumbel selection, which asks a network once a simulation.

    Its action values are the improved policy.

    Args:
        evaluator: A loaded value network or policy, an `Evaluator` or a `ValueNetwork`.
        simulations: For one move.
        seed: The seed of the secrets, the luck and the noise that it draws.
        considered: How many of the best actions share the simulations, by sequential halving.
        gumbel_scale: With 0 it plays its best move, and with 1 it explores as self-play needs.
        value_scale: The paper's c_scale, by default 0.1 in a search that explores. In any other,
            values by default outweigh the logits only as far as they prove steady.
        reward: The kind of reward that the values estimate, and that a finished game is worth.
            By default it is the network's own, or else `"win"`.
        seconds: The most time for a move, in place of `simulations`. A clear choice takes less.
    """

    value_kind = ValueKind.PROBABILITY
    most_simulations = 100_000
    move_options = ("simulations", "seconds", "considered", "gumbel_scale", "value_scale", "reward")

    def __init__(
        self,
        evaluator: AnyNetwork,
        simulations: int = SIMULATIONS,
        seed: int | None = 0,
        *,
        considered: int = 16,
        gumbel_scale: float = 0.0,
        value_scale: float | None = None,
        reward: str | None = None,
        seconds: float | None = None,
    ) -> None:
        super().__init__(evaluator, simulations, seed, seconds)
        self.considered = whole_number("considered", considered, 1, MAX_OPTIONS)
        self.gumbel_scale = real_number("gumbel_scale", gumbel_scale, 0, 1000)
        self.value_scale = PAPERS_VALUE_SCALE if self.gumbel_scale else None
        if value_scale is not None:
            self.value_scale = real_number("value_scale", value_scale, 0, 1000)
        self.reward = self.reward_for(reward)

    def _games_at_once(self, simulations: int) -> int:
        return min(max(1, MAX_TREE_BYTES // tree_size(simulations)), ROWS_PER_CALL)

    def _decision(self, batch: BatchEnv, found: SearchResult) -> Decision:
        is_legal = batch.observe().masks != 0
        return Decision(found.actions, np.where(is_legal, found.policy, np.float32(np.nan)))

    def search(
        self, games: BatchEnv | Sequence[Game], only: NDArray[np.bool_] | None = None
    ) -> SearchResult:
        """Search all the unfinished games at once, or `only` where that mask is set."""
        if not isinstance(games, BatchEnv):
            games = BatchEnv.from_games(games, observation=self.observation or "features")
        rows = games_to_play(games, only)
        seeds = self.game_seeds(len(rows))
        if 0 < len(rows) == games.num_games <= self.rows_per_call:
            return self._spend_budget(self.shown(games, rows, seeds), seeds)
        whole = SearchResult.blank(games)
        for first in range(0, len(rows), self.rows_per_call):
            part = slice(first, first + self.rows_per_call)
            result = self._spend_budget(self.shown(games, rows[part], seeds[part]), seeds[part])
            for target, found in zip(whole, result, strict=True):
                target[rows[part]] = found  # type: ignore[index]
        return whole

    def prepare(self) -> None:
        super().prepare()
        TREE.load()

    def _search(
        self, batch: BatchEnv, seeds: Int64s, simulations: int, deadline: float
    ) -> SearchResult:
        forest = self._forest(batch.num_games, simulations)
        memory = np.empty(batch.num_games * tree_size(simulations), np.int8)
        children = np.zeros(3 * batch.num_games * simulations, np.int64)
        space = np.empty(STATE_SIZE, np.int8)
        schedule = _schedule(self.considered, simulations)
        leaves = batch.take(np.arange(batch.num_games))
        arguments = (*batch.loop_arguments(), forest, memory, children, schedule, seeds)
        select = TREE.compiled(tree_loops.select)
        expand_and_back_up = TREE.compiled(tree_loops.expand_and_back_up)
        judge = self._network().judge
        for simulation in range(simulations + 1):
            check_time(deadline)
            if not select(*arguments, simulation, space, leaves.states):
                continue
            if not expand_and_back_up(forest, memory, *judge(leaves, self.reward)):
                raise AnachronyError(
                    f"{self.name} gave a legal action a logit that is not a number"
                )
        result = SearchResult.blank(batch)
        TREE.compiled(tree_loops.conclude)(forest, memory, *result)
        return result

    def _forest(self, games: int, simulations: int) -> Forest:
        forest = Forest()
        forest.reward = reward_kind(self.reward)
        forest.simulations = simulations
        forest.considered = self.considered
        forest.gumbel_scale = self.gumbel_scale
        forest.is_cautious = self.value_scale is None
        forest.value_scale = self.value_scale or 0.0
        forest.least_noise = LEAST_NOISE / vp_per_unit(self.reward)
        forest.used = games * TREE_SIZE
        return forest


@lru_cache(maxsize=16)
def _schedule(most_considered: int, simulations: int) -> Int32s:
    """Sequential halving: by the number of actions, the visits of each simulation's candidates."""
    table = np.tile(np.arange(simulations, dtype=np.int32), (most_considered + 1, 1))
    for considered in range(2, most_considered + 1):
        halvings, left, visits = math.ceil(math.log2(considered)), considered, 0
        sequence: list[int] = []
        while len(sequence) < simulations:
            for _ in range(max(1, simulations // (halvings * left))):
                sequence += [visits] * left
                visits += 1
            left = max(2, left // 2)
        table[considered] = sequence[:simulations]
    return table
