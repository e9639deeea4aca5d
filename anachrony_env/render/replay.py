"""A record as one self-contained web page, with a picture of every turn."""

import base64
import gzip
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from anachrony_env.game import Game
from anachrony_env.records import GameRecord
from anachrony_env.render import facts
from anachrony_env.render.log import entries
from anachrony_env.render.picture.icons import NEUTRAL, SEAT_COLOURS
from anachrony_env.render.picture.parts import DrawnParts
from anachrony_env.render.picture.pointers import pointer_lines
from anachrony_env.render.picture.table import painted, svg_lines
from anachrony_env.render.words import seat_name
from anachrony_env.render.words.decisions import OPPONENT_TURNS
from anachrony_env.render.words.ending import ending
from anachrony_env.render.words.moves import line_text
from anachrony_env.render.words.options import options_text, stand_in_notes

__all__ = ["replay_html"]

WinChances = Callable[[Game], Sequence[float] | None]


@dataclass(frozen=True)
class Remark:
    """What a move, a roll or a draw gave a seat."""

    number: int
    """As in the log."""
    seat: int
    vp: float
    detail: str = ""
    better: tuple[int, ...] = ()
    """For a mistake, the better move and the rest of its turn."""


@dataclass(frozen=True)
class Commentary:
    """What a judge says of a game."""

    margins: Mapping[int, Sequence[float]] = field(default_factory=dict)
    """Each seat's expected final lead, by the number of moves played."""
    luck: Sequence[Remark] = ()
    mistakes: Sequence[Remark] | None = None
    """None if the moves were not reviewed."""
    summary: Sequence[str] = ()


def replay_html(
    record: GameRecord,
    win_chances: WinChances | None = None,
    note: str = "",
    smooth: bool = True,
    caveats: Sequence[str] = (),
    commentary: Commentary | None = None,
) -> str:
    """A record as one web page, with charts of the score and of the chances of winning.

    Args:
        record: The game.
        win_chances: Gives each seat's chance in a position, as an agent's method of this name does.
        note: The chart's caption.
        smooth: Whether to even out the line, for chances that depend on whose turn it is.
        caveats: Sentences to show under the chart.
        commentary: A judge's margins, mistakes and luck, which `replay_page` of `agents` supplies.
    """
    commentary = commentary or Commentary()
    end = record.last_position()
    stops = dict(_stops(record, end))
    seats = [seat_name(end.state, seat) for seat in range(end.state.seat_count)]
    mistakes = {remark.number - 1: remark.better for remark in commentary.mistakes or ()}
    # Pictures of one game share nearly all their lines, so each line is stored once.
    lines: dict[str, int] = {}
    drawn: DrawnParts = {}
    frames: list[dict[str, Any]] = []
    for played, game in stops.items():
        viewer = game.seat if game.seat >= 0 else None
        picture = svg_lines(*painted(game, viewer, record.players, drawn))
        if better := mistakes.get(played):
            picture[-1:-1] = pointer_lines(game, record.moves[played], better)
        frames.append(
            {
                "played": played,
                "era": game.era,
                "picture": [lines.setdefault(line, len(lines)) for line in picture],
                "scores": [vp for _, vp in facts.score_rows(game)],
                "better": line_text(game, better) if better else None,
            }
        )
    games = stops.values()
    charts = {
        "chances": _curve(games, (_chances(game, win_chances) for game in games), smooth),
        "margins": _curve(games, map(commentary.margins.get, stops), smooth=True),
        "scores": [frame["scores"][-1] for frame in frames],
    }
    data = {
        "charts": {name: curve for name, curve in charts.items() if any(curve[:-1] or curve)},
        "mistakes": commentary.mistakes,
        "luck": commentary.luck,
        "summary": commentary.summary,
        "ending": [*ending(end), facts.prompt(end)] if end.is_over else [],
        "title": options_text(end.config),
        "note": note,
        "caveats": [*caveats, *stand_in_notes(end.config)],
        "seats": seats,
        "players": facts.checked_names(end, record.players),
        "colours": [SEAT_COLOURS.get(seat, NEUTRAL) for seat in seats],
        "categories": [line for line, _ in facts.score_rows(end)],
        "log": [entry.lines for entry in entries(record)],
        "lines": list(lines),
        "frames": frames,
    }
    template = Path(__file__).with_name("replay.html").read_text(encoding="utf-8")
    return template.replace("{{data}}", _packed(data))


def _stops(record: GameRecord, end: Game) -> Iterator[tuple[int, Game]]:
    """The position at every choice and solo opponent's turn, after the number of moves played."""
    for played, (game, _) in enumerate(record.replay()):
        if not game.is_chance or game.state.task.kind in OPPONENT_TURNS:
            yield played, game
    yield len(record.moves), end


def _chances(game: Game, win_chances: WinChances | None) -> Sequence[float] | None:
    if win_chances is None or game.is_chance:
        return None
    if game.is_over:
        return game.win_shares()
    ordinary = game.clone()
    ordinary.state.manual_chance = False
    return win_chances(ordinary)


def _curve(
    games: Iterable[Game], estimates: Iterable[Sequence[float] | None], smooth: bool
) -> list[list[float] | None]:
    """The values to draw, by frame.

    An agent may judge from the side of the seat to move, and two sides can disagree widely. The
    mean of each side's latest estimate keeps that from showing as a zigzag.
    """
    latest: dict[int, Sequence[float]] = {}
    points: list[list[float] | None] = []
    for game, estimate in zip(games, estimates, strict=True):
        if estimate is None:
            points.append(None)
            continue
        if game.is_over or not smooth:
            latest.clear()
        latest[game.seat] = estimate
        points.append([round(fmean(sides), 3) for sides in zip(*latest.values(), strict=True)])
    return points


def _packed(data: dict[str, Any]) -> str:
    """Base64 holds no markup, so no name can break out of the page's script."""
    text = json.dumps(data, separators=(",", ":"), default=vars)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
