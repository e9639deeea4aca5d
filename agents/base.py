"""What every agent can do."""

import copy
import inspect
from collections.abc import Sequence
from typing import Any, Protocol, Self, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anachrony_env import AnachronyError, BatchEnv, Game, GameConfig, action_id
from anachrony_env.encoding.observation import OBSERVATIONS
from anachrony_env.native.record import Int64s
from anachrony_env.runtime.arguments import checked_mask, checked_seed

ROWS_PER_CALL = 4096
"""This bounds the memory of a large batch, and how long Ctrl-C waits for a matrix product."""

Generators: TypeAlias = Sequence[np.random.Generator]
"""One for each game of a batch."""


class AgentUnavailableError(AnachronyError):
    """A service that an agent relies on stays out of reach, which says nothing about its play."""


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


def seed_from(rng: np.random.Generator) -> int:
    return int(rng.bit_generator.random_raw()) >> 2


def observation_of(bot: object) -> str:
    """What the batches that a bot is handed show. It may say so as an `Evaluator` does."""
    wanted = getattr(bot, "observation", None)
    return wanted if isinstance(wanted, str) and wanted in OBSERVATIONS else "raw"


def ask_for_batch(bot: Any, batch: BatchEnv) -> list[Any]:
    """The answers of a user's `act_batch`, which need not take `only`, for all of these games."""
    takes_only = "only" in inspect.signature(bot.act_batch).parameters
    answer = bot.act_batch(batch, **{"only": games_to_play(batch, None)} if takes_only else {})
    actions = answer.tolist() if hasattr(answer, "tolist") else answer
    if not isinstance(actions, list | tuple) or len(actions) != batch.num_games:
        raise AnachronyError(
            f"act_batch must return one action for each of its {batch.num_games} games, "
            f"not {answer!r:.60}"
        )
    return list(actions)


def ask_for_one(bot: object, game: Game) -> int:
    """The move of a bot that has only `act_batch`."""
    action: int = ask_for_batch(bot, BatchEnv.from_games([game], observation=observation_of(bot)))[
        0
    ]
    return action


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

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        """Why it may play such a game below its strength, in sentences that go with any result."""
        return ()

    @property
    def checksum(self) -> str | None:
        """A hash of the weights or the code that it plays by, if it has any."""
        return None

    @property
    def fallbacks(self) -> int | None:
        """How many of this copy's moves were not its own choice. None if that cannot happen."""
        return None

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

    @property
    def has_action_values(self) -> bool:
        return type(self).action_values is not Agent.action_values

    def win_chances(self, game: Game) -> list[float] | None:
        """Its estimate for each seat, if it has one."""
        return None

    def choose(self, game: Game) -> int:
        """What subclasses implement, or else `act_batch`. A player is to move."""
        if type(self).act_batch is Agent.act_batch:
            raise NotImplementedError
        return ask_for_one(self, game)

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        """One action for each game. A finished game, or one outside the mask `only`, gets 0."""
        actions = np.zeros(batch.num_games, np.int64)
        for index in np.flatnonzero(games_to_play(batch, only)):
            game = batch.game(int(index))
            if not game.is_over:
                actions[index] = self.choose(game)
        return actions

    def next_seed(self) -> int:
        return seed_from(self.rng)

    def next_seeds(self, count: int) -> Int64s:
        """What so many calls of `next_seed` would give."""
        return (self.rng.bit_generator.random_raw(count) >> 2).astype(np.int64)
