"""A batch's rows, and the running of compiled loops over them."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anachrony_env.arguments import MAX_THREADS, checked_mask, whole_number
from anachrony_env.backend import ENGINE, batch_loops
from anachrony_env.backend.batch_loops import (
    CACHE_SIZE,
    STATE_SIZE,
    BatchOptions,
    LoopArguments,
    cache_size,
)
from anachrony_env.batch import branching
from anachrony_env.batch.branching import BRANCHING, compiled
from anachrony_env.batch.draws import Draws, seed_from
from anachrony_env.batch.memory import require_memory
from anachrony_env.batch.starts import Starts
from anachrony_env.batch.step import INT8, Step, blank_step, cleared, step_bytes
from anachrony_env.config import GameConfig
from anachrony_env.encoding.actions import move_id
from anachrony_env.encoding.observation import OBSERVATIONS
from anachrony_env.errors import IllegalActionError
from anachrony_env.game import Game
from anachrony_env.native.fork_safe import ForkSafe
from anachrony_env.native.record import NONE, Floats, Int8s, Int32s, Int64s
from anachrony_env.native.threads import spread
from anachrony_env.native.unit import Unit
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.state import State

MIN_GAMES_PER_THREAD = 160
"""Below this, waking a thread costs more than it saves."""
LEAST_PIECE = 4
"""How many games a thread takes at a time, at least."""
ROW_BYTES = STATE_SIZE + 64
"""A game with its counters."""
_NO_STATES, _NO_ORIGINS = np.empty((0, STATE_SIZE), np.int8), np.empty(0, np.int32)


@lru_cache(maxsize=16)
def _all_of(games: int) -> Int8s:
    """Batches of one size share it, so nothing may write to it."""
    return np.ones(games, np.int8)


@lru_cache(maxsize=16)
def _movers(games: int) -> Int64s:
    """The observers that stand for each game's seat to move. Nothing may write to it."""
    return np.full(games, NONE, np.int64)


def bytes_to_play(options: BatchOptions) -> int:
    """What a game takes in a batch that steps, with one `Step`."""
    extras = options.keeps_finished * STATE_SIZE + options.features * cache_size(options)
    return ROW_BYTES + extras + step_bytes(options.observation_size, options.action_count)


