"""A record as one self-contained web page, with a picture of every turn."""

import base64
import gzip
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from anachrony_env.game import Game
from anachrony_env.records import GameRecord
from anachrony_env.render import chart, facts
from anachrony_env.render.log import entries
from anachrony_env.render.picture.icons import NEUTRAL, SEAT_COLOURS
from anachrony_env.render.picture.table import table_svg
from anachrony_env.render.words import seat_name
from anachrony_env.render.words.ending import ending
from anachrony_env.render.words.options import options_text
from anachrony_env.rules.moves import ACT_OF, Act

__all__ = ["replay_html"]

WinChances = Callable[[Game], Sequence[float] | None]


def replay_html(
    record: GameRecord,
    win_chances: WinChances | None = None,
    note: str = "",
    smooth: bool = True,
    caveats: Sequence[str] = (),
) -> str:
    """A record as one web page, with a chart of the chances of winning or else of the score.

    Args:
        record: The game.
        win_chances: Gives each seat's chance in a position, as an agent's method of this name does.
        note: The chart's caption.
        smooth: Whether to even out the line, for chances that depend on whose turn it is.
        caveats: Sentences to show under the chart.
    """
    end = record.last_position()
    seats = [seat_name(end.state, seat) for seat in range(end.state.seat_count)]
    # Pictures of one game share nearly all their lines, so each line is stored once.
    lines: dict[str, int] = {}
    frames: list[dict[str, Any]] = []
    estimates, scores = [], []
    for index, (game, played) in enumerate(_stops(record, end)):
        scores.append(chart.Reading(index, played, None, game.scores()))
        if chances := _chances(game, win_chances):
            estimates.append(
                chart.Reading(index, played, None if game.is_over else game.seat, chances)
            )
        picture = table_svg(game, game.seat if game.seat >= 0 else None, record.players)
        frames.append(
            {
                "played": played,
                "era": game.state.era,
                "picture": [lines.setdefault(line, len(lines)) for line in picture.split("\n")],
                "scores": [vp for _, vp in facts.score_rows(game)],
                "chances": chances,
            }
        )
    has_chances = any(reading.side is not None for reading in estimates)
    readings = estimates if has_chances else scores
    data = {
        "charted": "chances" if has_chances else "scores",
        "swings": [asdict(swing) for swing in chart.swings(readings)],
        "curve": chart.curve(readings, smooth),
        "ending": [*ending(end), facts.prompt(end)] if end.is_over else [],
        "title": options_text(end.config),
        "note": note,
        "caveats": list(caveats),
        "seats": seats,
        "players": facts.checked_names(end, record.players),
        "colours": [SEAT_COLOURS.get(seat, NEUTRAL) for seat in seats],
        "categories": [line for line, _ in facts.score_rows(end)],
        "log": [[asdict(line) for line in entry.lines] for entry in entries(record)],
        "lines": list(lines),
        "frames": frames,
    }
    template = Path(__file__).with_name("replay.html").read_text(encoding="utf-8")
    return template.replace("{{data}}", _packed(data))


def _stops(record: GameRecord, end: Game) -> Iterator[tuple[Game, int]]:
    """The position at every choice and solo opponent's turn, with the number of moves before it."""
    for played, (game, move) in enumerate(record.replay()):
        if not game.is_chance or ACT_OF[move] in (Act.CHRONOBOT_DIE, Act.AI_DIE):
            yield game, played
    yield end, len(record.moves)


def _chances(game: Game, win_chances: WinChances | None) -> list[float] | None:
    if win_chances is None or game.is_chance:
        return None
    if game.is_over:
        return game.win_shares()
    ordinary = game.clone()
    ordinary.state.manual_chance = False
    chances = win_chances(ordinary)
    return None if chances is None else [round(float(chance), 3) for chance in chances]


def _packed(data: dict[str, Any]) -> str:
    """Base64 holds no markup, so no name can break out of the page's script."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
