"""The agents that play with any `Evaluator`: by its policy, by afterstates, or by tree search."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.base import ROWS_PER_CALL, Agent, Generators, games_to_play, seed_from
from agents.evaluator import (
    Evaluator,
    check_game,
    checked_evaluator,
    evaluated,
    name_of,
    reward_for_search,
)
from agents.search import tree
from agents.search.tree import TREE, SearchSettings
from anachrony_env import AnachronyError, BatchEnv, Game, GameConfig
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.native.record import Floats, Int32s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.state import MAX_OPTIONS
from anachrony_env.runtime.arguments import reward_kind, whole_number
from anachrony_env.runtime.batch_loops import STATE_SIZE
from anachrony_env.runtime.branching import MAX_BREADTH

MAX_SIMULATIONS = 100_000
MAX_TREE_BYTES = 2**30
"""More games than fit this are searched in several groups."""
GAMES_PER_LOOKAHEAD = 256


class EvaluatorAgent(Agent):
    """Plays the legal action to which an evaluator gives the highest logit."""

    def __init__(self, evaluator: Evaluator, seed: int | None = 0) -> None:
        super().__init__(seed)
        self.evaluator = checked_evaluator(evaluator)
        self.name = name_of(evaluator)
        self.observation = checked_observation(evaluator.observation)

    def check(self, config: GameConfig) -> None:
        check_game(self.evaluator, config)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        caveats = getattr(self.evaluator, "caveats", None)
        return tuple(caveats(config)) if caveats else ()

    @property
    def checksum(self) -> str | None:
        return getattr(self.evaluator, "checksum", None)

    def _to_move(self, batch: BatchEnv, only: NDArray[np.bool_] | None) -> Int64s:
        """The rows that want an action."""
        wanted = games_to_play(batch, only) & (batch.seats >= 0)
        for config, rows in batch.by_config():
            if (rows & wanted).any():
                self.check(config)
        return np.flatnonzero(wanted)

    def _alone(self, game: Game) -> BatchEnv:
        self.require_move(game)
        self.check(game.config)
        return BatchEnv.from_games([game], observation=self.evaluator.observation)

    def preferences(self, batch: BatchEnv, rngs: Generators = ()) -> Floats:
        """A number for each action of each game, higher being better, and -inf if it is illegal."""
        out = batch.observe()
        logits, _ = evaluated(self.evaluator, out.observations, out.masks)
        if np.isnan(logits[out.masks != 0]).any():
            raise AnachronyError(f"{self.name} gave a legal action a logit that is not a number")
        return np.where(out.masks != 0, np.maximum(logits, np.finfo(np.float32).min), -np.inf)

    def _pick(self, batch: BatchEnv, rngs: Generators = ()) -> Int64s:
        preferences = self.preferences(batch, rngs)
        is_best = preferences == preferences.max(axis=1, keepdims=True)
        rows, actions = np.nonzero(is_best)
        firsts, ties = np.searchsorted(rows, range(batch.num_games)), is_best.sum(axis=1)
        if rngs:
            for row in np.flatnonzero(ties > 1).tolist():
                firsts[row] += rngs[row].integers(ties[row])
        else:
            firsts += self.rng.integers(ties)
        return np.asarray(actions[firsts], np.int64)

    def choose(self, game: Game) -> int:
        return int(self._pick(self._alone(game))[0])

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        rows, actions = self._to_move(batch, only), np.zeros(batch.num_games, np.int64)
        for first in range(0, len(rows), ROWS_PER_CALL):
            part = rows[first : first + ROWS_PER_CALL]
            actions[part] = self._pick(batch.take(part, self.evaluator.observation))
        return actions

    def act_each(self, batch: BatchEnv, rngs: Generators) -> Int64s:
        """What `act` plays in each game with that game's generator. None may be over."""
        for config in batch.configs:
            self.check(config)
        return self._pick(batch, rngs)

    def action_values(self, game: Game) -> dict[int, float]:
        preferences = self.preferences(self._alone(game))[0]
        return {action: float(preferences[action]) for action in game.legal_actions()}


