"""What every agent can do, and what it may offer besides."""

import copy
from collections.abc import Iterable, Mapping
from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agents.asking import ask_act_batch, chosen_id
from agents.decision import Decision, ValueKind
from agents.transcripts import Transcript
from anachrony_env import AnachronyError, BatchEnv, Game, GameConfig
from anachrony_env.arguments import checked_mask, checked_seed
from anachrony_env.encoding.observation import OBSERVATIONS
from anachrony_env.native.record import NONE, Floats, Int64s
from anachrony_env.rules.names import MAX_SEATS

ROWS_PER_CALL = 4096
"""This bounds the memory of a large batch, and how long Ctrl-C waits for a matrix product."""
SEEDS_AHEAD = 256
"""How many moves' seeds a compiled way of playing draws at a time, for each seat."""


class AgentUnavailableError(AnachronyError):
    """A service that an agent relies on stays out of reach, which says nothing about its play."""


class Bot(Protocol):
    """The one method that a user's own class needs."""

    def act(self, game: Game) -> int:
        """The id of a legal action for the seat to move."""


class Network(Protocol):
    """What a search asks of the network inside an agent."""

    @property
    def observation(self) -> str | None:
        """As for an `Agent`."""

    @property
    def reward(self) -> str | None:
        """The kind of reward that its values estimate by themselves, if that is known."""

    def reward_in_vp(self, is_solo: bool) -> str | None:
        """`"margin"` or `"score_delta"`, if it can also judge such games in VP."""

    def judge(self, batch: BatchEnv, reward: str) -> tuple[Floats, Floats]:
        """For games that are not over: the logits, and four values clockwise from the mover."""


def checked_batch(batch: BatchEnv) -> BatchEnv:
    if not isinstance(batch, BatchEnv):
        raise AnachronyError(
            f"a BatchEnv is needed, not a {type(batch).__name__}; BatchEnv.from_games makes one"
        )
    return batch


def games_to_play(batch: BatchEnv, only: ArrayLike | None) -> Int64s:
    """The rows that are not over, among those of the mask `only`."""
    is_live = batch.seats >= 0
    return np.flatnonzero(is_live if only is None else is_live & checked_mask(only, len(is_live)))


def observation_of(bot: object) -> str:
    """What the batches that a bot is handed show. It may say so as an `Evaluator` does."""
    wanted = getattr(bot, "observation", None)
    return wanted if isinstance(wanted, str) and wanted in OBSERVATIONS else "raw"


def seed_from(rng: np.random.Generator) -> int:
    return int(rng.bit_generator.random_raw()) >> 2


