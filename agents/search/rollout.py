"""Monte Carlo search by short rollouts on shared luck, with any network."""

from collections.abc import Sequence
from copy import copy
from itertools import count

import numpy as np

from agents.base import Agent
from agents.decision import Decision, ValueKind, regrets
from agents.scores import IN_VP
from agents.search.afterstate import VALUE_KINDS, AfterstateAgent
from agents.search.base import AnyNetwork, Search
from agents.search.halving import (
    Budget,
    Halving,
    add_rollout,
    make_budget,
    pick_candidates,
    start_round,
    start_world,
)
from agents.search.lookahead.agent import LookaheadAgent
from agents.search.lookahead.move_values import best_choice, next_seed
from agents.search.lookahead.rollouts import SearchProgress, search
from agents.search.lookahead.unit import LOOKAHEAD
from anachrony_env import AnachronyError, BatchEnv
from anachrony_env.arguments import whole_number
from anachrony_env.batch.branching import BRANCHING
from anachrony_env.native.record import NONE, Floats, Int64s
from anachrony_env.rules.state import MAX_OPTIONS
from anachrony_env.rules.vocabulary import Do
from anachrony_env.storage.columns import field_of

MAX_SIMULATIONS = 1_000_000
ROLLOUTS_PER_CALL = 2**14
"""About how many rollouts of a policy are played side by side."""
VP_PER_WIN = 16.0
"""About how many VP a `win` or `rank` reward of 1 is worth in an open game."""
POLICY_BUDGET = make_budget(candidates=4, window=1.0, turns=2, breadth=4, prior=32.0)


