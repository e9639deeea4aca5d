"""The solo opponents' boards, one file each."""

from anachrony_env.render.picture.canvas import Rect
from anachrony_env.render.picture.opponents import chronobot, chronossus, revised_chronobot
from anachrony_env.render.picture.parts import Painter

_BOARDS = {
    "chronobot": chronobot.draw,
    "revised_chronobot": revised_chronobot.draw,
    "chronossus": chronossus.draw,
}


def draw_opponent(pen: Painter, box: Rect) -> None:
    _BOARDS[pen.game.config.opponent](pen, box)
