"""The things that several areas of the picture draw: panels, tiles, seat markers and tracks."""

from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

from anachrony_env.game import Game
from anachrony_env.render.picture.canvas import LARGE, NORMAL, SMALL, Canvas, Rect
from anachrony_env.render.picture.icons import (
    FAINT,
    HEXAGON,
    INK,
    LINE,
    NEUTRAL,
    PAPER,
    SEAT_COLOURS,
    SHADE,
    TILE_COLOURS,
)
from anachrony_env.render.words import cards
from anachrony_env.render.words.terms import card_name, seat_name
from anachrony_env.rules.names import BUILDINGS_PER_ROW, CARDS, FIRST_SUPERPROJECT

Draw = TypeVar("Draw", bound=Callable[..., None])
DrawnParts: TypeAlias = dict[Hashable, list[str]]
"""The SVG of the parts that earlier pictures of one game had."""


def reads(depends_on: Callable[..., list[Any]]) -> Callable[[Draw], Draw]:
    """Marks a part that changes only with the fields in `depends_on(state, *arguments)`.

    A move changes few parts, so a replay draws each of them once.
    """

    def decorate(draw: Draw) -> Draw:
        @wraps(draw)
        def reuse(pen: "Painter", *arguments: Any, **keywords: Any) -> None:
            if pen.drawn is None:
                draw(pen, *arguments, **keywords)
                return
            fields = depends_on(pen.state, *arguments)
            seen = (field if isinstance(field, int) else bytes(field) for field in fields)
            key = draw, arguments, *keywords.items(), pen.paths, *seen
            if key in pen.drawn:
                pen.lines += pen.drawn[key]
                return
            start = len(pen.lines)
            draw(pen, *arguments, **keywords)
            pen.drawn[key] = pen.lines[start:]

        return cast(Draw, reuse)

    return decorate


class Painter(Canvas):
    """A canvas that knows the game, and the seat whose secrets it may show.

    With `drawn`, only its `lines` are complete.
    """

    def __init__(self, game: Game, viewer: int | None, drawn: DrawnParts | None = None) -> None:
        super().__init__()
        self.game, self.state, self.values, self.viewer = game, game.state, game.box, viewer
        self.score_sheet = game.score_sheet()
        self.paths = tuple(player.path for player in game.state.players)
        self.drawn = drawn
        self.places: dict[tuple[str, int | str], Rect] = {}
        """Where things lie that a move can concern, such as `("tile", 7)`."""

    def colour(self, seat: int) -> str:
        return SEAT_COLOURS.get(seat_name(self.state, seat), NEUTRAL)

    def panel(self, box: Rect, heading: str, help_text: str = "") -> Rect:
        """A titled panel. Returns the room under the title."""
        self.places["panel", heading] = box
        with self.hover(help_text):
            self.rect(box)
            self.text(heading, box.x + 10, box.y + 15, LARGE, bold=True)
        return box.inset(8, 28, 6)

    def marker(self, seat: int, x: float, y: float, size: float = 20) -> None:
        """A seat's piece: its initial on its colour."""
        name = seat_name(self.state, seat)
        with self.hover(name):
            self.shape(HEXAGON, x, y, size, self.colour(seat), PAPER)
            self.text(name[0], x, y, round(size * 0.56), PAPER, bold=True, anchor="middle")

    def amount(self, name: str, count: int, x: float, y: float, size: float = 18) -> None:
        """A symbol and how many there are, faded at zero."""
        with self.hover(name):
            self.symbol(name, x + size / 2, y, size, faded=not count)
            self.text(str(count), x + size + 3, y, LARGE, INK if count else LINE, bold=True)

    def symbols(
        self, symbols: Sequence[str], x: float, y: float, width: float, size: int = 18
    ) -> None:
        """A row of pieces, which overlap if they must."""
        pitch = min(size + 2, (width - size) / max(1, len(symbols) - 1))
        for place, name in enumerate(symbols):
            with self.hover(name):
                self.symbol(name, x + size / 2 + place * pitch, y, size)

    def points(self, vp: int, right: float, y: float) -> None:
        self.symbol("VP", right - 7, y, 13)
        self.text(str(vp), right - 15, y, NORMAL, bold=True, anchor="end")

    @reads(lambda *_: [])
    def tile(self, tile: int, box: Rect, lines: int = 2, reserve: float = 0) -> None:
        """A building or Superproject. `reserve` keeps room in its title for a Worker."""
        self.places["tile", tile] = box
        name, room = card_name(tile), box.width - 36 - reserve
        if tile < FIRST_SUPERPROJECT and box.width < 128:
            name = CARDS[tile]
        size = LARGE - 0.5 if lines > 2 else SMALL
        with self.hover(cards.card_text(self.values, tile)):
            self.rect(box, TILE_COLOURS[min(tile, FIRST_SUPERPROJECT) // BUILDINGS_PER_ROW])
            self.text(name, box.x + 5, box.y + 11, SMALL, bold=True, width=room)
            self.points(self.values.cards[tile].vp, box.right - 3, box.y + 11)
            self.flow(
                cards.ability_text(self.values, tile, brief=True), box.inset(5, 19), lines, size
            )

    def vacancy(self, box: Rect, text: str = "") -> None:
        self.rect(box, SHADE, LINE, dashed=True)
        self.text(text, box.middle, box.y + box.height / 2, SMALL, FAINT, anchor="middle")

    def track(self, box: Rect, spaces: Sequence[str], position: int, colour: str) -> None:
        cells = box.columns(*[1] * len(spaces), gap=1)
        for index, (cell, label) in enumerate(zip(cells, spaces, strict=True)):
            here = index == position
            self.rect(cell, colour if here else SHADE, "none")
            y, ink = cell.y + cell.height / 2, PAPER if here else FAINT
            self.text(label, cell.middle, y, SMALL, ink, bold=here, anchor="middle")
