"""The revised Chronobot's board."""

from anachrony_env.render.picture.canvas import SMALL, Rect
from anachrony_env.render.picture.icons import FAINT
from anachrony_env.render.picture.opponents.board import draw_shared, draw_space, draw_time_travel
from anachrony_env.render.picture.parts import Painter
from anachrony_env.render.words.opponents.actions import command_name
from anachrony_env.render.words.opponents.revised_chronobot import actions_taken
from anachrony_env.rules.solo.revised_chronobot import command_at, next_space, space_after
from anachrony_env.rules.solo_names import SHORT_LOOP, TOKENS


def draw(pen: Painter, box: Rect) -> None:
    state, values, chronobot = pen.state, pen.values, pen.state.revised_chronobot
    tracks, spaces, _ = draw_shared(pen, box, len(state.opponent.superprojects))
    draw_time_travel(pen, tracks, values.solo.time_travel_vp)
    pen.text(f"Actions: {actions_taken(pen.game)}", tracks.x, tracks.y + 55, SMALL, FAINT)
    upper, lower = spaces.rows(2)
    shares = [10 + len(command_name(command)) for command in values.revised_chronobot.long_loop]
    cells = upper.columns(*[1] * 6, gap=12)[:SHORT_LOOP] + lower.columns(*shares, gap=12)
    # Of two tokens on a space, the upper one is drawn on the right.
    order = sorted(range(len(TOKENS)), key=lambda token: chronobot.on_top[token])
    for space, cell in enumerate(cells):
        now, then = (
            command_name(command_at(values, each))
            for each in (space, next_space(state, values, space))
        )
        tokens = [TOKENS[token] for token in order if chronobot.tokens[token] == space]
        draw_space(pen, cell, now, tokens, cells[space_after(space)], then)
