"""Monte Carlo search by rollouts on shared luck, with any network."""

import threading
from functools import lru_cache

import numpy as np

from agents.base import ROWS_PER_CALL
from agents.decision import Decision, ValueKind
from agents.picking import PICKING
from agents.search.base import AnyNetwork
from agents.search.budgeted import SIMULATIONS, BudgetedSearch, check_time
from agents.search.cores import free_cores
from agents.search.lookahead.agent import LookaheadAgent
from agents.search.lookahead.move_values import best_choice
from agents.search.lookahead.rollouts import LANE_SIZE, SearchProgress, play_lanes, search
from agents.search.lookahead.unit import LOOKAHEAD
from agents.search.policy_rollouts import SIDE_BY_SIDE, PolicyRollouts
from agents.search.sequential_halving import Halving
from anachrony_env import AnachronyError, BatchEnv
from anachrony_env.arguments import thread_count, whole_number
from anachrony_env.batch.branching import BRANCHING
from anachrony_env.native.record import NONE, Int64s
from anachrony_env.native.threads import spread
from anachrony_env.rules.state import MAX_OPTIONS


class _ThreadsLanes(threading.local):
    """Like a lookahead's leaves, lanes serve one network and one set of component values."""

    def __init__(self) -> None:
        self.get = lru_cache(maxsize=8)(
            lambda network, components, lanes: np.zeros(lanes * LANE_SIZE, np.int8)
        )


_LANES = _ThreadsLanes()


class RolloutSearch(BudgetedSearch[Decision]):
    """Tries its best few moves in redrawn games, in which the network plays on for every seat.

    The moves share the rollouts by sequential halving, and all meet the same luck. It gives a
    value for every legal move. One that it did not try keeps its distance from the network's best.

    Args:
        network: A loaded value network or policy, `greedy` or `heuristic`, an `Evaluator` or a
            `ValueNetwork`.
        simulations: About how many rollouts one move may get. One of two Eras counts as two.
        seed: The seed of the secrets and the luck that it draws.
        candidates: The most moves that it tries.
        turns: A rollout ends after this many of the mover's own turns, or with the Era.
        reward: For a policy or an evaluator, the kind of reward that the values estimate. By
            default they are in VP if it has learned the scores, and otherwise its own kind.
        seconds: The most time for a move, in place of `simulations`. A clear choice takes less.
        threads: For a compiled search, how many share one move's rollouts. No move depends on it.
            By default a search of one game gets every core, except in a measurement or a worker.
    """

    most_simulations = 1_000_000
    move_options = ("simulations", "seconds", "candidates", "turns", "reward")
    reward: str | None = None

    def __init__(
        self,
        network: AnyNetwork,
        simulations: int = SIMULATIONS,
        seed: int | None = 0,
        *,
        candidates: int | None = None,
        turns: int | None = None,
        reward: str | None = None,
        seconds: float | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(network, simulations, seed, seconds)
        if isinstance(network, RolloutSearch):
            candidates = network.candidates if candidates is None else candidates
            turns = network.turns if turns is None else turns
        if candidates is not None:
            candidates = whole_number("candidates", candidates, 2, MAX_OPTIONS)
        self.candidates: int | None = candidates
        self.turns: int | None = None if turns is None else whole_number("turns", turns, 1, 99)
        self.threads = None if threads is None else thread_count(threads)
        if isinstance(self.player, LookaheadAgent):
            if reward is not None:
                raise AnachronyError(f"reward: {self.player.name} always searches in VP")
            self.value_kind = self.player.value_kind
            self.prefers_batches = False
            self.releases_gil = True
            return
        judge = self._network()
        if threads is not None:
            raise AnachronyError(
                f"threads: the search of {self.player.name} is not compiled, so its network's own "
                "library decides how many cores it uses"
            )
        # A policy that has learned the scores has only that one way to judge in VP.
        in_vp = judge.reward_in_vp(is_solo=True)
        is_in_vp = reward is None or self.reward_for(reward) == judge.reward_in_vp(is_solo=False)
        self.reward = self.reward_for(in_vp if is_in_vp else reward)
        self.value_kind = ValueKind.LEAD if self.reward == "margin" else ValueKind.VP
        self._rollouts = PolicyRollouts(self.player, judge, self.reward, candidates, self.turns)

    def prepare(self) -> None:
        super().prepare()
        BRANCHING.load()
        PICKING.load()

    def _games_at_once(self, simulations: int) -> int:
        return min(max(1, 2 * SIDE_BY_SIDE // simulations), ROWS_PER_CALL)

    def _decision(self, batch: BatchEnv, found: Decision) -> Decision:
        return found

    def _search(
        self, batch: BatchEnv, seeds: Int64s, simulations: int, deadline: float
    ) -> Decision:
        decision = Decision.blank(batch)
        if isinstance(self.player, LookaheadAgent):
            self._search_compiled(self.player, batch, seeds, simulations, deadline, decision)
            return decision
        for row, halving in enumerate(self._rollouts.search(batch, seeds, simulations, deadline)):
            best = best_choice(halving.ranked, int(seeds[row]))
            _write(decision, row, halving.ranked.moves[best], halving)
        return decision

    def _search_compiled(
        self,
        player: LookaheadAgent,
        batch: BatchEnv,
        seeds: Int64s,
        simulations: int,
        deadline: float,
        decision: Decision,
    ) -> None:
        budget = player.rollout_budget(simulations, self.turns)
        budget.candidates = self.candidates or budget.candidates
        threads = self.threads or (free_cores() if batch.num_games == 1 else 1)
        for row, seed in enumerate(seeds.tolist()):
            game = batch.game(row)
            network = player.network_for(game.config)
            lanes = _LANES.get(network, game.config.printed, threads)
            progress = SearchProgress()
            shared = player.settings, budget, network.buffer, game.state, game.box, seed, progress
            while (move := LOOKAHEAD.compiled(search)(*shared, lanes)) == NONE:
                check_time(deadline)
                spread(LOOKAHEAD.compiled(play_lanes), threads, threads, *shared, lanes)
            _write(decision, row, move, progress.halving)


def _write(decision: Decision, row: int, move: int, halving: Halving) -> None:
    moves = np.asarray(halving.ranked.moves)[: halving.moves]
    decision.actions[row] = move
    decision.action_values[row, moves] = np.asarray(halving.ranked.values)[: halving.moves]
