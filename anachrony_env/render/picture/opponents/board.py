"""What every solo opponent's board has: holdings, buildings, and spaces with tokens on them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from anachrony_env.native.record import NONE
from anachrony_env.render.picture.canvas import SMALL, Rect
from anachrony_env.render.picture.icons import FAINT, NEUTRAL, PAPER, SHADE
from anachrony_env.render.picture.parts import Painter
from anachrony_env.render.picture.player_board import (
    GRID,
    GRID_TOP,
    draw_anomaly,
    draw_holdings,
    draw_track,
)
from anachrony_env.render.words import terms
from anachrony_env.rules.names import COLUMNS, RESOURCES, Row
from anachrony_env.rules.solo.actions import SEAT

OCCUPIED = "#e3eaee"
_DIE = "M-8-8H8V8H-8z"


class OwnAreas(NamedTuple):
    """Where an opponent draws what is its own."""

    tracks: Rect
    spaces: Rect
    foot: Rect


def draw_shared(pen: Painter, box: Rect, superprojects: int, assets: int = RESOURCES) -> OwnAreas:
    """`superprojects` is how many it may build, and `assets` how many kinds it can hold."""
    bot, inside = pen.state.players[SEAT], box.inset(7)
    holdings, tracks = inside.inset(0, 32).columns(3, 2, gap=20)
    draw_holdings(pen, SEAT, holdings, assets)
    grid = Rect(inside.x, box.y + GRID_TOP, inside.width, GRID)
    cells = [row.columns(1, 1, 1, 1.3, gap=4) for row in grid.rows(len(Row))]
    for index, spot in enumerate(bot.spots):
        row, column = divmod(index, COLUMNS)
        _place(pen, spot.tile, cells[row][column], terms.ROWS[row])
    for row in range(superprojects):
        _place(pen, pen.state.opponent.superprojects[row], cells[row][-1], "Superproject")
    for cell in cells[-1][-1].columns(1, 1, 1, gap=4)[: pen.state.opponent.anomalies]:
        draw_anomaly(pen, cell)
    spaces = Rect(inside.x, box.y + 128, inside.width, 96)
    return OwnAreas(tracks.inset(0, 4), spaces, Rect(inside.x, grid.bottom + 4, inside.width, 40))


def _place(pen: Painter, tile: int, box: Rect, label: str) -> None:
    if tile == NONE:
        pen.vacancy(box, label)
    else:
        pen.tile(tile, box)


def draw_time_travel(pen: Painter, box: Rect, vp: Iterable[int]) -> None:
    draw_track(pen, SEAT, box, "Time Travel", vp, pen.state.players[SEAT].time_travel)


def draw_token(pen: Painter, face: str, x: float, y: float, size: float = 24) -> None:
    """A token shows the die face that sets it off."""
    pen.shape(_DIE, x, y, size, NEUTRAL, NEUTRAL)
    pen.text(face, x, y, 14, PAPER, bold=True, anchor="middle")


def draw_space(
    pen: Painter, cell: Rect, action: str, tokens: Sequence[str], following: Rect, then: str
) -> None:
    """A space of a loop, with an arrow towards the `following` one, whose Action is `then`."""
    with pen.hover(f"{action}. A token moves on to {then}."):
        pen.rect(cell, OCCUPIED if tokens else SHADE, NEUTRAL if tokens else "none")
        label = action.removeprefix("Construct ").replace("Recruit Genius or ", "Genius/")
        pen.text(label, cell.middle, cell.y + 11, SMALL, anchor="middle", width=cell.width - 2)
        for place, token in enumerate(tokens):
            draw_token(pen, token, cell.middle + 24 * (place - (len(tokens) - 1) / 2), cell.y + 32)
    if following.y == cell.y and 0 < following.x - cell.right < 20:
        pen.symbol("->", cell.right + 6, cell.y + cell.height / 2, 12)
    else:
        mark = "M0-6V6M-4 2 0 6 4 2" if following.y > cell.y else "M6-5v8H-6M-2-1-6 3-2 7"
        pen.shape(mark, cell.right - 9, cell.bottom - 10, 14, "none", FAINT)
