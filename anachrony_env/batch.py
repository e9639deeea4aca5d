"""Many games stepped at once by the compiled engine."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anachrony_env.config import GameConfig
from anachrony_env.encoding.observation import layout
from anachrony_env.errors import AnachronyError, IllegalActionError
from anachrony_env.game import Game
from anachrony_env.native.record import NONE, Floats, Int8s, Int32s, Int64s, copy
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.rewards import Reward
from anachrony_env.rules.state import State
from anachrony_env.runtime import batch_loops
from anachrony_env.runtime.arguments import (
    MAX_THREADS,
    as_integer,
    checked_mask,
    checked_seed,
    reward_kind,
    whole_number,
)
from anachrony_env.runtime.backend import ENGINE
from anachrony_env.runtime.columns import (
    Columns,
    columns_of_release_bytes,
    from_columns,
    to_columns,
)
from anachrony_env.runtime.opening import checked_config, opening_state

T = TypeVar("T")
MAX_GAMES = 10_000_000
MIN_GAMES_PER_THREAD = 128
"""Below this, waking a thread costs more than it saves."""


@dataclass(frozen=True, slots=True)
class Step:
    """What a batch shows after a reset or a step. Every array has one row for each game."""

    observations: Int8s
    """For the seat to move. Where a game has just ended, they show the next one."""
    masks: Int8s
    seats: Int64s
    rewards: Floats
    """One column for each player."""
    dones: NDArray[np.bool_]
    scores: Int32s
    """Where `dones` is set, the final scores by seat."""
    paths: Int8s
    """Where `dones` is set, each seat's Path in the game that ended; -1 is a solo opponent."""


def _shapes_of(out: Step) -> tuple[tuple[int, ...], ...]:
    return (
        *(out.observations.shape, out.masks.shape, out.seats.shape, out.rewards.shape),
        *(out.dones.shape, out.scores.shape, out.paths.shape),
    )


