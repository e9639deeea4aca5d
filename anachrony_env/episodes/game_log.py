"""The log that an agent may ask for. It gets words only, as a game's moves would hold secrets."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Self, SupportsIndex, TypeAlias

from anachrony_env.encoding.actions import move_id
from anachrony_env.game import Game
from anachrony_env.records import GameRecord

if TYPE_CHECKING:
    from anachrony_env.render.log import LogLine

RECENT_LINES = 200

LogReceiver: TypeAlias = Callable[[Sequence["LogLine"]], object]


def log_receiver(agent: object) -> LogReceiver | None:
    """The method `receive_log`, by which an agent asks for the log before each of its moves."""
    method = getattr(agent, "receive_log", None)
    return method if callable(method) else None


class GameLog:
    """The moves of one game. It holds every secret, so it stays with whoever runs the game."""

    def __init__(self) -> None:
        self._moves: list[tuple[Game, int]] = []
        self._told: dict[tuple[int, int], tuple[LogLine, ...]] = {}

    @classmethod
    def for_agents(cls, agents: Iterable[object]) -> Self | None:
        """A new log, or None if none of `agents` has the method `receive_log`."""
        return cls() if any(map(log_receiver, agents)) else None

    @classmethod
    def of(cls, record: GameRecord) -> Self:
        """The log of a record's moves."""
        log = cls()
        log._moves += record.replay()
        return log

    def add(self, game: Game, action: SupportsIndex | str) -> None:
        """Note an action that `game` is about to take, with the rolls that will follow it."""
        before = game.clone()
        before.state.manual_chance = True
        after = before.clone()
        after.step(action)
        self._moves.append((before, move_id(action)))
        while after.is_chance and not game.state.manual_chance:
            outcome = after.sample_chance()
            self._moves.append((after.clone(), outcome))
            after.step(outcome)

    def lines(self, seat: int) -> tuple["LogLine", ...]:
        """The latest lines as `seat` saw them, oldest first."""
        from anachrony_env.render.log import describe

        lines: tuple[LogLine, ...] = ()
        for index in reversed(range(len(self._moves))):
            if len(lines) >= RECENT_LINES:
                break
            if (seat, index) not in self._told:
                self._told[seat, index] = describe(*self._moves[index], seat).lines
            lines = self._told[seat, index] + lines
        return lines[-RECENT_LINES:]

    def tell(self, agent: object, seat: int) -> None:
        """Give an agent the lines of its seat, if it asks for them."""
        if receive := log_receiver(agent):
            receive(self.lines(seat))