class RolloutSearch(Search):
    """Tries its best few moves in redrawn games, in which the network plays on for every seat.

    The moves share the rollouts by sequential halving, and all meet the same luck. It gives a
    value for every legal move. One that it did not try keeps its distance from the best one.

    Args:
        network: A loaded value network or policy, `greedy` or `heuristic`, an `Evaluator` or a
            `ValueNetwork`.
        simulations: About how many rollouts one move gets.
        seed: The seed of the secrets and the luck that it draws.
        candidates: The most moves that it tries.
        turns: A rollout ends after this many of the mover's own turns, or with the Era.
        reward: For a policy or an evaluator, the kind of reward that the values estimate. By
            default they are in VP if it has learned the scores, and otherwise its own kind.
    """

    def __init__(
        self,
        network: AnyNetwork,
        simulations: int = 32,
        seed: int | None = 0,
        *,
        candidates: int | None = None,
        turns: int | None = None,
        reward: str | None = None,
    ) -> None:
        super().__init__(network, seed)
        if isinstance(self.player, LookaheadAgent):
            if reward is not None:
                raise AnachronyError(f"reward: {self.player.name} always searches in VP")
            self.budget = self.player.rollout_budget()
            self.value_kind = self.player.value_kind
            self.prefers_batches = False
            self.releases_gil = True
        else:
            self.budget = copy(POLICY_BUDGET)
            self._rewards = {solo: self._reward_in(solo, reward) for solo in (False, True)}
            kinds = {VALUE_KINDS.get(each, ValueKind.RATING) for each in self._rewards.values()}
            self.value_kind = kinds.pop() if len(kinds) == 1 else ValueKind.VP
        self.simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        self.budget.simulations = self.simulations
        if candidates is not None:
            self.budget.candidates = whole_number("candidates", candidates, 2, MAX_OPTIONS)
        if turns is not None:
            self.budget.turns = whole_number("turns", turns, 1, 99)
        self.rows_per_call = max(1, ROLLOUTS_PER_CALL // self.simulations)
        self.name = f"{self.player.name}@{self.simulations}"

    def _reward_in(self, is_solo: bool, wanted: str | None) -> str:
        network = self.as_network()
        return self.reward_for(wanted or (network.reward_in_vp(is_solo) if network else None))

    def decide_live(self, batch: BatchEnv, seeds: Int64s) -> Decision:
        decision = Decision.blank(batch)
        if isinstance(self.player, LookaheadAgent):
            self._search_compiled(self.player, batch, seeds, decision)
            return decision
        is_solo = batch.player_counts == 1
        for solo, reward in self._rewards.items():
            if len(rows := np.flatnonzero(is_solo == solo)):
                searches = self._search_together(self.rows_of(batch, rows), seeds[rows], reward)
                for row, halving in zip(rows.tolist(), searches, strict=True):
                    best = best_choice(halving.ranked, int(seeds[row]))
                    _write(decision, row, halving.ranked.moves[best], halving)
        return decision

    def prepare(self) -> None:
        super().prepare()
        BRANCHING.load()

    def _search_compiled(
        self, player: LookaheadAgent, batch: BatchEnv, seeds: Int64s, decision: Decision
    ) -> None:
        search_on = LOOKAHEAD.compiled(search)
        net = player.network.buffer
        for row, seed in enumerate(seeds.tolist()):
            game = batch.game(row)
            arguments = player.seat_leaves(game.config), player.settings, self.budget, net
            progress = SearchProgress()
            move = NONE
            while move == NONE:
                move = search_on(*arguments, game.state, game.box, seed, progress)
            _write(decision, row, move, progress.halving)

    def _search_together(self, batch: BatchEnv, seeds: Int64s, reward: str) -> Sequence[Halving]:
        """One round at a time in all the games, so that the network gets large batches."""
        player = self.player if self.player.has_action_values else AfterstateAgent(self.player)
        player = player.with_seed(0)
        budget = copy(self.budget)
        vp = 1 if reward in IN_VP else 1 / VP_PER_WIN
        budget.window *= vp
        player.seed_games(seeds)
        behind = regrets(player.decide(batch).action_values, player.value_kind) * vp
        priors = self.judge(batch, reward)[1][:, :1] - behind
        searches = [_begin(budget, row, seed) for row, seed in zip(priors, seeds, strict=True)]
        going = list(range(batch.num_games))
        while going := [row for row in going if start_round(budget, searches[row])]:
            rollouts = [
                (row, move, next_seed(int(seeds[row]), halving.worlds + 1 + world))
                for row in going
                for halving in [searches[row]]
                for world in range(halving.worlds_left)
                for move in list(halving.ranked.moves)[: halving.ranked.count]
            ]
            rows, moves, world_seeds = np.array(rollouts).T.copy()
            worlds = batch.take(rows).determinize(world_seeds)
            values = iter(self._roll_out(player, worlds, moves, world_seeds, reward).tolist())
            for halving in (searches[row] for row in going):
                while halving.worlds_left:
                    start_world(halving)
                    for place in range(halving.ranked.count):
                        add_rollout(budget, halving, place, next(values))
        return searches

    def _roll_out(
        self, player: Agent, worlds: BatchEnv, moves: Int64s, seeds: Int64s, reward: str
    ) -> Floats:
        """Each ends at one of the mover's own decisions, so that one seat judges them all."""
        movers = worlds.seats
        eras = field_of(worlds.states, "era").copy()
        turns = np.zeros(worlds.num_games, np.int64)
        going = np.ones(worlds.num_games, np.bool_)
        out = worlds.step(moves)
        for made in count():
            is_own = going & (out.seats == movers)
            turns += is_own & (field_of(worlds.states, "task.kind") == Do.TURN)
            is_far = (turns >= self.budget.turns) | (field_of(worlds.states, "era") != eras)
            going &= (out.seats >= 0) & ~(is_own & is_far)
            if not going.any():
                break
            player.seed_games(seeds[going] ^ made)
            out = worlds.step(player.act_batch(worlds, going), out, only=going)
        return self.values_for(movers, worlds, reward)


def _begin(budget: Budget, priors: Floats, seed: int) -> Halving:
    """The moves are shuffled, so that equal priors favour none of them."""
    moves = np.random.default_rng(seed).permutation(np.flatnonzero(~np.isnan(priors)))
    halving = Halving()
    for place, move in enumerate(moves.tolist()):
        halving.ranked.moves[place] = move
        halving.ranked.values[place] = priors[move]
    halving.ranked.count = len(moves)
    pick_candidates(budget, halving)
    return halving


def _write(decision: Decision, row: int, move: int, halving: Halving) -> None:
    moves = np.asarray(halving.ranked.moves)[: halving.moves]
    decision.actions[row] = move
    decision.action_values[row, moves] = np.asarray(halving.ranked.values)[: halving.moves]
