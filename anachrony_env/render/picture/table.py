"""The whole table as one SVG drawing."""

from collections.abc import Sequence
from html import escape

from anachrony_env.game import Game
from anachrony_env.render import facts
from anachrony_env.render.picture import icons
from anachrony_env.render.picture.canvas import GAP, NORMAL, Rect, text_width
from anachrony_env.render.picture.icons import ALARM, FAINT, INK, PAPER, TABLE
from anachrony_env.render.picture.main_board import (
    ACTIONS_HEIGHT,
    OFFERS_HEIGHT,
    draw_actions,
    draw_offers,
    draw_score_sheet,
)
from anachrony_env.render.picture.modules import MODULES_HEIGHT, draw_modules
from anachrony_env.render.picture.opponents import draw_opponent
from anachrony_env.render.picture.parts import DrawnParts, Painter, reads
from anachrony_env.render.picture.player_board import board_height, draw_frame, draw_player
from anachrony_env.render.picture.timeline import draw_timeline, timeline_height
from anachrony_env.render.words.ending import ending, era_warning, tie_break, why_it_ended
from anachrony_env.render.words.options import options_text, solo_notes

WIDTH = 1440
FONTS = "Roboto, Helvetica, Arial, 'Liberation Sans', sans-serif"
_MARGIN = 12


def table_svg(game: Game, seat: int | None = None, players: Sequence[str] | None = None) -> str:
    """The table as a picture, whose size depends only on the configuration.

    Args:
        game: The position.
        seat: Whose secrets it shows. None is a spectator, who sees nobody's.
        players: One name a player, to write on the boards.
    """
    return "\n".join(svg_lines(*painted(game, seat, players)))


def svg_lines(pen: Painter, height: int) -> list[str]:
    summary = f"Anachrony. {facts.heading(pen.state)}. {facts.prompt(pen.game)}"
    return [
        svg_tag(WIDTH, height),
        f"<desc>{escape(summary)}</desc>",
        f'{icons.definitions()}<rect width="{WIDTH}" height="{height}" fill="{TABLE}"/>',
        *pen.lines,
        "</svg>\n",
    ]


def svg_tag(width: int, height: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
        f' width="{width}" height="{height}" font-family="{FONTS}" fill="{INK}"'
        ' style="max-width:100%;height:auto">'
    )


def painted(
    game: Game, seat: int | None, players: Sequence[str] | None, drawn: DrawnParts | None = None
) -> tuple[Painter, int]:
    """A canvas with all that lies on the table, and its height."""
    pen, state = Painter(game, facts.checked_viewer(game, seat), drawn), game.state
    names = facts.checked_names(game, players)
    y: float = _MARGIN

    def band(height: float) -> Rect:
        nonlocal y
        y += height + GAP
        return Rect(_MARGIN, y - height - GAP, WIDTH - 2 * _MARGIN, height)

    _header(pen, band(34))
    draw_timeline(pen, band(timeline_height(state)))
    draw_actions(pen, band(ACTIONS_HEIGHT))
    (draw_score_sheet if game.is_over else draw_offers)(pen, band(OFFERS_HEIGHT))
    if game.config.modules:
        draw_modules(pen, band(MODULES_HEIGHT))
    for owner, box in enumerate(band(board_height(state)).columns(*[1] * state.seat_count)):
        draw_frame(pen, owner, names[owner], box)
        if owner >= state.player_count:
            draw_opponent(pen, box)
        elif facts.is_laid_out(state, owner):
            draw_player(pen, owner, box)
    _legend(pen, band(16))
    return pen, round(y / 2) * 2  # Video encoders need an even size.


def _header(pen: Painter, box: Rect) -> None:
    game, y = pen.game, box.y + box.height / 2
    pen.rect(box, INK, INK)
    left = box.x + 36 + pen.text(facts.heading(pen.state), box.x + 12, y, 17, PAPER, bold=True)
    if warning := era_warning(game):
        width = text_width(warning, NORMAL, bold=True) + 16
        pen.rect(Rect(left - 12, y - 11, width, 22), ALARM, "none")
        left += 16 + pen.text(warning, left - 4, y, NORMAL, PAPER, bold=True)
    notes = [why_it_ended(game), tie_break(game)] if game.is_over else facts.under_way(game)
    prompt = ". ".join(filter(None, [facts.prompt(game), *notes]))
    with pen.hover(" ".join(ending(game))):
        left += 24 + pen.text(prompt, left, y, 15, "#ffe08a", width=box.right - left - 120)
    options = options_text(pen.game.config)
    with pen.hover(" ".join([f"{options}.", *solo_notes(pen.game.config)])):
        pen.text(
            options, box.right - 12, y, NORMAL, "#c5ced6", anchor="end", width=box.right - left
        )


@reads(lambda *_: [])
def _legend(pen: Painter, box: Rect) -> None:
    x, y = box.x, box.y + 7
    for name in icons.PIECES:
        pen.symbol(name, x + 8, y, 15)
        x += 25 + pen.text(name, x + 18, y, 10.5, FAINT)
    with pen.hover(f"A Breakthrough's letter is its icon: {icons.ICON_LEGEND}"):
        pen.flow(
            "circle triangle square Breakthroughs", Rect(x, y - 8, 200, 16), size=10.5, colour=FAINT
        )
