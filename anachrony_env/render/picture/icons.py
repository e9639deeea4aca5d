"""The picture's colours and symbols. No two symbols differ only in colour."""

import re
from functools import cache

from anachrony_env.render.words import terms

INK, FAINT, LINE = "#1f2933", "#5b6673", "#cfd4da"
TABLE, PAPER, SHADE, ALARM = "#ecebe6", "#ffffff", "#f4f4f1", "#b3261e"
SEAT_COLOURS = {
    "Harmony": "#2e7d32",
    "Dominance": "#b3261e",
    "Progress": "#1565c0",
    "Salvation": "#8a6400",
}
NEUTRAL = "#455a64"
TILE_COLOURS = ("#ece3f7", "#fbe5d0", "#d9edf9", "#e0f0d8", "#fcf1c2")
"""The four building types, then Superprojects."""

HEXAGON = "M-10 0-5-8.7h10L10 0 5 8.7H-5z"
STAR = "M0-10 3-3.8 9.8-3 4.8 1.8 6 8.6 0 5.3-6 8.6-4.8 1.8-9.8-3-3-3.8z"
_CUBE = "M-8-8H8V8H-8z"
_PAWN = "M-8.5 9V-1a8.5 8.5 0 0 1 17 0V9z"
_SHIELD = "M-8.5-9H8.5V0C8.5 5 4 8.5 0 10-4 8.5-8.5 5-8.5 0z"
_STRIPES = ((-9, "#cfd6dc"), (-3, "#a5db6e"), (3, "#ffd24a"))
_DISC = "M-9 0a9 9 0 1 0 18 0A9 9 0 1 0-9 0z"
_SHAPES = (_DISC, "M0-11 11.5 9h-23z", "M-8.5-8.5h17v17h-17z")
_ICON_LETTERS = ("Ti", "W", "G", "Te", "S")


def _symbol(
    path: str, fill: str, mark: str = "", ink: str = INK, size: int = 12, y: int = 4
) -> str:
    shape = f'<path d="{path}" fill="{fill}" stroke="{INK}" stroke-linejoin="round"/>'
    style = f'font-size="{size}" font-weight="700" text-anchor="middle" fill="{ink}"'
    return shape + (f'<text y="{y}.3" {style}>{mark}</text>' if mark else "")


def _strokes(path: str, colour: str = INK) -> str:
    style = 'stroke-width="2" stroke-linecap="round" stroke-linejoin="round"'
    return f'<path d="{path}" fill="none" stroke="{colour}" {style}/>'


PIECES = {
    "Titanium": _symbol(_CUBE, "#cfd6dc", "T"),
    "Uranium": _symbol(_CUBE, "#a5db6e", "U"),
    "Gold": _symbol(_CUBE, "#ffd24a", "G"),
    "Neutronium": _symbol(_CUBE, "#7b4bb7", "N", PAPER),
    "T/U/G": "".join(_symbol(f"M{x}-8h6V8h-6z", fill) for x, fill in _STRIPES),
    "Water": _symbol("M0-10C3-5 7-1 7 3A7 6.5 0 0 1-7 3C-7-1-3-5 0-10z", "#54b3f0"),
    "Energy Core": _symbol("M3-10-7 2h6l-2 8L7-2H1z", "#ff9838"),
    "Scientist": _symbol(_PAWN, "#bfe6f5", "S", y=5),
    "Engineer": _symbol(_PAWN, "#ffcf9e", "E", y=5),
    "Administrator": _symbol(_PAWN, "#f6c1dc", "A", y=5),
    "Genius": _symbol(_PAWN, "#37474f", "G", PAPER, y=5),
    "Worker": _symbol(_PAWN, PAPER, "?", y=5),
    "Exosuit": _symbol(HEXAGON, "#9fb3c0", "X", size=11),
    "Guardian": _symbol(_SHIELD, "#7fd6c2") + _strokes("M0-5V5M-4-1H4"),
    "VP": _symbol(STAR, "#ffd24a"),
    "Paradox": _symbol("M0-10 9 0 0 10-9 0z", "#ffb4a9", "!"),
    "Morale": _symbol("M0 9C-14-1-6-13 0-4 6-13 14-1 0 9z", "#f48fa0"),
    "Motivated": _strokes("M-5 0 0-5 5 0M-5 6 0 1 5 6", "#2e7d32"),
}
"""The symbols in the legend. Each is drawn in a square of side 20 around the origin."""

SYMBOLS = {
    **PIECES,
    "->": _strokes("M-7 0H7M2-5 7 0 2 5", FAINT),
    **{name: _symbol(path, "#d5f0ec") for name, path in zip(terms.SHAPES, _SHAPES, strict=True)},
    **{
        f"{icon} {name}": _symbol(
            path, "#d5f0ec", letters, size=10, y=6 if name == "triangle" else 3
        )
        for name, path in zip(terms.SHAPES, _SHAPES, strict=True)
        for icon, letters in zip(terms.ICONS, _ICON_LETTERS, strict=False)
    },
}
ICON_LEGEND = ", ".join(map(" ".join, zip(_ICON_LETTERS, terms.ICONS, strict=False)))


@cache
def symbol_id(name: str) -> str:
    return "an-" + re.sub(r"\W", "", name.replace("->", "arrow")).lower()


@cache
def definitions() -> str:
    symbols = "".join(f'<g id="{symbol_id(name)}">{art}</g>' for name, art in SYMBOLS.items())
    return f"<defs>{symbols}</defs>"