class BatchEnv:
    """Games that each restart as soon as they end. Results do not depend on `threads`.

    With `position`, every game starts from that position, with its random streams redrawn.
    Without `auto_reset`, a finished game waits for `restart`, and its action is ignored.
    """

    def __init__(
        self,
        config: GameConfig | None = None,
        num_games: int = 1024,
        seed: int | None = 0,
        threads: int = 1,
        reward: str = "win",
        position: Game | None = None,
        auto_reset: bool = True,
    ) -> None:
        if position is not None and not isinstance(position, Game):
            raise AnachronyError(
                f"position must be a Game, not {type(position).__name__}; see Game.from_json"
            )
        self.config = checked_config(position.config if position and config is None else config)
        self.num_games = whole_number("num_games", num_games, 1, MAX_GAMES)
        self.threads = whole_number("threads", threads, 1, MAX_THREADS)
        self.observation_size = layout(self.config).size
        self.action_count = layout(self.config).action_count
        self._options = batch_loops.BatchOptions()
        self._options.reward = reward_kind(reward)
        self._options.seed = checked_seed(seed)
        self._options.auto_reset = bool(auto_reset)
        self._options.observation_size = self.observation_size
        self._options.action_count = self.action_count
        copy(self._options.opening, self._opening(position))
        self._options.opening.manual_chance = False
        self.states = np.empty((self.num_games, batch_loops.STATE_SIZE), np.int8)
        self._episodes = np.zeros(self.num_games, np.int64)
        self._paid = np.zeros((self.num_games, MAX_SEATS), np.int32)
        self._everyone = np.ones(self.num_games, np.int8)
        self._random_calls = 0
        self._pool: ThreadPoolExecutor | None = None
        self._shapes = _shapes_of(self._blank_step())
        self.restart()

    def _opening(self, position: Game | None) -> State:
        if position is None:
            return opening_state(self.config)
        if position.config != self.config:
            raise AnachronyError("the position belongs to another configuration")
        if position.seat < 0:
            raise AnachronyError("a batch must start from a position where a player is to move")
        return position.state

    def _spread(self, loop: Callable[..., T], *arguments: Any) -> list[T]:
        """Run a compiled loop over all games, one share of them on each thread."""
        compiled = ENGINE.compiled(loop)
        shares = min(self.threads, self.num_games // MIN_GAMES_PER_THREAD)
        if shares < 2:
            return [compiled(*arguments, 0, self.num_games)]
        if self._pool is None:
            self._pool = ThreadPoolExecutor(shares - 1, thread_name_prefix="anachrony")
        own, *others = pairwise(self.num_games * share // shares for share in range(shares + 1))
        futures = [self._pool.submit(compiled, *arguments, *share) for share in others]
        return [compiled(*arguments, *own), *(future.result() for future in futures)]

    def _chosen(self, only: ArrayLike | None) -> Int8s:
        if only is None:
            return self._everyone
        return checked_mask(only, self.num_games).view(np.int8)

    def restart(self, only: ArrayLike | None = None) -> None:
        """Start the next game everywhere, or `only` where that mask is set."""
        chosen, box = self._chosen(only), self.config.printed.box
        self._paid[chosen != 0] = 0
        self._spread(
            batch_loops.restart_games, self._options, box, self.states, self._episodes, chosen
        )

    def _blank_step(self) -> Step:
        games, seats = self.num_games, self._options.opening.seat_count
        return Step(
            observations=np.empty((games, self.observation_size), np.int8),
            masks=np.empty((games, self.action_count), np.int8),
            seats=np.empty(games, np.int64),
            rewards=np.zeros((games, self.config.players), np.float32),
            dones=np.zeros(games, np.bool_),
            scores=np.zeros((games, seats), np.int32),
            paths=np.zeros((games, seats), np.int8),
        )

    def reset(self, seed: int | None = None) -> Step:
        """Start over from the batch's seed, or from a new one."""
        if seed is not None:
            self._options.seed = checked_seed(seed)
        self._episodes.fill(0)
        self._random_calls = 0
        self.restart()
        return self.observe()

    def observe(self, seat: ArrayLike | None = None) -> Step:
        """The games as they stand, seen by the seat to move, by one seat, or by one a game."""
        observers = np.asarray(NONE if seat is None else seat)
        if seat is not None and not (
            observers.dtype.kind in "iu"
            and observers.shape in ((), (self.num_games,))
            and 0 <= observers.min() <= observers.max() < self.config.players
        ):
            raise AnachronyError(f"seat must be from 0 to {self.config.players - 1}, not {seat!r}")
        out = self._blank_step()
        self._spread(
            batch_loops.show_games,
            *(self._options, self.config.printed.box, self.states),
            *(np.full(self.num_games, observers, np.int64), out.observations, out.masks, out.seats),
        )
        return out

    def step(
        self, actions: ArrayLike, out: Step | None = None, only: ArrayLike | None = None
    ) -> Step:
        """Play one action in each game, or `only` where that mask is set.

        The arrays are fresh, unless `out` lends those of the previous Step.
        """
        chosen = self._chosen(only)
        checked = self._checked(actions, chosen)
        fresh = out is None
        out = self._blank_step() if out is None else self._cleared(out)
        self._spread(
            batch_loops.step_games,
            *(self._options, self.config.printed.box, self.states, self._episodes, self._paid),
            *(checked, chosen, fresh, out.observations, out.masks, out.seats, out.rewards),
            *(out.dones.view(np.int8), out.scores, out.paths),
        )
        return out

    def _cleared(self, out: Step) -> Step:
        # The compiled loop trusts the length of every array.
        if not isinstance(out, Step) or _shapes_of(out) != self._shapes:
            raise AnachronyError("out must be a Step that a batch of this shape returned")
        for totals in (out.rewards, out.dones, out.scores, out.paths):
            totals.fill(0)
        return out

    def _checked(self, actions: ArrayLike, chosen: Int8s) -> Int64s:
        try:
            given = np.asarray(actions)
        except ValueError:
            raise IllegalActionError("actions must be integers, not nested lists") from None
        if given.shape != (self.num_games,):
            raise IllegalActionError(
                f"expected one action for each of {self.num_games} games, not shape {given.shape}"
            )
        if given.dtype.kind not in "iu":
            for row, action in enumerate(np.asarray(actions, dtype=object)):
                if as_integer(action) is None or not 0 <= action < self.action_count:
                    raise self._refusal(row, action)
            raise IllegalActionError(f"actions must be integers, not {given.dtype}")
        checked = np.ascontiguousarray(given, np.int64)
        for row in self._spread(batch_loops.first_illegal, self.states, checked, chosen):
            if row != NONE:
                raise self._refusal(row, int(given[row]))
        return checked

    def _refusal(self, row: int, action: object) -> IllegalActionError:
        return IllegalActionError(f"game {row}: {self.game(row).refusal(action)}")

    def random_actions(self) -> Int64s:
        """One uniformly random legal action for each game, drawn from the batch's seed."""
        actions = np.empty(self.num_games, np.int64)
        self._random_calls += 1
        self._spread(
            batch_loops.random_actions, self.states, self._options.seed, self._random_calls, actions
        )
        return actions

    def game(self, index: int) -> Game:
        """A copy of one game."""
        row = whole_number("game index", index, 0, self.num_games - 1)
        return Game.from_state(self.config, State.from_buffer_copy(self.states[row]), "numba")

    def snapshot(self) -> Columns:
        """The games in progress and the counters that later ones follow from, as named arrays."""
        return _prefixed(to_columns(self.states)) | {
            "episodes": self._episodes.copy(),
            "paid": self._paid.copy(),
            "seed": np.array(self._options.seed, np.int64),
            "random_calls": np.array(self._random_calls, np.int64),
        }

    def restore(self, snapshot: Mapping[str, NDArray[Any]]) -> None:
        """Go back to a `snapshot` of a batch that was made with the same arguments."""
        games = {k.removeprefix("games."): v for k, v in snapshot.items() if k.startswith("games.")}
        states = from_columns(games)
        if len(states) != self.num_games:
            raise AnachronyError(f"the snapshot has {len(states)} games, not {self.num_games}")
        self.states[:] = states
        self._episodes[:], self._paid[:] = snapshot["episodes"], snapshot["paid"]
        self._options.seed = int(snapshot["seed"])
        self._random_calls = int(snapshot["random_calls"])

    def close(self) -> None:
        """Stop the threads. A later step starts them again."""
        if self._pool is not None:
            self._pool.shutdown()
            self._pool = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        options = self._options
        return {
            **{key: getattr(self, key) for key in ("config", "num_games", "threads")},
            "reward": Reward(options.reward).name.lower(),
            "auto_reset": options.auto_reset,
            "opening": to_columns(_as_row(bytes(options.opening))),
            "snapshot": self.snapshot(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = _from_first_release(state) if "_plan" in state else state
        arguments = ("config", "num_games", "threads", "reward", "auto_reset")
        BatchEnv.__init__(self, **{key: state[key] for key in arguments})
        copy(self._options.opening, State.from_buffer_copy(from_columns(state["opening"])))
        self.restore(state["snapshot"])


def _as_row(state: bytes) -> Int8s:
    return np.frombuffer(state, np.int8)[None]


def _prefixed(games: Columns) -> Columns:
    return {f"games.{name}": column for name, column in games.items()}


def _from_first_release(state: dict[str, Any]) -> dict[str, Any]:
    options: dict[str, Any] = state["_plan"]
    counters = {key: np.asarray(state[f"_{key}"]) for key in ("episodes", "paid", "random_calls")}
    games = _prefixed(columns_of_release_bytes(state["states"]))
    return (
        state
        | options
        | {
            "opening": columns_of_release_bytes(_as_row(options["opening"])),
            "snapshot": games | counters | {"seed": np.asarray(options["seed"])},
        }
    )
