"""Frames and labels that point out on the table a move that was played, and a better one."""

from collections.abc import Sequence

from anachrony_env.game import Game
from anachrony_env.render.picture.canvas import Canvas, Rect, text_width
from anachrony_env.render.picture.icons import ALARM, PAPER
from anachrony_env.render.picture.parts import Painter
from anachrony_env.render.picture.table import WIDTH, painted
from anachrony_env.render.words.moves import line_text, move_name
from anachrony_env.rules import names
from anachrony_env.rules.moves import ACT_OF, ARG_OF, POWER_UP_ACTS, SPACE_OF, Act
from anachrony_env.rules.vocabulary import Do

BETTER = "#00796b"
_LABEL_SIZE = 20
_LABEL_HEIGHT = 32
_PANELS = {Do.MINE: "Mine", Do.RECRUIT: "Recruit", Do.RESEARCH: "Research"}
_SPOT_ACTS = (Act.PLACE_SUPERPROJECT, Act.PLACE_ANOMALY, Act.REMOVE_ANOMALY, Act.GIVE_UP)


def pointer_lines(game: Game, played: int, better: Sequence[int]) -> list[str]:
    """SVG to lay over this position's picture. `better` is a move and the rest of its turn."""
    table, _ = painted(game, game.seat, None)
    holdings = table.places["holdings", game.seat]
    asked_at = table.places.get(("panel", _PANELS.get(Do(game.state.task.kind), "")), holdings)
    wrong = (_place_of(table, played) or asked_at).inset(-2, -2, -2)
    right = (_place_of(table, better[0]) or asked_at).inset(-6, -6, -6)
    pen = Canvas()
    pen.rect(wrong, "none", ALARM, weight=4, dashed=True)
    pen.rect(right, "none", BETTER, weight=5)
    for place in filter(None, (_place_of(table, move) for move in better[1:])):
        pen.rect(place.inset(-2, -2, -2), "none", BETTER, weight=4)
    # Each label lies on the side that faces away from the other frame.
    is_above = right.y <= wrong.y
    _label(pen, f"Played: {move_name(game, played)}", wrong, ALARM, is_above=not is_above)
    _label(pen, f"Better: {line_text(game, better)}", right, BETTER, is_above=is_above)
    return ['<g id="pointers" pointer-events="none">', *pen.lines, "</g>"]


def _place_of(table: Painter, move: int) -> Rect | None:
    seat = table.game.seat
    me = table.state.players[seat]
    act = ACT_OF[move]
    arg = ARG_OF[move]
    key: tuple[str, int]
    if act == Act.PLACE:
        key = "space", SPACE_OF[arg]
    elif act in (Act.BUILD, Act.USE) and arg < names.FIRST_LEADER:
        key = "tile", arg
    elif act == Act.LEADER or (act == Act.USE and arg < names.FIRST_ADVENTURE):
        key = "leader", seat
    elif act == Act.USE:
        key = "board actions", seat
    elif act in (Act.FINISH_POWER_UP, *POWER_UP_ACTS):
        key = "slots", seat
    elif act in _SPOT_ACTS:
        key = names.SPOTS[arg], seat
    elif act == Act.WARP:
        key = "era", table.state.era
    elif act == Act.FOCUS:
        key = "era", arg
    elif act == Act.RETRIEVE:
        key = "era", me.warps[arg]
    else:
        return None
    return table.places.get(key)


def _label(pen: Canvas, text: str, frame: Rect, colour: str, is_above: bool) -> None:
    width = min(text_width(text, _LABEL_SIZE, bold=True) + 20, WIDTH - 8)
    x = max(4, min(frame.x, WIDTH - 4 - width))
    y = frame.y - _LABEL_HEIGHT if is_above else frame.bottom
    pen.rect(Rect(x, y, width, _LABEL_HEIGHT), colour, PAPER)
    pen.text(text, x + 10, y + _LABEL_HEIGHT / 2, _LABEL_SIZE, PAPER, bold=True, width=width - 20)
