"""`RolloutSearch` with a policy or a user's network, whose rollouts advance side by side.

A critic's errors are as large as the gaps between good moves, and within an Era it mostly repeats
what the policy knows. So rollouts reach into a later Era, each seat's value is the mean of many
judgements, and the evidence counts only as far as the worlds agree.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent, Network
from agents.decision import VP_FOR_WINNING, VP_PER_LOGIT, Decision, ValueKind, regrets
from agents.policy import EvaluatorAgent
from agents.scores import present_scores
from agents.search.afterstate import AfterstateAgent
from agents.search.base import vp_per_unit
from agents.search.budgeted import check_time
from agents.search.lookahead.afterstates import reopen_warps
from agents.search.lookahead.move_values import next_seed
from agents.search.sequential_halving import (
    Halving,
    candidates_for,
    make_budget,
    pick_candidates,
    start_round,
)
from anachrony_env import BatchEnv
from anachrony_env.backend.batch_loops import game_at
from anachrony_env.native.record import Floats, Int64s
from anachrony_env.rules.names import ERAS, MAX_SEATS
from anachrony_env.rules.vocabulary import Do
from anachrony_env.storage.columns import field_of

Mask: TypeAlias = NDArray[np.bool_]

SIDE_BY_SIDE = 2**13
"""About how many rollouts advance together."""
MOST_CANDIDATES = 16
WINDOW = 8 * VP_PER_LOGIT
"""A move that the network puts further behind is not tried."""

# Variances in VP², fitted to longer rollouts of `champion-policy` and of the imitation example.
PRIOR_VARIANCE = 1.0
"""That of a move's true value, about what its logit says."""
USUAL_VARIANCE = 4.0
"""That of one rollout beside the others of its world, until the worlds show it."""
CRITIC_VARIANCE = 1.0
"""At least, that of the error which more worlds do not remove, where the game has not ended."""
SHARE_OF_JUMPS = 1 / 8
"""That error is also at least this share of the mean squared jump in a seat's value."""
SAME_ERA_FACTOR = 4.0
"""It is so many times larger where the Era has not ended either."""


