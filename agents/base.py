"""What every agent can do."""

import copy
from typing import Protocol, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anachrony_env import AnachronyError, BatchEnv, Game, GameConfig, action_id
from anachrony_env.native.record import Int64s
from anachrony_env.runtime.arguments import checked_mask, checked_seed

ROWS_PER_CALL = 4096
"""This bounds the memory of a large batch, and how long Ctrl-C waits for a matrix product."""


class Bot(Protocol):
    """The one method that a user's own class needs."""

    def act(self, game: Game) -> int: ...


def chosen_id(action: SupportsIndex | str) -> int:
    """A bot may answer with an action's id or with its name."""
    return action_id(action) if isinstance(action, str) else int(action)


def games_to_play(batch: BatchEnv, only: ArrayLike | None) -> NDArray[np.bool_]:
    """The mask that `act_batch` was given. Indices are refused, as `BatchEnv.step` refuses them."""
    return (
        np.ones(batch.num_games, np.bool_) if only is None else checked_mask(only, batch.num_games)
    )


class Agent:
    """A player. Its moves depend on its own seed and on what its seat can see, never on secrets."""

    name = "agent"
    built_in: str | None = None
    """The lasting name of the built-in agent that this is, if it is one and is unchanged."""

    def __init__(self, seed: int | None = 0) -> None:
        self.rng = np.random.default_rng(checked_seed(seed))

    def with_seed(self, seed: int) -> Self:
        """The same agent with its own random state, safe to use on another thread."""
        other = copy.copy(self)
        other.rng = np.random.default_rng(checked_seed(seed))
        return other

    def check(self, config: GameConfig) -> None:
        """Raise `AnachronyError` if this agent cannot play such a game."""

    def act(self, game: Game) -> int:
        """The action for the seat to move."""
        self.require_move(game)
        return self.choose(game)

    def require_move(self, game: Game) -> None:
        if game.seat < 0:
            reason = "the game is over" if game.is_over else "a chance outcome is pending"
            raise AnachronyError(f"{self.name} has no move to make: {reason}")

    def action_values(self, game: Game) -> dict[int, float]:
        """Its opinion of the moves that it considers, higher being better. May be empty."""
        return {}

    def win_chances(self, game: Game) -> list[float] | None:
        """Its estimate for each seat, if it has one."""
        return None

    def choose(self, game: Game) -> int:
        """What subclasses implement. It is called only when a player is to move."""
        raise NotImplementedError

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        """One action for each game. A finished game, or one outside the mask `only`, gets 0."""
        actions = np.zeros(batch.num_games, np.int64)
        for index in np.flatnonzero(games_to_play(batch, only)):
            game = batch.game(int(index))
            if not game.is_over:
                actions[index] = self.choose(game)
        return actions

    def next_seed(self) -> int:
        return int(self.rng.bit_generator.random_raw()) >> 2

    def next_seeds(self, count: int) -> Int64s:
        """What so many calls of `next_seed` would give."""
        return (self.rng.bit_generator.random_raw(count) >> 2).astype(np.int64)
