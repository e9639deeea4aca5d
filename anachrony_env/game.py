"""One game of Anachrony."""

from collections import Counter
from typing import Any, SupportsIndex

import numpy as np

from anachrony_env.arguments import checked_seed, reward_kind, whole_number
from anachrony_env.backend import get_backend
from anachrony_env.backend.opening import opening_state
from anachrony_env.config import ConfigLike, GameConfig, checked_config
from anachrony_env.encoding.actions import action_name, move_id
from anachrony_env.encoding.features import BOUNDS
from anachrony_env.encoding.observation import (
    WITH_COMPONENTS,
    checked_observation,
    layout,
    layout_for,
)
from anachrony_env.errors import AnachronyError, IllegalActionError, unknown
from anachrony_env.io.paths import FilePath
from anachrony_env.io.reading import read_text
from anachrony_env.io.writing import write_atomically
from anachrony_env.native.record import NONE, Int8s, labels, size_of
from anachrony_env.rules import engine
from anachrony_env.rules.moves import MOVE_NAMES
from anachrony_env.rules.names import CHANCE, NOBODY, Phase, Score
from anachrony_env.rules.rewards import Result, final_reward
from anachrony_env.rules.state import State
from anachrony_env.rules.streams import seed_of
from anachrony_env.rules.vocabulary import FIRST_CHANCE
from anachrony_env.storage.columns import state_fields, upgraded

_OVER = int(Phase.OVER)
_MOVES = len(MOVE_NAMES)
_LINES = labels(Score)