def eras_for(simulations: int) -> int:
    """Longer rollouts help more than more rollouts. One of two Eras counts as two simulations."""
    return max(1, int(math.log2(simulations) - 1) // 2)


class Outcomes(NamedTuple):
    """For each rollout."""

    leads: Floats
    bonuses: Floats
    """What the result of the game adds in its last Era."""
    variances: Floats
    """Those of the critic's errors."""


class PolicyRollouts:
    """Searches with one network, whose values estimate `reward`."""

    def __init__(
        self,
        player: Agent,
        network: Network,
        reward: str,
        candidates: int | None,
        turns: int | None,
    ) -> None:
        self._player = player if player.has_action_values else AfterstateAgent(player)
        self._network = network
        self._reward = reward
        self._candidates = candidates
        self._turns = turns

    def search(
        self, batch: BatchEnv, seeds: Int64s, simulations: int, deadline: float
    ) -> Sequence[Halving]:
        eras = 1 if self._turns else eras_for(simulations)
        eras_left = ERAS + 1 - field_of(batch.states, "era")
        decision, _, kind = self._ask(batch, seeds)
        values = self._network.judge(batch, self._reward)[1]
        leads = values[:, :1] if self._reward == "margin" else 0
        priors = leads - regrets(decision.action_values, kind)
        contests = [
            Contest(priors[row], seed, simulations // min(eras, int(left)), self._candidates)
            for row, (seed, left) in enumerate(zip(seeds.tolist(), eras_left, strict=True))
        ]
        going = list(range(batch.num_games))
        while going := [row for row in going if contests[row].goes_on()]:
            planned = [(row, *world) for row in going for world in contests[row].next_worlds()]
            rows, world_seeds, moves = zip(*planned, strict=True)
            worlds = np.repeat(np.arange(len(planned)), [len(each) for each in moves])
            parents = np.array(rows)[worlds]
            games = batch.take(parents).determinize(np.array(world_seeds)[worlds])
            for row in np.flatnonzero(field_of(games.states, "task.kind") == Do.WARP).tolist():
                reopen_warps(game_at(games.states, row))
            rollouts = Rollouts(games, worlds, values[parents], eras, self._turns)
            self._play(rollouts, np.concatenate(moves), seeds[parents], deadline)
            outcomes = np.stack(rollouts.outcomes(self._reward), axis=1)
            parts = np.split(outcomes, np.searchsorted(parents, going[1:]))
            for row, part in zip(going, parts, strict=True):
                contests[row].add(part)
        return [contest.halving for contest in contests]

    def _play(self, rollouts: "Rollouts", actions: Int64s, seeds: Int64s, deadline: float) -> None:
        games = rollouts.games
        out = games.step(actions)
        values = np.zeros(games.num_games, np.float32)
        while (live := rollouts.unfinished()).any():
            check_time(deadline)
            # Until luck parts them, rollouts go the same way, so each position is judged once.
            rows = np.flatnonzero(live)
            keys = (games.keys() ^ seeds)[rows]
            keys, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
            decision, own_values, _ = self._ask(games.take(rows[firsts]), keys)
            actions[rows] = decision.actions[places]
            values[rows] = own_values[places]
            if (moving := rollouts.note(live, values)).any():
                out = games.step(actions, out, only=moving)

    def _ask(self, batch: BatchEnv, seeds: Int64s) -> tuple[Decision, Floats, ValueKind]:
        """The network's own moves, each game's value for its mover, and the kind of the former."""
        if isinstance(self._network, EvaluatorAgent):
            return *self._network.decide_and_judge(batch, seeds, self._reward), ValueKind.RATING
        player = self._player.with_seed(0)
        player.seed_games(seeds)
        values = self._network.judge(batch, self._reward)[1]
        return player.decide(batch), values[:, 0], player.value_kind


class Rollouts:
    """Games that play on after a candidate move, and what each seat has made of its own chances.

    Args:
        games: Before that move.
        worlds: The games with one number here share their luck, and are compared.
        values: Shape `(games, 4)`: the network's, clockwise from the mover.
        eras: Each ends at the mover's first turn so many Eras on.
        turns: Or else after so many of its turns.
    """

    def __init__(
        self, games: BatchEnv, worlds: Int64s, values: Floats, eras: int, turns: int | None
    ) -> None:
        self.games = games
        self._worlds = worlds
        self._values = values
        self._latest = values.copy()
        self._jumps = np.zeros(games.num_games)
        self._squared_jumps = np.zeros(games.num_games)
        self._eras = eras
        self._movers = games.seats
        self._first_eras = field_of(games.states, "era").copy()
        self._judgements = np.zeros((games.num_games, MAX_SEATS), np.int32)
        self._turns_left = np.full(games.num_games, turns or math.inf)
        self._is_far = np.zeros(games.num_games, np.bool_)

    def _in_world_of(self, chosen: Mask) -> Mask:
        return np.bincount(self._worlds, chosen)[self._worlds] > 0

    def _eras_on(self) -> Int64s:
        return np.asarray(field_of(self.games.states, "era") - self._first_eras)

    def unfinished(self) -> Mask:
        """A result is never compared with an estimate: once one game ends, its world plays out."""
        is_over = self.games.seats < 0
        return ~is_over & (~self._is_far | self._in_world_of(is_over))

    def note(self, live: Mask, values: Floats) -> Mask:
        """Take in the live games' values for their movers. Return which games make their move."""
        games = self.games
        eras_on = self._eras_on()
        distances = (games.seats - self._movers) % games.seat_counts
        place = np.flatnonzero(live), distances[live]
        self._jumps += live
        self._squared_jumps[live] += np.square(values[live] - self._latest[place])
        self._latest[place] = values[live]
        # A value is the latest one of the first Era, and then the mean of those of later Eras.
        self._judgements[place] += eras_on[live] > 0
        counts = np.maximum(self._judgements[place], 1)
        self._values[place] += (values[live] - self._values[place]) / counts
        is_own = live & (distances == 0)
        is_turn = is_own & (field_of(games.states, "task.kind") == Do.TURN)
        self._turns_left -= is_turn
        self._is_far |= is_turn & ((self._turns_left <= 0) | (eras_on >= self._eras))
        self._is_far |= is_own & (eras_on > self._eras)
        return live & self.unfinished()

    def outcomes(self, reward: str) -> Outcomes:
        games = self.games
        own = np.arange(games.num_games), self._movers
        is_over = games.seats < 0
        is_later = self._eras_on() > 0
        is_last_era = self._in_world_of(is_over & ~is_later)
        roughness = self._squared_jumps / np.maximum(self._jumps, 1) * vp_per_unit(reward) ** 2
        variances = np.maximum(SHARE_OF_JUMPS * roughness, CRITIC_VARIANCE)
        return Outcomes(
            leads=np.where(is_over, games.rewards("margin")[own], self._leads(reward)),
            bonuses=games.rewards("win")[own] * is_last_era * np.float32(VP_FOR_WINNING),
            variances=variances * np.where(is_later, 1, SAME_ERA_FACTOR) * ~is_over,
        )

    def _leads(self, reward: str) -> Floats:
        """Each seat has judged itself. A solo opponent has not, so its present score counts."""
        values = self._values * vp_per_unit(reward)
        seats = self.games.seat_counts
        is_solo = self.games.player_counts == 1
        ahead = values[:, 0] - (values * (np.arange(MAX_SEATS) < seats[:, None])).sum(1) / seats
        if reward != "score_delta":
            return np.where(is_solo, values[:, 0], ahead)
        ahead_in_solo = values[:, 0] - present_scores(self.games)[:, 1]
        return np.where(is_solo, ahead_in_solo, ahead * seats / (seats - 1))


class Contest:
    """The candidates of one game. Their values are a normal posterior, from paired differences."""

    def __init__(self, priors: Floats, seed: int, rollouts: int, candidates: int | None) -> None:
        self._priors = priors
        self._seed = seed
        candidates = candidates or candidates_for(rollouts, MOST_CANDIDATES)
        self._budget = make_budget(rollouts, candidates=candidates, window=WINDOW)
        self._outcomes: dict[int, Floats] = {}
        self.halving = halving = Halving()
        # The moves are shuffled, so that equal priors favour none of them.
        moves = np.random.default_rng(seed).permutation(np.flatnonzero(~np.isnan(priors)))
        np.asarray(halving.ranked.moves)[: len(moves)] = moves
        np.asarray(halving.ranked.values)[: len(moves)] = priors[moves]
        halving.ranked.count = len(moves)
        if rollouts == 1:  # nothing can be compared
            self._budget.candidates = 1
        pick_candidates(self._budget, halving)

    def _candidates(self) -> list[int]:
        return list(self.halving.ranked.moves)[: self.halving.ranked.count]

    def goes_on(self) -> bool:
        return self.halving.worlds_left > 0 or start_round(self._budget, self.halving)

    def next_worlds(self) -> list[tuple[int, list[int]]]:
        """The seed of each, and the moves to try in it."""
        halving = self.halving
        moves = self._candidates()
        worlds = range(min(halving.worlds_left, SIDE_BY_SIDE // len(moves)))
        first = halving.worlds + 1
        halving.worlds += len(worlds)
        halving.worlds_left -= len(worlds)
        return [(next_seed(self._seed, first + world), moves) for world in worlds]

    def add(self, outcomes: Floats) -> None:
        """Take in the `Outcomes` of those rollouts, one to a row."""
        moves = self._candidates()
        by_move = outcomes.reshape(-1, len(moves), outcomes.shape[1]).swapaxes(0, 1)
        for move, new in zip(moves, by_move, strict=True):
            self._outcomes[move] = np.concatenate([self._outcomes.get(move, new[:0]), new])
        table = np.stack([self._outcomes[move] for move in moves])
        values = posterior(self._priors[moves], Outcomes(*np.moveaxis(table, 2, 0)))
        np.asarray(self.halving.ranked.values)[: len(moves)] = values


def posterior(priors: Floats, outcomes: Outcomes) -> Floats:
    """Each move's expected lead, from outcomes in the shape `(moves, worlds)`."""
    moves, worlds = outcomes.leads.shape
    paired = outcomes.leads - outcomes.leads.mean(axis=0)
    squares = np.square(paired - paired.mean(axis=1, keepdims=True)).sum()
    variance = (squares + USUAL_VARIANCE) / ((moves - 1) * (worlds - 1) + 1)
    weight = PRIOR_VARIANCE / (PRIOR_VARIANCE + outcomes.variances.mean() + variance / worlds)
    values = (1 - weight) * priors + weight * (paired + outcomes.bonuses).mean(axis=1)
    return np.asarray(values - values.max() + outcomes.leads[values.argmax()].mean())