class Agent:
    """A player. Its moves depend on its own seed and on what its seat can see, never on secrets.

    A subclass defines `decide`. `act`, `act_batch` and `action_values` are wrappers round it.

    Args:
        seed: The seed of its random choices, or None for a fresh one.
    """

    name = "agent"
    """What tables and files call it."""
    built_in: str | None = None
    """The lasting name of the built-in agent that this is, if it is one and is unchanged."""
    observation: str | None = "raw"
    """What it reads from a batch: the name of an observation, or None if it reads the games."""
    move_options: tuple[str, ...] = ()
    """Its attributes that change its moves but not its `checksum`. Results note both."""
    value_kind = ValueKind.RATING
    prefers_batches = True
    """Whether it gains from being asked for many games' moves at once."""
    has_memory = True
    """Whether one move can affect the next, so that no copy of it may have two seats of a game."""
    is_remote = False
    """Whether a service makes its moves, so that they cost money and need not repeat."""
    concurrency: int | None = None
    """How many moves that service takes at once, if it has a limit."""
    releases_gil = False
    """Whether other threads can run while it chooses a move."""
    fallbacks: int | None = None
    """How many of this copy's moves were not its own choice. None if that cannot happen."""
    is_trusted = True
    """Stands in the body of each class whose methods agree with each other and read no secret."""

    _game_seeds: Int64s | None = None

    def __init__(self, seed: int | None = 0) -> None:
        self.rng = np.random.default_rng(checked_seed(seed))

    def decide(self, batch: BatchEnv) -> Decision:
        """Its move in each game of a batch, with its value of each action."""
        kind = type(self)
        if kind.act is Agent.act and kind.act_batch is Agent.act_batch:
            raise NotImplementedError(f"{kind.__name__} needs a method decide or act")
        decision = Decision.blank(batch)
        rows = games_to_play(batch, None)
        if kind.act is not Agent.act:
            decision.actions[rows] = self._act_in_each(batch, rows)
        elif len(rows):
            decision.actions[rows] = ask_act_batch(self, batch.take(rows, observation_of(self)))
        return decision

    def _act_in_each(self, batch: BatchEnv, rows: Int64s) -> list[int]:
        return [chosen_id(self.act(batch.game(row))) for row in rows]

    def act(self, game: Game) -> int:
        """The id of its action for the seat to move."""
        return int(self.decide(self.batch_of(game)).actions[0])

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        """One action for each game, in the shape `(games,)`.

        A finished game, or one outside the mask `only`, gets 0.
        """
        actions = np.zeros(batch.num_games, np.int64)
        rows = games_to_play(batch, only)
        if type(self).act is not Agent.act:
            actions[rows] = self._act_in_each(batch, rows)
        elif len(rows):
            actions[rows] = self.decide(self.rows_of(batch, rows)).actions
        return actions

    def action_values(self, game: Game) -> dict[int, float]:
        """Its value of each move that it considers, by id. Higher is better. It may be empty."""
        if game.seat < 0 or not self.has_action_values:
            return {}
        return self.decide(self.batch_of(game)).values_in(0)

    def win_chances(self, game: Game) -> list[float] | None:
        """Its estimate of each seat's chance of winning, if it has one."""
        return None

    def check(self, config: GameConfig) -> None:
        """Raise `AnachronyError` if this agent cannot play such a game."""

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        """Why it may play such a game below its strength, in sentences that go with any result."""
        return ()

    def with_seed(self, seed: int) -> Self:
        """The same agent with its own random state, safe to use on another thread."""
        other = copy.copy(self)
        other._game_seeds = None
        other.rng = np.random.default_rng(checked_seed(seed))
        return other

    @property
    def has_action_values(self) -> bool:
        kind = type(self)
        decides = kind.decide is not Agent.decide and kind.act is Agent.act
        return decides or kind.action_values is not Agent.action_values

    @property
    def checksum(self) -> str | None:
        """A hash of the weights or the code that it plays by, if it has any."""
        return None

    def as_network(self) -> Network | None:
        """The network that it plays by, for a search or a learner, if it has one."""
        return None

    def start_transcript(self) -> Transcript | None:
        """A new transcript that gets this copy's calls to a language model, if it makes any."""
        return None

    def autoplay(self, players: Mapping[int, Self], most_moves: int) -> "CompiledSeats | None":
        """A compiled way to play these seats, each by its copy of this agent.

        It makes up to `most_moves` moves in all, in one game or in several.
        """
        return None

    def prepare(self) -> None:
        """Load the compiled code that it calls, so that its first move need not wait for it."""

    def seed_games(self, seeds: Int64s) -> None:
        """Give each game of the next batch a seed, so that no move depends on the other games."""
        self._game_seeds = seeds

    def game_seeds(self, count: int) -> Int64s:
        """A seed for the random choices in each game of the present batch."""
        given = self._game_seeds
        self._game_seeds = None
        return given if given is not None and len(given) == count else self.next_seeds(count)

    def next_seed(self) -> int:
        return seed_from(self.rng)

    def next_seeds(self, count: int) -> Int64s:
        """What so many calls of `next_seed` would give."""
        return (self.rng.bit_generator.random_raw(count) >> 2).view(np.int64)

    def require_move(self, game: Game) -> None:
        if game.seat < 0:
            reason = "the game is over" if game.is_over else "a chance outcome is pending"
            raise AnachronyError(f"{self.name} has no move to make: {reason}")

    def batch_of(self, game: Game) -> BatchEnv:
        self.require_move(game)
        return BatchEnv.from_games([game], observation=observation_of(self))

    def rows_of(self, batch: BatchEnv, rows: Int64s) -> BatchEnv:
        """These rows, in rising order, with its own observation. It may be the batch itself."""
        observation = batch.observation if self.observation is None else observation_of(self)
        if len(rows) == batch.num_games and observation == batch.observation:
            return batch
        return batch.take(rows, observation)


