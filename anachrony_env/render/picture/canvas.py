"""A small SVG writer: boxes, symbols, and text that flows around symbols within a width."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from html import escape
from typing import NamedTuple

from wcwidth import iter_graphemes

from anachrony_env.render.picture.icons import INK, LINE, PAPER, SYMBOLS, symbol_id

GAP = 8
SMALL, NORMAL, LARGE = 11.5, 12.5, 14
_SQUEEZE = 1.15
"""Text up to this much too wide is narrowed, and anything wider is cut."""
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}

# The widths of Roboto's letters, in ems. Any other letter is taken as 0.55, or 1 beyond Latin.
_LETTERS = {
    0.25: " !',.:;I[]ijl|",
    0.33: '"-`()frt{}',
    0.45: "/*?_y",
    0.5: "cksvxz",
    0.63: "#&BRSTYZACDKPUVX",
    0.72: "GHNOQ%w",
    0.88: "M@Wm",
}
_EMS = {letter: ems for ems, letters in _LETTERS.items() for letter in letters}
_NAMES = "|".join(map(re.escape, sorted(SYMBOLS, key=len, reverse=True)))
_SYMBOL = re.compile(rf"(?:(?<=[\dX]) )?({_NAMES})(?:e?s\b)?(?![a-z]| \(| step| pen)")


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def middle(self) -> float:
        return self.x + self.width / 2

    def inset(self, side: float, top: float = 0, bottom: float = 0) -> "Rect":
        return Rect(self.x + side, self.y + top, self.width - 2 * side, self.height - top - bottom)

    def columns(self, *shares: float, gap: float = GAP) -> list["Rect"]:
        """Boxes side by side, as wide as their shares."""
        unit, x, boxes = (self.width - gap * (len(shares) - 1)) / sum(shares), self.x, []
        for share in shares:
            boxes.append(Rect(x, self.y, share * unit, self.height))
            x += share * unit + gap
        return boxes

    def rows(self, count: int, gap: float = 4) -> list["Rect"]:
        height = (self.height - gap * (count - 1)) / count
        return [Rect(self.x, self.y + i * (height + gap), self.width, height) for i in range(count)]


@lru_cache(4096)
def text_width(text: str, size: float, bold: bool = False) -> float:
    letters = iter_graphemes(text)
    ems = sum(_EMS.get(letter, 0.55 if letter < "\u2000" else 1) for letter in letters)
    return ems * size * (1.03 if bold else 1)


@lru_cache(8192)
def _n(number: float) -> str:
    return f"{round(number, 1):g}"


def _piece_width(piece: str, size: float) -> float:
    return size + 4 if piece.startswith("\0") else text_width(piece, size)


@lru_cache(4096)
def _wrapped(text: str, width: float, size: float, most: int) -> tuple[tuple[str, ...], ...]:
    """Lines of pieces. A piece is a run of text, or a NUL and the name of a symbol."""
    marked = _SYMBOL.sub(lambda match: f"\1\0{match[1].replace(' ', '~')}\1", text)
    marked = re.sub(r"\b(range|First) ", r"\1~", marked)
    lines: list[list[str]] = [[]]
    used = 0.0
    # A symbol needs no comma after it to stand apart.
    for word in marked.replace("\1,", "\1").split(" "):
        pieces = [piece.replace("~", " ") for piece in word.split("\1") if piece]
        needed = sum(_piece_width(piece, size) for piece in pieces)
        if lines[-1] and used + needed > width:
            if len(lines) == most:
                lines[-1].append("…")
                break
            lines.append([])
            used = 0
        lines[-1] += [" "] * bool(lines[-1]) + pieces
        used += needed + text_width(" ", size)
    joined = ("".join(f"\1{p}\1" if p[0] == "\0" else p for p in line) for line in lines)
    return tuple(tuple(filter(None, line.split("\1"))) for line in joined)


class Mark(NamedTuple):
    """One SVG element. Apart from its place, it is a `pattern` with a `%s` for x and one for y."""

    element: str
    pattern: str
    x: float
    y: float
    reach: Rect
    """A box around all that it paints, measured from its place."""


def _mark(pattern: str, x: float, y: float, reach: Rect) -> Mark:
    return Mark(pattern % (_n(x), _n(y)), pattern, round(x, 1), round(y, 1), reach)


@lru_cache(2048)
def _rect(box: Rect, fill: str, stroke: str, weight: float, dashed: bool) -> Mark:
    size = f'width="{_n(box.width)}" height="{_n(box.height)}"'
    style = f'fill="{fill}" stroke="{stroke}"' + f' stroke-width="{weight}"' * (weight != 1)
    style += ' stroke-dasharray="4 3"' * dashed
    reach = Rect(-weight, -weight, box.width + 2 * weight, box.height + 2 * weight)
    return _mark(f'<rect x="%s" y="%s" {size} rx="5" {style}/>', box.x, box.y, reach)


@lru_cache(8192)
def _scaled(opening: str, style: str, x: float, y: float, size: float) -> Mark:
    """An element that is drawn in about a square of side 20, scaled to `size`."""
    pattern = f'<{opening} transform="translate(%s %s) scale({size / 20:g})"{style}/>'
    return _mark(pattern, x, y, Rect(-size, -size, 2 * size, 2 * size))


@lru_cache(8192)
def _text(
    text: str, x: float, y: float, size: float, colour: str, bold: bool, anchor: str, width: float
) -> tuple[Mark, float]:
    letters = list(iter_graphemes(text))[:300]
    while letters and text != letters[0] and text_width(text, size, bold) > _SQUEEZE * width:
        letters.pop()
        text = "".join(letters) + "…"
    length = min(text_width(text, size, bold), max(width, 1))
    # A fixed length keeps the layout whichever font the viewer has.
    style = f' textLength="{_n(length)}" lengthAdjust="spacingAndGlyphs"' * (len(text) > 1)
    style += f' fill="{colour}"' * (colour != INK) + ' font-weight="700"' * bold
    style += f' text-anchor="{anchor}"' * (anchor != "start")
    shown = escape(text).replace("%", "%%")
    pattern = f'<text x="%s" y="%s" font-size="{_n(size)}"{style}>{shown}</text>'
    reach = Rect(-_ANCHORS[anchor] * length - size, -1.5 * size, length + 2 * size, 2 * size)
    return _mark(pattern, x, y + size * 0.35, reach), length


class Canvas:
    """Collects `marks`, and their SVG as `lines`, of which two pictures share the equal ones."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self.lines: list[str] = []

    def _draw(self, mark: Mark) -> None:
        self.marks.append(mark)
        self.lines.append(mark.element)

    @contextmanager
    def hover(self, text: str) -> Iterator[None]:
        """What is drawn inside shows this text under the pointer."""
        start = len(self.lines)
        yield
        if text:
            self.lines[start:] = [
                f"<g><title>{escape(text)}</title>{''.join(self.lines[start:])}</g>"
            ]

    def rect(
        self,
        box: Rect,
        fill: str = PAPER,
        stroke: str = LINE,
        weight: float = 1,
        dashed: bool = False,
    ) -> None:
        self._draw(_rect(box, fill, stroke, weight, dashed))

    def shape(
        self, path: str, x: float, y: float, size: float, fill: str, stroke: str = INK
    ) -> None:
        """A path that is drawn in a square of side 20, scaled to `size`."""
        style = f' fill="{fill}" stroke="{stroke}" stroke-width="{24 / size:.2f}"'
        self._draw(_scaled(f'path d="{path}"', f'{style} stroke-linejoin="round"', x, y, size))

    def symbol(self, name: str, x: float, y: float, size: float = 18, faded: bool = False) -> None:
        self._draw(_scaled(f'use href="#{symbol_id(name)}"', ' opacity=".25"' * faded, x, y, size))

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: float = NORMAL,
        colour: str = INK,
        *,
        bold: bool = False,
        anchor: str = "start",
        width: float = 9999,
    ) -> float:
        """One line, centred on `y` and cut to `width`. Returns how wide it is."""
        mark, length = _text(text, x, y, size, colour, bold, anchor, width)
        if text:
            self._draw(mark)
        return length

    def flow(
        self,
        text: str,
        box: Rect,
        lines: int = 1,
        size: float = SMALL,
        colour: str = INK,
        centred: bool = False,
    ) -> None:
        """Text from the top of a box, with a symbol in place of each piece's name."""
        for row, line in enumerate(_wrapped(text, box.width, size, lines)):
            widths = [_piece_width(piece, size) for piece in line]
            x, y = (
                box.middle - sum(widths) / 2 if centred else box.x,
                box.y + (row + 0.5) * (size + 4),
            )
            for piece, width in zip(line, widths, strict=True):
                if piece[0] == "\0":
                    self.symbol(piece[1:], x + width / 2, y, size + 3)
                else:
                    indent = text_width(" ", size) * piece.startswith(" ")
                    self.text(piece.strip(), x + indent, y, size, colour)
                x += width
