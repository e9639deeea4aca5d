"""A game told in its own words, one entry for each move."""

from dataclasses import dataclass

from anachrony_env.game import Game
from anachrony_env.records import GameRecord
from anachrony_env.render import facts
from anachrony_env.render.narration import LogLine, narrate
from anachrony_env.render.text import score_sheet_text
from anachrony_env.render.words.ending import ending
from anachrony_env.render.words.options import options_text, solo_notes, stand_in_notes
from anachrony_env.render.words.terms import seat_name

__all__ = ["Entry", "LogLine", "describe", "entries", "log_text"]


@dataclass(frozen=True)
class Entry(LogLine):
    """One action or chance outcome, with all that the engine does up to the next.

    `lines` has the move with its own changes, and then each later event with its own.
    `changes` has them all, a later event's after that event's words.
    """

    is_chance: bool
    lines: tuple[LogLine, ...] = ()


def describe(before: Game, move: int, viewer: int | None = None) -> Entry:
    """The entry for a legal move. With a `viewer`, it hides every other seat's secrets."""
    own, *events = lines = narrate(before, move, facts.checked_viewer(before, viewer))
    changes = (*own.changes, *(". ".join([str(event), *event.changes]) for event in events))
    return Entry(own.heading, own.seat, own.who, own.text, changes, before.is_chance, tuple(lines))


def entries(record: GameRecord, viewer: int | None = None) -> list[Entry]:
    """One entry for each of `record.moves`. With a `viewer`, other seats' secrets are hidden."""
    return [describe(before, move, viewer) for before, move in record.replay()]


def log_text(record: GameRecord, viewer: int | None = None) -> str:
    """A record's `entries` as text, numbered as in the file, and the score sheet.

    Args:
        record: A game, finished or not.
        viewer: A seat, from which the other seats' secrets are hidden. None shows them all.
    """
    end = record.last_position()
    text = [options_text(end.config), *solo_notes(end.config), *stand_in_notes(end.config)]
    heading = ""
    for seat, name in enumerate(record.players):
        text.append(f"Seat {seat}: {name}, as {seat_name(end.state, seat)}")
    for number, entry in enumerate(entries(record, viewer), 1):
        for place, line in enumerate(entry.lines):
            if line.heading != heading:
                heading = line.heading
                text += ["", heading]
            text.append(f"{'' if place else number:>5}  {line}")
            text += [f"{'':9}> {change}" for change in line.changes]
    result = facts.prompt(end) if end.is_over else f"Unfinished. {facts.prompt(end)}"
    return "\n".join([*text, "", score_sheet_text(end), "", *ending(end), result])