class BatchAgent(Agent):
    """An agent that works on whole batches and remembers nothing, as networks and searches do.

    A subclass defines `decide_live`.
    """

    has_memory = False
    has_action_values = True
    is_trusted = True
    rows_per_call = ROWS_PER_CALL
    """The most games that `decide_live` gets at once."""

    def decide(self, batch: BatchEnv) -> Decision:
        seeds = self.game_seeds(batch.num_games)
        rows = games_to_play(batch, None)
        if 0 < len(rows) == batch.num_games <= self.rows_per_call:
            return self.decide_live(self.shown(batch, rows, seeds), seeds)
        decision = Decision.blank(batch)
        for first in range(0, len(rows), self.rows_per_call):
            part = rows[first : first + self.rows_per_call]
            actions, values = self.decide_live(self.shown(batch, part, seeds[part]), seeds[part])
            decision.actions[part] = actions
            decision.action_values[part] = values
        return decision

    def decide_live(self, batch: BatchEnv, seeds: Int64s) -> Decision:
        """`decide`, for games that it can play and that are not over.

        Args:
            batch: The games, with its `observation`. It must not change them.
            seeds: Shape `(games,)`. All that is random about a move must follow from its seed.
        """
        raise NotImplementedError

    def shown(self, batch: BatchEnv, rows: Int64s, seeds: Int64s) -> BatchEnv:
        """What `decide_live` gets for these rows."""
        return self.checked_rows(batch, rows)

    def checked_rows(self, batch: BatchEnv, rows: Int64s) -> BatchEnv:
        part = self.rows_of(batch, rows)
        for config in part.examples:
            self.check(config)
        return part


class CompiledSeats:
    """Plays some seats in compiled code, so a measurement's threads do not queue for the GIL."""

    def __init__(self, players: Mapping[int, Agent], most: int) -> None:
        self._players = players
        self._most = most
        self._left = size = min(most, SEEDS_AHEAD)
        """How many more moves the seeds are sure to last for."""
        self._seeds = np.concatenate([player.next_seeds(size) for player in players.values()])
        self._next_seeds = np.full(MAX_SEATS, NONE, np.int64)
        """Each seat's place in `_seeds`, or NONE if another agent has the seat."""
        for place, seat in enumerate(players):
            self._next_seeds[seat] = size * place
        self._seats = np.empty(size, np.int64)
        self._actions = np.empty(size, np.int64)

    def play(self, game: Game, redraw: int, made: int) -> Iterable[tuple[int, int]]:
        """Play on after `made` moves until another agent is to move. Give each seat and action.

        They are those of `act`, if move `n` is chosen in `game.determinize(seat, redraw + n)`.
        It may stop sooner, and is then called again.
        """
        if not self._left:
            self._draw_seeds()
        room = min(self._left, self._most - made)
        count = self._fill(game, redraw + made, self._seats, self._actions[:room])
        self._left -= count
        return zip(self._seats[:count].tolist(), self._actions[:count].tolist(), strict=True)

    def _draw_seeds(self) -> None:
        self._left = size = len(self._actions)
        for place, (seat, player) in enumerate(self._players.items()):
            first = size * place
            unused = self._seeds[self._next_seeds[seat] : first + size]
            fresh = player.next_seeds(size - len(unused))
            self._seeds[first : first + size] = np.concatenate([unused, fresh])
            self._next_seeds[seat] = first

    def _fill(self, game: Game, redraw: int, seats: Int64s, actions: Int64s) -> int:
        """Make at most as many moves as `actions` holds, write them down, and return how many."""
        raise NotImplementedError
