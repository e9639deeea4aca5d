"""`BatchEnv`, the calls that users make on many games at once."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anachrony_env.arguments import Seeds, checked_seed, reward_kind, row_indices, whole_number
from anachrony_env.backend import ENGINE, batch_loops
from anachrony_env.backend.batch_loops import START_SIZE, STATE_SIZE, BatchOptions
from anachrony_env.batch import branching, snapshots
from anachrony_env.batch.arguments import (
    batch_options,
    listed,
    observation_size,
    set_observation,
    starts_of,
)
from anachrony_env.batch.branching import BRANCHING, MAX_AFTERSTATES, MAX_BREADTH, compiled
from anachrony_env.batch.core import ROW_BYTES, BatchCore, bytes_to_play
from anachrony_env.batch.draws import seed_from
from anachrony_env.batch.memory import require_memory
from anachrony_env.batch.starts import Starts, rows_of, without_paths
from anachrony_env.batch.step import Step, blank_step
from anachrony_env.components.sets import boxes_in, one_or_set
from anachrony_env.config import GameConfig
from anachrony_env.encoding.observation import layout
from anachrony_env.errors import AnachronyError
from anachrony_env.game import Game
from anachrony_env.native.record import NONE, Floats, Int8s, Int32s, Int64s
from anachrony_env.native.threads import stop_threads
from anachrony_env.rules.names import MAX_SEATS, NOBODY, Score
from anachrony_env.rules.rewards import Reward
from anachrony_env.storage.columns import Columns, field_of, from_columns, to_columns

MAX_GAMES = 10_000_000
_ANY_COUNT = 2**40
_SEATS = np.array([*range(MAX_SEATS), NOBODY], np.int64)
"""By the seat of a game's task, which is -1 once it is over."""
_ALL_OVER = (
    "every game of this batch was over before this step. `dones` marks only the step that ends a "
    "game; to play them all out, loop until `out.finished.all()`"
)


class Branches(NamedTuple):
    """Positions that follow from a batch's games. Those of one game are in neighbouring rows.

    Attributes:
        batch: The positions.
        parents: Shape `(positions,)`. The row of the game that each comes from.
        actions: Shape `(positions,)`. The first action on the way there.
    """

    batch: "BatchEnv"
    parents: Int64s
    actions: Int64s


