"""What an agent can tell of the past by itself, when nobody gives it the log."""

from dataclasses import replace

from anachrony_env import Game
from anachrony_env.render import facts
from anachrony_env.render.log import LogLine
from anachrony_env.render.steps import TaskStep
from anachrony_env.render.words import changes
from anachrony_env.render.words.moves import move_name
from anachrony_env.render.words.terms import listing, seat_name


class OwnMoves:
    """One seat's moves, each with what every seat gained and lost up to its next choice."""

    def __init__(self) -> None:
        self._moves: list[tuple[Game, int]] = []
        self._lines: dict[int, LogLine] = {}
        """By the key of the position in which each move was made."""

    def add(self, game: Game, move: int) -> None:
        who = seat_name(game.state, game.seat)
        line = LogLine(facts.heading(game.state), game.seat, who, move_name(game, move), ())
        self._moves.append((game, move))
        self._lines[game.key()] = line

    def lines_up_to(self, game: Game) -> list[LogLine]:
        """It forgets the moves that have been taken back, and those of another game."""
        while self._moves and (game.key() in self._lines or not _follows(self._moves[-1][0], game)):
            self._moves.pop()
            self._lines.popitem()
        if self._moves:
            before, move = self._moves[-1]
            since = _net_changes(TaskStep(before, game, move))
            self._lines[before.key()] = replace(self._lines[before.key()], changes=since)
        return list(self._lines.values())


def _follows(before: Game, after: Game) -> bool:
    is_in_order = (before.era, before.state.phase) <= (after.era, after.state.phase)
    return is_in_order and _deal(before) == _deal(after)


def _deal(game: Game) -> tuple[object, ...]:
    state = game.state
    return game.config, [(player.path, player.evacuation) for player in state.players]


def _net_changes(step: TaskStep) -> tuple[str, ...]:
    state = step.after.state
    return tuple(
        f"{seat_name(state, seat)} {listing(changes.signed(n, noun) for noun, n in net.items())}"
        for seat in range(state.seat_count)
        if (net := changes.amounts(step, seat))
    )