class Game:
    """A game in progress, which stops at every choice that has more than one option.

    Args:
        config: The game. By default, the base game for four. Of several boxes, the seed draws one.
        seed: It decides every roll and draw. None takes a fresh one, which `game.seed` gives.
        backend: `"numba"` waits for the compiled rules, `"python"` interprets them, and `"auto"`
            interprets them until they have compiled in the background.
        manual_chance: Whether it also stops at every roll and draw, for `step` to take the outcome.
    """

    __slots__ = ("_backend", "_layout", "box", "config", "seed", "state")

    def __init__(
        self,
        config: ConfigLike = None,
        seed: int | None = None,
        backend: str = "auto",
        manual_chance: bool = False,
    ) -> None:
        given = checked_config(config)
        seed = checked_seed(seed)
        drawn = given.drawn(seed)
        self._adopt(drawn, opening_state(drawn), backend, seed)
        self.state.manual_chance = bool(manual_chance)
        self._backend.start(self.state, self.box, self.seed)

    def _adopt(self, config: GameConfig, state: State, backend: str, seed: int) -> None:
        self.config = config
        self.state = state
        self.box = config.printed.box
        self.seed = seed
        self._backend = get_backend(backend)
        self._layout = layout(config)

    @classmethod
    def from_state(cls, config: GameConfig, state: State, backend: str = "auto") -> "Game":
        """A game that owns `state`, which is trusted. Use `from_json` for outside input.

        :meta private:
        """
        game = cls.__new__(cls)
        game._adopt(config, state, backend, seed_of(state))
        return game

    @property
    def backend(self) -> str:
        """`"python"` or `"numba"`: what runs the rules now, which `"auto"` changes by itself."""
        return self._backend.running()

    @property
    def era(self) -> int:
        """The present Era, from 1."""
        return self.state.era

    @property
    def opponent_actions(self) -> int:
        """How many Actions the solo opponent has taken so far, failed ones included."""
        return self.state.opponent.total_actions

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self.state.phase == _OVER

    @property
    def is_chance(self) -> bool:
        """Whether it waits for a roll or a draw, which needs `manual_chance`."""
        return self.seat == CHANCE

    @property
    def seat(self) -> int:
        """The seat to move, or `CHANCE`, or `NOBODY`."""
        state = self.state
        if state.phase == _OVER:
            return NOBODY
        task = state.task
        return task.seat if task.kind < FIRST_CHANCE else CHANCE

    def legal_actions(self) -> list[int]:
        """The ids that `step` accepts now, in rising order."""
        return sorted(set(self._listed_moves()))

    def _listed_moves(self) -> list[int]:
        return self.state.legal[: self.state.legal_count]  # type: ignore[index,return-value]

    def action_name(self, action: int) -> str:
        """The name of the action or chance outcome with this id."""
        return action_name(action)

    def step(self, action: SupportsIndex | str) -> None:
        """Play an action, by id or by name. An illegal one raises `IllegalActionError`."""
        move = action if type(action) is int else move_id(action)
        if not (0 <= move < _MOVES and self._backend.step(self.state, self.box, move)):
            raise self.refusal(action)

    def refusal(self, action: object) -> IllegalActionError:
        """The error for an action that cannot be played now, naming those that can."""
        move = move_id(action)
        if isinstance(action, str):
            known, names = move != NONE, map(action_name, self.legal_actions())
            problem = f"{action!r} is not legal" if known else unknown("action", action, names)
        elif move != NONE:
            problem = f"action {move} ({MOVE_NAMES[move]}) is not legal"
        else:
            last = self._layout.action_count - 1
            problem = f"{action!r} is not an action id (an integer from 0 to {last})"
        if self.is_over:
            return IllegalActionError(f"{problem}: the game is over")
        mover = "chance" if self.is_chance else f"seat {self.seat}"
        legal = ", ".join(f"{move} ({MOVE_NAMES[move]})" for move in self.legal_actions())
        return IllegalActionError(f"{problem}; legal for {mover}: {legal}")

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Each outcome's id and probability. Empty unless `is_chance`."""
        moves = self._listed_moves() if self.is_chance else []
        return [(move, count / len(moves)) for move, count in sorted(Counter(moves).items())]

    def sample_chance(self) -> int:
        """The outcome that automatic chance would give now. It does not play it."""
        if not self.is_chance:
            raise AnachronyError("no chance outcome is pending")
        return engine.sample_chance(self.state)

    def _checked_seat(self, seat: int) -> int:
        if type(seat) is int and 0 <= seat < self.state.seat_count:
            return seat
        return whole_number("seat", seat, 0, self.state.seat_count - 1)

    def observe(self, seat: int, observation: str = "raw") -> Int8s:
        """What a seat knows, as int8 of shape `(layout.size,)`.

        Args:
            seat: Any seat, whether or not it is to move.
            observation: `"raw"`, `"features"` or `"features+components"`.
        """
        seat = self._checked_seat(seat)
        if observation == "raw" or (kind := checked_observation(observation)) == "raw":
            values = np.empty(self._layout.size, np.int8)
            self._backend.observe(self.state, self.box, seat, values, 0)
            return values
        values = np.empty(layout_for(0, kind).size, np.int8)
        self._backend.write_features(self.state, self.box, seat, BOUNDS, values, 0)
        if kind == WITH_COMPONENTS:
            self._backend.write_components(self.state, self.box, seat, values, 0)
        return values

    def key(self, seat: int | None = None) -> int:
        """A hash of the position as a seat knows it, by default the one to move.

        Games that differ only in their future rolls or in other seats' secrets have the same key.
        """
        seat = max(self.seat, 0) if seat is None else self._checked_seat(seat)
        space = np.empty(size_of(State), np.int8)
        key = self._backend.position_key(self.state, self.box, seat, space)
        return key ^ self.config.printed.key

    def action_mask(self, seat: int | None = None) -> Int8s:
        """1 for each legal action of a seat, by default the mover's. Shape `(actions,)`."""
        size = self._layout.action_count
        mask = np.empty(size, np.int8)
        mover = self.seat if seat is None else self._checked_seat(seat)
        self._backend.write_mask(self.state, mover, mask, 0, size)
        return mask

    def _result(self) -> Result:
        result = Result()
        self._backend.tally(self.state, self.box, result)
        return result

    def scores(self) -> list[int]:
        """VP by seat. Before the end, what each seat's holdings would score as they stand."""
        return list(self._result().scores)[: self.state.seat_count]

    def score_sheet(self) -> list[dict[str, int]]:
        """Each seat's `scores`, by the lines of `SCORE_LINES`."""
        score = self._backend.score
        return [
            {name: score(self.state, self.box, seat, line) for line, name in enumerate(_LINES)}
            for seat in range(self.state.seat_count)
        ]

    def winners(self) -> list[int]:
        """The winning seats after the tie-breaks. Empty until the game is over."""
        return [seat for seat, won in enumerate(self._result().won) if won and self.is_over]

    def win_shares(self) -> list[float]:
        """Each seat's share of the win, which tied winners split. All 0 until the game is over."""
        winners = self.winners()
        return [
            1 / len(winners) if seat in winners else 0.0 for seat in range(self.state.seat_count)
        ]

    def rewards(self, kind: str = "win") -> list[float]:
        """Each player's reward of this `kind` for the whole game, if it ended as it stands."""
        reward, result, state = reward_kind(kind), self._result(), self.state
        return [
            final_reward(result, state.seat_count, seat, reward)
            for seat in range(state.player_count)
        ]

    def clone(self) -> "Game":
        """An independent copy, secrets included."""
        game = Game.__new__(Game)
        game.state = State.from_buffer_copy(self.state)
        game.config = self.config
        game.box = self.box
        game.seed = self.seed
        game._backend = self._backend
        game._layout = self._layout
        return game

    def determinize(self, seat: int, seed: int | None = None) -> "Game":
        """A copy in which everything that `seat` cannot see is redrawn from `seed`.

        No seed gives the copy this game's own future, not even `self.seed`.
        """
        game = self.clone()
        game.seed = checked_seed(seed)
        self._backend.determinize(game.state, self.box, self._checked_seat(seat), game.seed)
        return game

    def refresh(self) -> None:
        """Recompute the legal actions after a direct edit of `state`.

        :meta private:
        """
        self._backend.refresh(self.state, self.box)

    def to_json(self) -> str:
        """The whole position, secrets included, as text that a person can edit."""
        from anachrony_env import positions

        return positions.dump(self.config, self.state)

    @classmethod
    def from_json(cls, text: str | bytes, backend: str = "auto") -> "Game":
        """The position in a text like that of `to_json`. A bad one raises `PositionError`."""
        from anachrony_env import positions

        config, state = positions.load(text)
        return cls.from_state(config, state, backend)

    def save(self, path: FilePath) -> None:
        """Write `to_json` to a file."""
        write_atomically(path, self.to_json())

    @classmethod
    def load(cls, path: FilePath, backend: str = "auto") -> "Game":
        """The position in a file. Errors name the file and the key."""
        from anachrony_env import positions

        return cls.from_state(*positions.load(read_text(path), str(path)), backend)

    def __copy__(self) -> "Game":
        return self.clone()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        # Both backends play alike, so a process without the compiled engine need not wait for it.
        backend = "python" if self._backend.name == "python" else "auto"
        return _unpickled, (self.config, bytes(self.state), backend, state_fields())

    def __repr__(self) -> str:
        state = self.state
        phase = Phase(state.phase).name.lower()
        return f"<Game players={state.player_count} era={state.era} phase={phase} seat={self.seat}>"


def _unpickled(config: GameConfig, state: bytes, backend: str, fields: bytes) -> Game:
    rows = upgraded(np.frombuffer(state, np.int8)[None], fields)
    return Game.from_state(config, State.from_buffer_copy(rows), backend)