class BatchEnv(BatchCore):
    """Many games, stepped at once in compiled code.

    Arrays by seat are as wide as the largest game needs, and count a solo opponent as a seat.

    Args:
        config: One configuration, or a list that the rows take in turn. If the list is longer
            than the batch, their later games go on through it. From the boxes of `varied`, each
            new game draws one.
        num_games: The number of rows.
        seed: It decides every game's luck. None takes a fresh one.
        threads: How many share the work. Results do not depend on it.
        reward: `"win"`, `"rank"` or `"margin"` at the end, or `"score_delta"` at every step.
        position: A game or a list of them. Each new game starts from one of those, with new luck.
        auto_reset: Whether a game restarts as it ends. Otherwise it waits for `restart`, and its
            action is ignored.
        observation: `"raw"`, `"features"` or `"features+components"`.
        keep_finished: Whether `last_games` can give the last game that ended in each row.
    """

    def __init__(
        self,
        config: GameConfig | Sequence[GameConfig] | None = None,
        num_games: int = 1024,
        seed: int | None = 0,
        threads: int = 1,
        reward: str = "win",
        position: Game | Sequence[Game] | None = None,
        auto_reset: bool = True,
        observation: str = "raw",
        keep_finished: bool = False,
    ) -> None:
        games = whole_number("num_games", num_games, 1, MAX_GAMES)
        starts = starts_of(config, position)
        options = batch_options(starts, seed, reward, auto_reset, observation, keep_finished)
        require_memory(games, bytes_to_play(options))
        options.in_turn = position is None and starts.given > games
        if options.in_turn or position is not None:
            options.pool_size = starts.given
        origins = np.arange(games, dtype=np.int32) % starts.given
        self._adopt(options, starts, threads, np.empty((games, STATE_SIZE), np.int8), origins)
        self.restart()
        self._forget_finished()

    @classmethod
    def from_games(
        cls,
        games: Iterable[Game],
        *,
        seed: int | None = 0,
        threads: int = 1,
        reward: str = "win",
        auto_reset: bool = False,
        observation: str = "raw",
    ) -> Self:
        """A batch of copies of these games, secrets included. The keywords are the constructor's.

        `reset()` goes back to them. A row's later games start from its own, with luck from `seed`.
        """
        given = listed("games", games, Game)
        for row, game in enumerate(given):
            if game.is_chance:
                raise AnachronyError(f"game {row} waits for a chance outcome; play that first")
        require_memory(len(given), ROW_BYTES + START_SIZE)
        states = rows_of(game.state for game in given)
        starts = Starts([game.config for game in given], states)
        options = batch_options(starts, seed, reward, auto_reset, observation, keep_finished=False)
        batch = cls._of_states(
            options, starts, threads, states, np.arange(len(given), dtype=np.int32)
        )
        batch._is_given = True
        return batch

    @classmethod
    def _of_states(
        cls, options: BatchOptions, starts: Starts, threads: int, states: Int8s, origins: Int32s
    ) -> Self:
        batch = cls.__new__(cls)
        batch._adopt(options, starts, threads, states, origins)
        batch._draws.salt = NONE
        batch._count_as_paid()
        return batch

    def _sibling(
        self, states: Int8s, origins: Int32s, observation: str | None = None, rows: bytes = b""
    ) -> "BatchEnv":
        """A batch of these games with a seed of its own, which follows from this one's."""
        options = self._options_for(self._draws.next_seed(self._options.seed, rows))
        if observation not in (None, self.observation):
            set_observation(options, self._starts.examples_of(origins) or self.configs, observation)
        return BatchEnv._of_states(options, self._starts, self.threads, states, origins)

    def _redrawn(self, states: Int8s, origins: Int32s, seeds: Int64s) -> "BatchEnv":
        """A batch of redrawn games. This one's seed or start positions would give the true ones."""
        starts, options = self._starts, self._options_for(seed_from(seeds.tobytes()))
        kinds = starts.kinds[origins]
        return BatchEnv._of_states(options, starts.openings, self.threads, states, kinds)

    def _count_as_paid(self) -> None:
        if self._options.reward == Reward.SCORE_DELTA:
            self._paid[:, : self._options.seats] = self.scores()

    @property
    def reward(self) -> str:
        """The kind of reward that its steps pay."""
        return Reward(self._options.reward).name.lower()

    @property
    def configs(self) -> tuple[GameConfig, ...]:
        """The configurations that its games have, or that later ones can have."""
        if len(self._starts.distinct) == 1:
            return self._starts.distinct
        return self._starts.used_by(self._starts_in_use()) or self._starts.distinct

    @property
    def config(self) -> GameConfig:
        """The configuration of all its games. Paths and boxes that differ are left open."""
        first, *others = every = self.configs
        if not others:
            return first
        games = {own.with_values(None) for own in self.examples}
        games = set(map(without_paths, games)) if len(games) > 1 else games
        if len(games) > 1:
            raise AnachronyError("this batch mixes configurations; see `configs` and `by_config`")
        boxes = dict.fromkeys(box for own in every for box in boxes_in(own.components))
        return games.pop().with_values(one_or_set(boxes))

    def by_config(self) -> Iterator[tuple[GameConfig, NDArray[np.bool_]]]:
        """Each configuration that a game now has, with a mask of shape `(games,)` for those."""
        return self._by_kind(self._origins)

    @property
    def seats(self) -> Int64s:
        """The seat to move in each game, or `NOBODY` where it is over. Shape `(games,)`."""
        return _SEATS.take(field_of(self.states, "task.seat"))

    @property
    def seat_counts(self) -> Int64s:
        """How many seats each game has, with a solo opponent's. Shape `(games,)`."""
        return field_of(self.states, "seat_count").astype(np.int64)

    @property
    def player_counts(self) -> Int64s:
        """How many players each game has, without a solo opponent. Shape `(games,)`."""
        return self._starts.player_counts[self._origins]

    def restart(self, only: ArrayLike | None = None) -> None:
        """Start the next game everywhere, or where `only`, of shape `(games,)`, is True."""
        chosen = self._chosen(only)
        with self._guard.lock:
            self._outdated |= chosen
            self._run(batch_loops.restart_games, self._homes, self._episodes, self._paid, chosen)

    def reset(self, seed: int | None = None) -> Step:
        """Start over from the batch's seed, or from a new one."""
        with self._guard.lock:
            self.reseed(self._options.seed if seed is None else checked_seed(seed))
            if self._is_given and seed is None:
                self.states[:] = self._starts.states[: self.num_games]
                self._origins[:] = self._homes
                self._count_as_paid()
            else:
                self.restart()
            self._forget_finished()
            return self.observe()

    def observe(self, seat: ArrayLike | None = None) -> Step:
        """The games as the seat to move sees them, or `seat`: one number, or shape `(games,)`."""
        out = blank_step(self._shapes)
        with self._guard.lock:
            observers = np.empty(self.num_games, np.int64)
            observers[:] = self._observers(seat)
            self._run(batch_loops.show_games, observers, out.observations, out.masks, out.seats)
            if seat is None:
                self._mark_shown(out)
        return out

    def _observers(self, seat: ArrayLike | None) -> ArrayLike:
        if seat is None:
            return NONE
        observers, players = np.asarray(seat), self.player_counts
        if not (
            observers.dtype.kind in "iu"
            and observers.shape in ((), (self.num_games,))
            and ((observers >= 0) & (observers < players)).all()
        ):
            most = players.min(initial=MAX_SEATS) - 1
            raise AnachronyError(f"seat must be from 0 to {most}, not {seat!r}")
        return observers

    def step(
        self, actions: ArrayLike, out: Step | None = None, only: ArrayLike | None = None
    ) -> Step:
        """Play one action in each game.

        Args:
            actions: Shape `(games,)`, by id or by name. If one is illegal, no game changes.
            out: An earlier `Step`, whose arrays are filled again. Otherwise they are fresh.
            only: Bools of shape `(games,)`. The other games stay as they are.
        """
        out = self.play(actions, out, only)
        self._draws.count_step()
        if not self._options.auto_reset and _waited_for_nothing(out):
            warnings.warn(_ALL_OVER, stacklevel=2)
        return out

    def random_actions(self) -> Int64s:
        """A uniformly random legal action for each game, from its seed. Shape `(games,)`."""
        actions = np.empty(self.num_games, np.int64)
        draw = compiled(ENGINE, batch_loops.random_actions)
        with self._guard.lock:
            draws = self._draws
            if draws.salt == NONE:
                draws.salt = seed_from(self.keys().tobytes())
            seed = self._options.seed ^ draws.salt
            self._spread(draw, (self.states, seed, draws.next_call(), actions))
        return actions

    def game(self, index: int) -> Game:
        """A copy of the game in the row `index`."""
        with self._guard.lock:
            return self._game(whole_number("game index", index, 0, self.num_games - 1))

    def score_sheets(self) -> Int32s:
        """The VP as the games stand, by `SCORE_LINES`. Shape `(games, seats, lines)`."""
        sheets = np.zeros((self.num_games, self._options.seats, len(Score)), np.int32)
        self._run(batch_loops.write_sheets, sheets)
        return sheets

    def scores(self) -> Int32s:
        """The VP as the games stand. Shape `(games, seats)`."""
        return np.asarray(self.score_sheets().sum(axis=2, dtype=np.int32))

    def paths(self) -> Int8s:
        """Each seat's Path, as in `Step.paths`. Shape `(games, seats)`."""
        return np.array(field_of(self.states, "players.path")[:, : self._options.seats], np.int8)

    def rewards(self, kind: str = "win") -> Floats:
        """The rewards of this `kind` if the games ended as they stand. Shape `(games, seats)`."""
        rewards = np.zeros((self.num_games, self._options.seats), np.float32)
        self._run(batch_loops.write_rewards, int(reward_kind(kind)), rewards)
        return rewards

    def last_games(self) -> "BatchEnv":
        """The last game that ended in each row. Until one has, the row holds its first deal."""
        if not self._options.keeps_finished:
            raise AnachronyError("only a batch made with keep_finished=True has them")
        require_memory(self.num_games, ROW_BYTES)
        with self._guard.lock:
            return self._sibling(self._finished.copy(), self._finished_origins.copy())

    def take(self, indices: ArrayLike, observation: str | None = None) -> "BatchEnv":
        """A batch of copies of some rows.

        Args:
            indices: Their numbers, which may repeat, or bools of shape `(games,)`.
            observation: The new batch's, by default the same.
        """
        rows = row_indices(indices, self.num_games)
        require_memory(len(rows), ROW_BYTES)
        with self._guard.lock:
            states = self.states.take(rows, axis=0)
            part = self._sibling(states, self._origins[rows], observation, rows.tobytes())
            part._episodes, part._paid = self._episodes[rows], self._paid.take(rows, axis=0)
        return part

    def put(self, indices: ArrayLike, part: "BatchEnv") -> None:
        """Replace the games of some rows with copies of other games.

        Args:
            indices: The rows' numbers, each at most once, or bools of shape `(games,)`.
            part: A batch with one game for each of those rows, in their order.
        """
        rows = row_indices(indices, self.num_games)
        if not isinstance(part, BatchEnv) or part.num_games != len(rows):
            raise AnachronyError(f"put needs a BatchEnv with one game for each of {len(rows)} rows")
        if len(np.unique(rows)) < len(rows):
            raise AnachronyError("put cannot write two games to one row")
        games = part.take(np.arange(part.num_games))
        with self._guard.lock:
            origins = self._admit([games._starts.configs[origin] for origin in games._origins])
            self.states[rows], self._origins[rows], self._outdated[rows] = games.states, origins, 1
            is_alike = games._options.reward == self._options.reward
            self._paid[rows] = (games if is_alike else self._sibling(games.states, origins))._paid

    def _admit(self, configs: Sequence[GameConfig]) -> Int32s:
        """Make room for games of these configurations, and give the start of each."""
        new = dict.fromkeys(configs)
        observation_size((*self.examples, *new), self.observation)
        for config in new:
            if (
                config.players > self._options.players
                or layout(config).action_count > self.action_count
            ):
                raise AnachronyError("a game has more players or actions than this batch's arrays")
        self._starts = self._starts.with_openings(list(new))
        return np.array([self._starts.places[config] for config in configs], np.int32)

    def determinize(self, seed: Seeds = None) -> "BatchEnv":
        """A copy in which all that each game's seat to move cannot see is redrawn.

        Args:
            seed: One number, or shape `(games,)`. Games with equal seeds there meet the same luck.
        """
        seeds = branching.redraw_seeds(seed, self.num_games)
        require_memory(self.num_games, ROW_BYTES)
        copies = np.empty_like(self.states)
        with self._guard.lock:
            self._run(branching.determinize_games, self._everyone, seeds, copies, unit=BRANCHING)
            return self._redrawn(copies, self._origins, seeds)

    def keys(self) -> Int64s:
        """Each game's `Game.key()`. Shape `(games,)`."""
        keys = np.empty(self.num_games, np.int64)
        with self._guard.lock:
            self._run(branching.write_keys, keys, unit=BRANCHING)
            return keys ^ self._starts.keys_of_values(self._origins)

    def expand(self) -> Branches:
        """The position after each legal action of each game, as `clone` and `step` give it."""
        with self._guard.lock:
            counts = field_of(self.states, "legal_count").astype(np.int64)
            parents = np.repeat(np.arange(self.num_games), counts)
            require_memory(len(parents), ROW_BYTES, "children")
            states = np.empty((len(parents), STATE_SIZE), np.int8)
            actions, firsts = np.empty_like(parents), np.cumsum(counts) - counts
            self._run(branching.expand_games, firsts, states, actions, unit=BRANCHING)
            return Branches(self._sibling(states, self._origins[parents]), parents, actions)

    def afterstates(
        self, seed: Seeds = 0, breadth: int = 64, max_positions: int = MAX_AFTERSTATES
    ) -> Branches:
        """The positions after each way to finish the move that is under way, in each game.

        Args:
            seed: It draws the secrets and the luck, as in `determinize`.
            breadth: The most positions that one action leads to.
            max_positions: It refuses to make more than this. The default is about 1 GB of them.
        """
        breadth = whole_number("breadth", breadth, 1, MAX_BREADTH)
        most = whole_number("max_positions", max_positions, 1, _ANY_COUNT)
        seeds = branching.redraw_seeds(seed, self.num_games)
        with self._guard.lock:
            states, parents, actions = branching.afterstates(
                self.loop_arguments(), self.threads, seeds, breadth, most
            )
            return Branches(self._redrawn(states, self._origins[parents], seeds), parents, actions)

    def afterstates_in_pieces(
        self,
        seed: Seeds = 0,
        breadth: int = 64,
        max_positions: int = MAX_AFTERSTATES,
        games_per_piece: int = 256,
    ) -> Iterator[Branches]:
        """The rows of `afterstates` for the games as they now stand, for a few games at a time.

        Each piece comes from up to `games_per_piece` games, and its `parents` are rows of this
        batch. `seed` and `breadth` are as in `afterstates`, and `max_positions` limits each piece.
        """
        size = whole_number("games_per_piece", games_per_piece, 1, _ANY_COUNT)
        seeds = branching.redraw_seeds(seed, self.num_games)
        require_memory(self.num_games, ROW_BYTES)
        with self._guard.lock:
            states, origins, starts = self.states.copy(), self._origins.copy(), self._starts

        def piece(first: int) -> Branches:
            rows, options = slice(first, first + size), self._options_for(seed=0)
            games = self._of_states(options, starts, self.threads, states[rows], origins[rows])
            found = games.afterstates(seeds[rows], breadth, max_positions)
            return found._replace(parents=found.parents + first)

        return (piece(first) for first in range(0, self.num_games, size))

    def snapshot(self) -> Columns:
        """The games in progress and the counters that later ones follow from, as named arrays."""
        with self._guard.lock:
            return snapshots.Snapshot(
                states=self.states,
                configs=self._starts.configs,
                origins=self._origins,
                homes=self._homes,
                episodes=self._episodes,
                paid=self._paid,
                seed=self._options.seed,
                draws=self._draws,
            ).to_arrays()

    def restore(self, snapshot: Mapping[str, NDArray[Any]]) -> None:
        """Go back to a `snapshot` of a batch that was made with the same arguments."""
        with self._guard.lock:
            saved = snapshots.Snapshot.from_arrays(snapshot, self._starts.configs, self.num_games)
            own, pool = self._starts.configs, self._options.pool_size
            homes = [saved.configs[home] for home in saved.homes]
            # The choices of a start that draws count as a part of the pool.
            pool = max([pool, *(choices.stop for choices in self._starts.draws.values())])
            if saved.configs[:pool] != own[:pool] or homes != [own[home] for home in self._homes]:
                raise AnachronyError("the snapshot is of a batch with other configurations")
            admitted = self._admit([saved.configs[origin] for origin in saved.origins])
            is_shared = np.array([own[n : n + 1] == (c,) for n, c in enumerate(saved.configs)])
            self.states[:] = saved.states
            self._origins[:] = np.where(is_shared[saved.origins], saved.origins, admitted)
            self._episodes[:], self._paid[:] = saved.episodes, saved.paid
            self._options.seed, self._draws = saved.seed, saved.draws
            self._outdated.fill(1)
            self._forget_finished()

    def close(self) -> None:
        """Stop the threads, which all batches share. A later step starts them again."""
        if self.threads > 1:
            stop_threads()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        options = self._options
        finished = to_columns(self._finished), self._finished_origins.copy()
        return {
            "configs": self._starts.configs,
            "starts": to_columns(self._starts.states),
            "draws": self._starts.draws,
            "pool_size": options.pool_size,
            "in_turn": options.in_turn,
            "is_given": self._is_given,
            "threads": self.threads,
            "reward": self.reward,
            "auto_reset": options.auto_reset,
            "observation": self.observation,
            "observed": self.examples,
            "homes": self._homes.copy(),
            "finished": finished if options.keeps_finished else None,
            "snapshot": self.snapshot(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        starts = Starts(state["configs"], from_columns(state["starts"]), state["draws"])
        finished = state["finished"]
        options = batch_options(
            starts,
            seed=0,
            reward=state["reward"],
            auto_reset=state["auto_reset"],
            observation=state["observation"],
            keep_finished=finished is not None,
            in_use=state["observed"],
        )
        options.pool_size = state["pool_size"]
        options.in_turn = state["in_turn"]
        require_memory(len(state["homes"]), 2 * ROW_BYTES)  # `restore` holds a second copy
        homes = state["homes"].copy()  # Ray's buffers are read-only
        states = np.empty((len(homes), STATE_SIZE), np.int8)
        self._adopt(options, starts, state["threads"], states, homes)
        self._is_given = state["is_given"]
        self.restore(state["snapshot"])
        if finished is not None:
            self._finished[:], self._finished_origins[:] = from_columns(finished[0]), finished[1]


def _waited_for_nothing(out: Step) -> bool:
    if len(out.seats) and out.seats.item(0) != NOBODY:  # the usual case, and a quick test
        return False
    return bool(out.seats.max(initial=NOBODY) == NOBODY and not out.dones.any())
