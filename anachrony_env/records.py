"""A game written down: every action and every chance outcome, by name."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self, SupportsIndex

from anachrony_env.arguments import checked_seed
from anachrony_env.config import GameConfig, embedded_config
from anachrony_env.encoding.actions import MOVE_IDS, move_id
from anachrony_env.errors import AnachronyError, IllegalActionError, unknown
from anachrony_env.game import Game
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import FilePath
from anachrony_env.io.plain import plain
from anachrony_env.io.reading import parse_json, read_text
from anachrony_env.io.spelling import letters, normalise_keys, printable
from anachrony_env.io.writing import write_atomically
from anachrony_env.rules.moves import MOVE_NAMES, is_action

__all__ = ["GameRecord", "RecordError"]

FORMAT = Format("anachrony-record")
MAX_BYTES = 2**21
MAX_MOVES = 10_000
MAX_NAME = 500

_KEYS = ("config", "fingerprint", "players", "seed", "scores", "moves")
_LEGAL_SHOWN = 8


class RecordError(AnachronyError):
    """A game record that cannot be read, or that the rules do not allow."""


@dataclass(frozen=True)
class GameRecord:
    """A finished or unfinished game. `from_actions`, `from_json` and `load` verify every move.

    Attributes:
        config: The game.
        moves: The ids of its actions and chance outcomes, so a replay draws no random number.
        players: One name a player.
        seed: It only decides the rolls that follow `resume`.
    """

    config: GameConfig
    moves: tuple[int, ...]
    players: tuple[str, ...]
    seed: int

    @classmethod
    def from_actions(
        cls,
        config: GameConfig,
        seed: int,
        actions: Iterable[SupportsIndex | str],
        players: Sequence[str] | None = None,
    ) -> Self:
        """The record of a `Game(config, seed)` in which the players took these actions.

        The actions are ids or names, without the chance outcomes. `players` has one name each.
        """
        if seed is None:
            raise RecordError("seed: needed to work out the chance outcomes; use game.seed")
        game = Game(config, seed, manual_chance=True)
        names = _player_names(players, game.config)
        moves = _roll(game)
        for number, action in enumerate(actions, 1):
            try:
                game.step(action)
            except IllegalActionError as error:
                raise RecordError(f"action number {number}: {error}") from None
            moves += [move_id(action), *_roll(game)]
        return cls(game.config, tuple(moves), names, game.seed)

    @property
    def actions(self) -> tuple[int, ...]:
        """The players' moves, without the chance outcomes."""
        return tuple(filter(is_action, self.moves))

    def replay(self) -> Iterator[tuple[Game, int]]:
        """Each move, after a copy of the position it was played in, which has manual chance."""
        game = self._opening()
        for number, move in enumerate(self.moves, 1):
            before = game.clone()
            _play(game, move, number)
            yield before, move

    def last_position(self) -> Game:
        """The position after the last move, with manual chance."""
        game = self._opening()
        for number, move in enumerate(self.moves, 1):
            _play(game, move, number)
        return game

    def resume(self) -> Game:
        """The last position as an ordinary game, which rolls its own dice from here on."""
        game = self.last_position()
        _roll(game)
        game.state.manual_chance = False
        return game

    def _opening(self) -> Game:
        return Game(self.config, self.seed, manual_chance=True)

    def to_json(self) -> str:
        """The record as text, with one move a line."""
        game = self.last_position()
        head = {
            **FORMAT.header,
            "config": self.config.to_dict(),
            "fingerprint": self.config.fingerprint,
            "players": self.players,
            "seed": self.seed,
            "scores": game.scores() if game.is_over else None,
        }
        lines = [f'"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in head.items()]
        lines.append(f'"moves": {json.dumps([MOVE_NAMES[move] for move in self.moves], indent=0)}')
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @classmethod
    def from_json(cls, text: str, source: FilePath = "record") -> Self:
        """Read and verify a record. Errors name `source`."""
        try:
            data = parse_json(text, source, MAX_BYTES, whole_numbers=True)
        except AnachronyError as error:
            raise RecordError(str(error)) from None
        try:
            return cls._from_fields(_fields(data))
        except AnachronyError as error:
            raise RecordError(f"{source}: {error}") from None

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> Self:
        config = embedded_config(fields["config"])
        players = _player_names(fields.get("players"), config)
        seed = checked_seed(0 if fields.get("seed") is None else fields["seed"])
        game = Game(config, seed, manual_chance=True)
        try:
            moves = _play_names(game, fields["moves"])
            _check_scores(game, fields.get("scores"))
        except RecordError as error:
            if fields.get("fingerprint") in (None, game.config.fingerprint):
                raise
            raise RecordError(f"{error}. It was recorded with other component values") from None
        return cls(game.config, moves, players, seed)

    def save(self, path: FilePath) -> None:
        """Write the record. The file is either wholly replaced or left as it was."""
        write_atomically(path, self.to_json())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read and verify a record. A damaged one raises `RecordError`, at its first bad move."""
        try:
            text = read_text(path, MAX_BYTES)
        except AnachronyError as error:
            raise RecordError(str(error)) from None
        return cls.from_json(text, path)


def _roll(game: Game) -> list[int]:
    """Play the outcomes that automatic chance would give, up to the next choice."""
    outcomes = []
    while game.is_chance:
        outcomes.append(game.sample_chance())
        game.step(outcomes[-1])
    return outcomes


def _play(game: Game, move: int, number: int) -> None:
    try:
        game.step(move)
    except IllegalActionError:
        name = MOVE_NAMES[move] if move in range(len(MOVE_NAMES)) else move
        raise RecordError(f"move {number}, {name!r}, {_why_not(game)}") from None


def _why_not(game: Game) -> str:
    if game.is_over:
        return "comes after the end of the game"
    legal = [MOVE_NAMES[move] for move in game.legal_actions()]
    more = f" and {len(legal) - _LEGAL_SHOWN} more" if len(legal) > _LEGAL_SHOWN else ""
    mover = "chance" if game.is_chance else f"seat {game.seat}"
    choices = ", ".join(legal[:_LEGAL_SHOWN])
    return f"is not legal in Era {game.state.era}; {mover} could play {choices}{more}"


def _play_names(game: Game, names: object) -> tuple[int, ...]:
    if not isinstance(names, list):
        raise RecordError(f"moves: expected a list of names, not {names!r:.60}")
    if len(names) > MAX_MOVES:
        raise RecordError(f"moves: more than the limit of {MAX_MOVES:,}")
    moves = []
    for number, name in enumerate(names, 1):
        if not isinstance(name, str):
            raise RecordError(f"move {number}: expected a name, not {name!r:.60}")
        move = MOVE_IDS.get(name, _moves_by_letters().get(letters(name)))
        if move is None:
            legal = [MOVE_NAMES[move] for move in game.legal_actions()]
            raise RecordError(f"move {number}: {unknown('move', name[:80], legal)}")
        _play(game, move, number)
        moves.append(move)
    return tuple(moves)


@cache
def _moves_by_letters() -> dict[str, int]:
    return {letters(name): move for name, move in MOVE_IDS.items()}


def _check_scores(game: Game, scores: object) -> None:
    """Legal moves can still be the wrong ones, or too few. The final scores show that."""
    if scores is not None and not game.is_over:
        raise RecordError(f"scores: given, but the moves stop in Era {game.state.era}")
    if scores not in (None, game.scores()):
        raise RecordError(f"scores: the moves lead to {game.scores()}, not {scores!r:.60}")


def _fields(data: object) -> dict[str, Any]:
    fields = normalise_keys(FORMAT.read(data), _KEYS)
    for key in ("config", "moves"):
        if key not in fields:
            raise RecordError(f"{key}: missing")
    return fields


def _player_names(names: object, config: GameConfig) -> tuple[str, ...]:
    if names is None:
        return tuple(f"player_{seat}" for seat in range(config.players))
    if not isinstance(names := plain(names), list) or len(names) != config.players:
        raise RecordError(f"players: expected a list of {config.players}, not {names!r:.60}")
    for name in names:
        if not isinstance(name, str) or len(name) > MAX_NAME:
            raise RecordError(f"players: {name!r:.60} is not a name of up to {MAX_NAME} characters")
    return tuple(map(printable, names))
