"""The original Chronobot's board."""

from anachrony_env.render.picture.canvas import Rect
from anachrony_env.render.picture.opponents.board import draw_shared, draw_space
from anachrony_env.render.picture.parts import Painter
from anachrony_env.render.picture.player_board import draw_tracks
from anachrony_env.render.words.opponents.chronobot import action_name
from anachrony_env.rules.names import Asset
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.solo.chronobot import MAX_SUPERPROJECTS


def draw(pen: Painter, box: Rect) -> None:
    board, areas = pen.values.chronobot, draw_shared(pen, box, MAX_SUPERPROJECTS, Asset.WATER + 1)
    supply = board.supply_cost[pen.state.players[SEAT].morale]
    draw_tracks(pen, SEAT, areas.tracks, board.morale_vp, board.time_travel_vp, supply)
    upper, lower = (row.columns(*[1] * 7, gap=12) for row in areas.spaces.rows(2))
    # The long loop takes the lower row. Above it are the two short ones, and the way into it.
    cells = [*upper[:3], *lower, *upper[4:]]
    for space, (printed, cell) in enumerate(zip(board.spaces, cells, strict=True)):
        now, then = (
            action_name(pen.values, s.action) for s in (printed, board.spaces[printed.next])
        )
        tokens = [str(n) for n, place in enumerate(pen.state.chronobot.tokens, 1) if place == space]
        draw_space(pen, cell, now, tokens, cells[printed.next], then)