class AfterstateAgent(EvaluatorAgent):
    """Plays the action that leads to the position with the highest value for its seat.

    It averages over `samples` draws of secrets and luck. A finished game is worth its `reward`.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        seed: int | None = 0,
        *,
        samples: int = 1,
        breadth: int = 64,
        reward: str | None = None,
    ) -> None:
        super().__init__(evaluator, seed)
        self.name = f"{self.name} by afterstates"
        self.samples = whole_number("samples", samples, 1, 10_000)
        self.breadth = whole_number("breadth", breadth, 1, MAX_BREADTH)
        self.reward = reward_for_search(evaluator, reward)

    def preferences(self, batch: BatchEnv, rngs: Generators = ()) -> Floats:
        totals = np.zeros((batch.num_games, batch.action_count), np.float32)
        for first in range(0, batch.num_games, GAMES_PER_LOOKAHEAD):
            rows = np.arange(first, min(first + GAMES_PER_LOOKAHEAD, batch.num_games))
            if rngs:
                parts = [(batch.take([row]), rngs[row]) for row in rows.tolist()]
            else:
                parts = [(batch.take(rows), self.rng)]
            for _ in range(self.samples):
                totals[rows] += self._best_values(parts)
        return totals / np.float32(self.samples)

    def _best_values(self, parts: Sequence[tuple[BatchEnv, np.random.Generator]]) -> Floats:
        """Each part draws its own luck, and one call of the evaluator serves them all."""
        found, first = [], 0
        for batch, rng in parts:
            leaves, parents, actions = batch.afterstates(seed_from(rng), self.breadth)
            out, movers = leaves.observe(), batch.seats[parents]
            values, live = np.empty(len(parents), np.float32), ~out.finished
            if not live.all():
                rewards = leaves.take(~live).rewards(self.reward)
                values[~live] = rewards[np.arange(len(rewards)), movers[~live]]
            distances = (movers - out.seats) % leaves.seat_counts
            shown = out.observations[live], out.masks[live], distances[live]
            found.append((*shown, live, values, first + parents, actions))
            first += batch.num_games
        observations, masks, distances, live, values, parents, actions = map(
            np.concatenate, zip(*found, strict=True)
        )
        if live.any():
            _, estimates = evaluated(self.evaluator, observations, masks)
            values[live] = estimates[np.arange(len(distances)), distances]
        best = np.full((first, masks.shape[1]), -np.inf, np.float32)
        np.maximum.at(best, (parents, actions), values)
        return best


class SearchResult(NamedTuple):
    """One row for each game. A game that was not searched has zeros, and NaN in `action_values`."""

    actions: Int64s
    policy: Floats
    """The improved policy: a probability for each action."""
    values: Floats
    """The mean value of the simulations for each seat, clockwise from the one to move."""
    visits: Int32s
    action_values: Floats
    """The mover's mean value after each action that was tried, and NaN for the others."""


