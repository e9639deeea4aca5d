"""The Chronobot's board."""

from anachrony_env.native.record import NONE
from anachrony_env.render import facts
from anachrony_env.render.picture.canvas import SMALL, Box
from anachrony_env.render.picture.icons import FAINT, NEUTRAL, PAPER, SHADE
from anachrony_env.render.picture.parts import Painter
from anachrony_env.render.picture.player_board import draw_anomaly, draw_holdings, draw_tracks
from anachrony_env.render.words import cards, terms
from anachrony_env.rules.names import COLUMNS, Row
from anachrony_env.rules.solo_names import CHRONOBOT_SPACES

_DIE = "M-8-8H8V8H-8z"


def draw_chronobot(pen: Painter, seat: int, box: Box) -> None:
    board, bot, inside = pen.values.chronobot, pen.state.players[seat], box.inset(7)
    holdings, tracks = inside.inset(0, 32).columns(3, 2, gap=20)
    draw_holdings(pen, seat, holdings)
    supply = board.supply_cost[bot.morale]
    draw_tracks(pen, seat, tracks.inset(0, 4), board.morale_vp, board.time_travel_vp, supply)
    _action_spaces(pen, Box(inside.x, box.y + 128, inside.width, 96))
    rows = Box(inside.x, box.y + 230, inside.width, 222).rows(len(Row))
    cells = [row.columns(1, 1, 1, 1.3, gap=4) for row in rows]
    for index, spot in enumerate(bot.spots):
        row, column = divmod(index, COLUMNS)
        _place(pen, spot.tile, cells[row][column], terms.ROWS[row])
    for row, tile in enumerate(pen.state.opponent.superprojects):
        _place(pen, tile, cells[row][-1], "Superproject")
    for place, cell in enumerate(cells[-1][-1].columns(1, 1, 1, gap=4)):
        if place < facts.anomalies_of(pen.state, seat):
            draw_anomaly(pen, cell)


def _place(pen: Painter, tile: int, box: Box, label: str) -> None:
    if tile == NONE:
        pen.vacancy(box, label)
    else:
        pen.tile(tile, box)


def _action_spaces(pen: Painter, box: Box) -> None:
    """The three loops of Actions, each token showing the die face that sets it off."""
    rows = box.rows(2)
    upper, lower = (row.columns(*[1] * 7, gap=12) for row in rows)
    # The long loop takes the lower row. Above it are the two short ones, and the way into it.
    cells = [*upper[:3], *lower, upper[4], *upper[5:]]
    spaces = pen.values.chronobot.spaces
    for space, (printed, cell) in enumerate(zip(spaces, cells, strict=True)):
        action, after = (
            cards.bot_action_text(pen.values, s.action) for s in (printed, spaces[printed.next])
        )
        tokens = facts.bot_tokens(pen.state, space)
        with pen.hover(f"Space {CHRONOBOT_SPACES[space]}: {action}. A token moves on to {after}."):
            pen.rect(cell, "#e3eaee" if tokens else SHADE, NEUTRAL if tokens else "none")
            label = action.removeprefix("Construct ").replace("Remove ", "Seal ")
            pen.text(label, cell.middle, cell.y + 11, SMALL, anchor="middle", width=cell.width)
            for place, token in enumerate(tokens):
                x, y = cell.middle + 24 * (place - (len(tokens) - 1) / 2), cell.y + 32
                pen.shape(_DIE, x, y, 24, NEUTRAL, NEUTRAL)
                pen.text(str(token), x, y, 14, PAPER, bold=True, anchor="middle")
        following = cells[printed.next]
        if following.y == cell.y and 0 < following.x - cell.right < 20:
            pen.symbol("->", cell.right + 6, cell.y + cell.height / 2, 12)
        else:
            mark = "M0-6V6M-4 2 0 6 4 2" if following.y > cell.y else "M6-5v8H-6M-2-1-6 3-2 7"
            pen.shape(mark, cell.right - 9, cell.bottom - 10, 14, "none", FAINT)