class BatchCore:
    """The side of a `BatchEnv` that our own envs, agents and learners use. It is not public."""

    def _adopt(
        self, options: BatchOptions, starts: Starts, threads: int, states: Int8s, origins: Int32s
    ) -> None:
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        self.num_games = games = len(states)
        self.observation = OBSERVATIONS[options.features + options.components]
        self.observation_size, self.action_count = options.observation_size, options.action_count
        # Each row has the start that its game came from, and the one that its next will.
        self.states, self._origins, self._homes = states, origins, origins.copy()
        self._options, self._starts, self._guard = options, starts, ForkSafe()
        self._finished, self._finished_origins = _NO_STATES, _NO_ORIGINS
        if options.keeps_finished:
            self._finished, self._finished_origins = states.copy(), origins.copy()
        self._episodes = np.zeros(games, np.int64)
        self._paid = np.zeros((games, MAX_SEATS), np.int32)
        self._everyone = _all_of(games)
        self._draws = Draws()
        self._is_given = False  # by `from_games`, so that its starts are its first games
        self._shapes = (  # of a Step's arrays
            (games, self.observation_size),
            (games, self.action_count),
            (games,),
            (games, options.players),
            (games,),
            (games, options.seats),
            (games, options.seats),
        )
        # The rows that have changed since the Step with this stamp was filled.
        self._outdated = self._everyone.copy()
        self._stamp = object()

    @cached_property
    def _caches(self) -> Int8s:
        """What each game's features reuse. Batches that never step, as in a search, need none."""
        if not self._options.features:
            return np.empty(0, np.int8)
        size = cache_size(self._options)
        require_memory(self.num_games, size, "games' features")
        return np.zeros((self.num_games - 1) * size + CACHE_SIZE, np.int8)

    def _forget_finished(self) -> None:
        kept = len(self._finished)
        self._finished[:], self._finished_origins[:] = self.states[:kept], self._origins[:kept]

    def _options_for(self, seed: int) -> BatchOptions:
        """Those of a batch that is made from this one, in which a finished game waits."""
        options = BatchOptions.from_buffer_copy(self._options)
        options.auto_reset = options.keeps_finished = options.in_turn = False
        options.pool_size = 0
        options.seed = seed
        return options

    def _starts_in_use(self) -> NDArray[np.integer]:
        later = np.concatenate([self._homes, np.arange(self._options.pool_size)])
        return np.concatenate([self._origins, self._starts.drawn_from(later)])

    @property
    def examples(self) -> tuple[GameConfig, ...]:
        """As `configs`, but one box stands for all those of its varied set."""
        if len(self._starts.distinct) == 1:
            return self._starts.distinct
        return self._starts.examples_of(self._starts_in_use()) or self._starts.distinct

    def by_example(self) -> Iterator[tuple[GameConfig, NDArray[np.bool_]]]:
        """As `by_config`, for the `examples`."""
        return self._by_kind(self._starts.example_of[self._origins])

    def _by_kind(self, origins: Int32s) -> Iterator[tuple[GameConfig, NDArray[np.bool_]]]:
        if len(self._starts.distinct) == 1:
            yield self._starts.distinct[0], np.ones(self.num_games, np.bool_)
            return
        kinds = self._starts.kinds[origins]
        for kind in np.unique(kinds):
            yield self._starts.distinct[kind], kinds == kind

    def loop_arguments(self) -> LoopArguments:
        """What every compiled loop over the games starts with."""
        starts = self._starts
        return self._options, starts.records, starts.boxes, self._origins, self.states

    def kept_rows(self) -> tuple[Int32s, Int8s]:
        """The starts and states of `last_games()`, without a copy."""
        return self._finished_origins, self._finished

    def _run(self, loop: Callable[..., None], *arguments: Any, unit: Unit = ENGINE) -> None:
        with self._guard.lock:
            self._spread(compiled(unit, loop), self.loop_arguments() + arguments)

    def _spread(self, loop: Callable[..., Any], arguments: tuple[Any, ...]) -> int:
        games = self.num_games
        if self.threads == 1 or games < 2 * MIN_GAMES_PER_THREAD:
            return loop(*arguments, 0, games) or 0
        threads = min(self.threads, games // MIN_GAMES_PER_THREAD)
        return spread(loop, games, threads, *arguments, least_piece=LEAST_PIECE)

    def network_inputs(self) -> tuple[Int8s, Int8s]:
        """The observations and masks of `observe()`, at half its cost in a small batch."""
        observations = np.empty(self._shapes[0], INT8)
        masks = np.empty(self._shapes[1], INT8)
        seats = np.empty(self.num_games, np.int64)
        self._run(batch_loops.show_games, _movers(self.num_games), observations, masks, seats)
        return observations, masks

    def _chosen(self, only: ArrayLike | None) -> Int8s:
        return self._everyone if only is None else checked_mask(only, self.num_games).view(np.int8)

    def reseed(self, seed: int) -> None:
        """Deal later games as a new batch with this seed would."""
        self._options.seed = seed
        self._episodes.fill(0)
        self._draws = Draws(salt=self._draws.salt)

    def _mark_shown(self, out: Step) -> None:
        self._stamp = object()
        object.__setattr__(out, "_stamp", self._stamp)
        self._outdated.fill(0)

    def play(self, actions: ArrayLike, out: Step | None, only: ArrayLike | None) -> Step:
        """A step that uses up no draw, for the vector envs."""
        chosen = self._everyone if only is None else self._chosen(only)
        with self._guard.lock:
            checked = self._checked(actions, chosen)
            outdated = self._everyone
            if out is None:
                out = blank_step(self._shapes)
            else:
                out = cleared(out, self._shapes)
                if getattr(out, "_stamp", None) is self._stamp:
                    outdated = self._outdated
            arguments = self.loop_arguments() + (  # noqa: RUF005  # unpacking is slower
                self._homes, self._episodes, self._paid, self._finished, self._finished_origins,
                self._caches, checked, chosen, outdated, out.observations, out.masks, out.seats,
                out.rewards, out.dones.view(INT8), out.scores, out.paths,
            )  # fmt: skip
            self._spread(compiled(ENGINE, batch_loops.step_games), arguments)
            self._mark_shown(out)
        return out

    def play_at_random_until(
        self, seats: Int64s, only: NDArray[np.bool_], moves: Int64s, earned: Floats, out: Step
    ) -> None:
        """In a batch that dealt its games, play on until a given seat is to move, or the end.

        Args:
            seats: The seat of each game.
            only: The games to play.
            moves: Each game's moves since `count_draws`, which it adds to. Move `n` is what the
                `n`th call of `random_actions` would give.
            earned: What that seat earns is added to it.
            out: It must show the games as they stand, and is kept so.
        """
        self._run(
            batch_loops.play_at_random,
            self._paid, self._caches, only.view(INT8), seats, self._draws.random_calls, moves,
            earned, out.observations, out.masks, out.seats, out.rewards,
        )  # fmt: skip

    def live_game(self, row: int) -> Game:
        """A game that shares the row's bytes. `catch_up` must follow the moves made in it."""
        config = self._starts.configs[self._origins.item(row)]
        game = self._live_games.get(row)
        if game is None or game.config is not config:
            state = State.from_buffer(self.states[row])
            game = self._live_games[row] = Game.from_state(config, state, "numba")
        return game

    @cached_property
    def _live_games(self) -> dict[int, Game]:
        return {}

    def catch_up(self, moved: NDArray[np.bool_], out: Step) -> None:
        """Fill `out`, which showed these games before they moved, as for one step.

        Its `scores` and `paths` are left as they are.
        """
        self._run(
            batch_loops.catch_up_games,
            self._paid, self._caches, moved.view(INT8),
            out.observations, out.masks, out.seats, out.rewards, out.dones.view(INT8),
        )  # fmt: skip

    def count_draws(self, calls: int) -> None:
        self._draws.random_calls += calls

    def _checked(self, actions: ArrayLike, chosen: Int8s) -> Int64s:
        try:
            given = np.asarray(actions)
        except ValueError:
            raise IllegalActionError("actions must be integers, not nested lists") from None
        if given.shape != (self.num_games,):
            raise IllegalActionError(
                f"expected one action for each of {self.num_games} games, not shape {given.shape}"
            )
        if given.dtype.kind in "iu":
            checked = np.ascontiguousarray(given, np.int64)
        else:
            given = np.asarray(actions, dtype=object)
            checked = np.array([move_id(action) for action in given], np.int64)
        count = compiled(ENGINE, batch_loops.count_illegal)
        arguments = self.states, checked, chosen
        if self._spread(count, arguments):
            row = next(row for row in range(self.num_games) if count(*arguments, row, row + 1))
            refusal = self._game(row).refusal(given[row : row + 1].tolist()[0])
            raise IllegalActionError(f"game {row}: {refusal}")
        return checked

    def _game(self, row: int) -> Game:
        config = self._starts.configs[self._origins[row]]
        return Game.from_state(config, State.from_buffer_copy(self.states[row]), "numba")

    def determinize_into(self, copies: "BatchCore", only: NDArray[np.bool_], seed: int) -> None:
        """Redraw some rows into a batch that was made from the same list."""
        chosen = only.view(INT8)
        seeds = branching.redraw_seeds(seed, self.num_games)
        self._run(branching.determinize_games, chosen, seeds, copies.states, unit=BRANCHING)
        np.copyto(copies._origins, self._origins, where=only)
        copies._outdated |= chosen
        copies.reseed(seed_from(seed))