class TreeSearch(EvaluatorAgent):
    """Monte Carlo tree search with Gumbel selection, which asks an evaluator once a simulation.

    It shares the simulations among the `considered` best actions by sequential halving. With a
    `gumbel_scale` of 0 it plays its best move, and with 1 it explores as self-play needs. The
    evaluator's values should estimate `reward`, which is what a finished game is worth. A
    lower `value_scale` trusts those values less, and the evaluator's policy more.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        simulations: int = 32,
        seed: int | None = 0,
        *,
        considered: int = 16,
        gumbel_scale: float = 1.0,
        value_scale: float = 0.1,
        reward: str | None = None,
    ) -> None:
        super().__init__(evaluator, seed)
        self.simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        self.considered = whole_number("considered", considered, 1, MAX_OPTIONS)
        self.gumbel_scale = _checked_scale("gumbel_scale", gumbel_scale)
        self.value_scale = _checked_scale("value_scale", value_scale)
        self.reward = reward_for_search(evaluator, reward)
        self.name = f"{self.name}@{self.simulations}"

    def search(
        self, games: BatchEnv | Sequence[Game], only: NDArray[np.bool_] | None = None
    ) -> SearchResult:
        """Search all the unfinished games at once, or `only` where that mask is set."""
        kind = self.evaluator.observation
        batch = (
            games if isinstance(games, BatchEnv) else BatchEnv.from_games(games, observation=kind)
        )
        return self._search_rows(batch, self._to_move(batch, only))

    def _search_rows(self, batch: BatchEnv, rows: Int64s, rngs: Generators = ()) -> SearchResult:
        whole = _blank_result(batch)
        group = max(1, MAX_TREE_BYTES // tree.tree_size(self.simulations))
        for first in range(0, len(rows), group):
            part = rows[first : first + group]
            seeds = np.array([seed_from(rng) for rng in rngs[first : first + group] or [self.rng]])
            result = self._search(batch.take(part, self.observation), seeds)
            for target, found in zip(whole, result, strict=True):
                target[part] = found  # type: ignore[index]
        return whole

    def _search(self, batch: BatchEnv, seeds: Int64s) -> SearchResult:
        settings, games = self._settings(), batch.num_games
        trees, space = np.empty(games * settings.tree_size, np.int8), np.empty(STATE_SIZE, np.int8)
        schedule = _schedule(self.considered, self.simulations)
        rows, seats = np.empty((2, games), np.int64)
        select, expand_and_back_up = (
            TREE.compiled(tree.select),
            TREE.compiled(tree.expand_and_back_up),
        )
        for simulation in range(self.simulations + 1):
            observations = np.empty((games, batch.observation_size), np.int8)
            masks = np.empty((games, batch.action_count), np.int8)
            count = select(
                *batch.loop_arguments(),
                settings,
                trees,
                schedule,
                seeds,
                simulation,
                space,
                rows,
                observations,
                masks,
                seats,
            )
            if count == 0:
                continue
            logits, values = evaluated(self.evaluator, observations[:count], masks[:count])
            if not expand_and_back_up(settings, trees, rows[:count], logits, values):
                raise AnachronyError(
                    f"{self.name} gave a legal action a logit that is not a number"
                )
        result = _blank_result(batch)
        TREE.compiled(tree.conclude)(
            settings,
            trees,
            result.actions,
            result.policy,
            result.visits,
            result.action_values,
            result.values,
        )
        return result

    def _settings(self) -> SearchSettings:
        settings = SearchSettings()
        settings.reward = reward_kind(self.reward)
        settings.simulations, settings.considered = self.simulations, self.considered
        settings.gumbel_scale, settings.value_scale = self.gumbel_scale, self.value_scale
        settings.tree_size = tree.tree_size(self.simulations)
        return settings

    def _pick(self, batch: BatchEnv, rngs: Generators = ()) -> Int64s:
        return self._search_rows(batch, np.arange(batch.num_games), rngs).actions

    def preferences(self, batch: BatchEnv, rngs: Generators = ()) -> Floats:
        """The improved policy."""
        policy = self._search_rows(batch, self._to_move(batch, None), rngs).policy
        return np.where(batch.observe().masks != 0, policy, -np.inf)


def _blank_result(batch: BatchEnv) -> SearchResult:
    shape = (batch.num_games, batch.action_count)
    return SearchResult(
        actions=np.zeros(batch.num_games, np.int64),
        policy=np.zeros(shape, np.float32),
        values=np.zeros((batch.num_games, MAX_SEATS), np.float32),
        visits=np.zeros(shape, np.int32),
        action_values=np.full(shape, np.nan, np.float32),
    )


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


def _checked_scale(name: str, scale: float) -> float:
    if not isinstance(scale, int | float | np.number) or not 0 <= scale <= 1000:
        raise AnachronyError(f"{name} must be from 0 to 1000, not {scale!r:.60}")
    return float(scale)
