"""The table for a model: the rows of the text for people, with what lasts longest first."""

import re
from collections.abc import Iterator

from agents.text.shorthand import shortened
from anachrony_env import Game
from anachrony_env.render import text
from anachrony_env.render.words import seat_name
from anachrony_env.render.words.opponents.base import Rows

_NOTHING = {text.EMPTY, "nothing", "0", "0 VP", "0 steps, 0 VP"}
# What a row need not say, since the rules or the line above it do.
_REPEATS = {
    r" \| \w+: closed": "",
    r"\b(upper|middle|lower|left|right):": r"\1",
    r"(Warped by .*)\nWarped by ": r"\1; ",
    r"collapsing: | \(seat \d(?:, to move)?\)|seat \d, (?:to move, )?": "",
    r"(?<=: )Construct (?=[A-Z].*, then )|(?<=, then )Construct (?=[A-Z])": "",
    r"\.(?=\n)": "",
}


def table(game: Game) -> str:
    """As the seat to move sees it."""
    sections = text.sections(game, game.seat, explain_hexes=True)
    parts = {heading: _by_label(rows) for heading, rows in sections.items()}
    lines = [
        f"You are {seat_name(game.state, game.seat)}.",
        *_take_from_each_seat(parts, "Leader"),
        *_take_from_each_seat(parts, "Evacuation"),
        "## Timeline and Superprojects",
        *_lines(parts.pop("Timeline")),
        "## Buildings",
        *_take_from_each_seat(parts, "Board"),
        f"On offer: {parts['Main board'].pop('On offer', 'nothing')}",
    ]
    for heading, rows in parts.items():
        if rows:
            lines += [f"## {heading}", *_lines(rows)]
    whole = "\n".join([*lines, *text.remarks(game)])
    for repeat, rest in _REPEATS.items():
        whole = re.sub(repeat, rest, whole)
    return shortened(whole)


def _by_label(rows: Rows) -> dict[str, str]:
    """A row without a label continues the one above."""
    joined: dict[str, str] = {}
    label = ""
    for own, row in rows:
        label = own or label
        joined[label] = f"{joined[label]}\n{row}" if label in joined else row
    return joined


def _take_from_each_seat(parts: dict[str, dict[str, str]], label: str) -> Iterator[str]:
    for heading, rows in parts.items():
        if label in rows:
            yield f"{heading.partition(',')[0]}'s {label}: {rows.pop(label)}"


def _lines(rows: dict[str, str]) -> list[str]:
    return [f"{label}: {row}" for label, row in rows.items() if row not in _NOTHING]
