"""The picture as pixels. This needs the `render` extra."""

import io
import os
from collections.abc import Sequence
from importlib import import_module
from math import ceil, floor
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anachrony_env.errors import AnachronyError
from anachrony_env.game import Game
from anachrony_env.render.picture.canvas import Mark
from anachrony_env.render.picture.icons import TABLE, definitions
from anachrony_env.render.picture.table import WIDTH, painted, svg_tag

Pixels = NDArray[np.uint8]
SPRITE_BYTES = 64 * 2**20
"""Past this, the sprites are dropped and drawn again as they are needed."""
_MASKS = (0xFF, 0xFF00, 0xFF0000, 0)
"""A PNG's order of colours. Pasting is fast only between surfaces that agree on it."""


def library(name: str) -> ModuleType:
    """One of the `render` extra's libraries."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        return import_module(name)
    except ModuleNotFoundError:
        raise AnachronyError(
            f"a picture in pixels needs {name}; install it with: pip install 'anachrony[render]'"
        ) from None


def checked_pygame() -> ModuleType:
    """pygame, if all the libraries that draw are there."""
    pygame, *_ = map(library, ("pygame", "resvg_py", "font_roboto"))
    return pygame


class _Sprites:
    """The marks drawn so far. Each is drawn alone, so no frame depends on those before it."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, int, int], tuple[Any, int, int]] = {}
        self._bytes = 0

    def placed(self, mark: Mark) -> tuple[Any, tuple[int, int]]:
        """The mark's sprite, and where its corner goes."""
        x, x_tenths = divmod(round(10 * mark.x), 10)
        y, y_tenths = divmod(round(10 * mark.y), 10)
        key = (mark.pattern, x_tenths, y_tenths)
        if (found := self._kept.get(key)) is None:
            if self._bytes > SPRITE_BYTES:
                self._kept, self._bytes = {}, 0
            found = self._kept[key] = _sprite(mark, x_tenths / 10, y_tenths / 10)
            self._bytes += 4 * found[0].width * found[0].height
        sprite, left, top = found
        return sprite, (x + left, y + top)


_SPRITES = _Sprites()


def _sprite(mark: Mark, x: float, y: float) -> tuple[Any, int, int]:
    """The mark at (x, y) on a clear ground, and where the corner of that ground lies."""
    left, top = floor(mark.reach.x), floor(mark.reach.y)
    svg = svg_tag(ceil(mark.reach.right + x) - left, ceil(mark.reach.bottom + y) - top)
    if mark.pattern.startswith("<use"):
        svg += definitions()
    fonts = library("font_roboto").font_files
    png = library("resvg_py").svg_to_bytes(
        svg_string=svg + mark.pattern % (x - left, y - top) + "</svg>",
        skip_system_fonts=True,
        font_files=[fonts["Roboto"], fonts["RobotoBold"]],
    )
    return library("pygame").image.load(io.BytesIO(png), "mark.png"), left, top


def table_surface(game: Game, seat: int | None, players: Sequence[str] | None = None) -> Any:
    """`table_svg` as a surface of pygame's.

    Drawing outlines is slow, and nearly every mark has been seen before, so marks are pasted.
    """
    pen, height = painted(game, seat, players)
    surface = checked_pygame().Surface((WIDTH, height), 0, 32, _MASKS)
    surface.fill(TABLE)
    surface.fblits(map(_SPRITES.placed, pen.marks))
    return surface


def table_png(game: Game, seat: int | None = None, players: Sequence[str] | None = None) -> bytes:
    """`table_svg` as a PNG file. It brings its own font, so it looks the same on any machine."""
    file = io.BytesIO()
    library("pygame").image.save(table_surface(game, seat, players), file, "table.png")
    return file.getvalue()


def table_pixels(
    game: Game, seat: int | None = None, players: Sequence[str] | None = None
) -> Pixels:
    """`table_svg` as an array of shape (height, width, 3)."""
    surface = table_surface(game, seat, players)
    pixels = np.empty((surface.height, surface.width, 3), np.uint8)
    library("pygame").image.frombuffer(pixels.data, surface.size, "RGB").blit(surface, (0, 0))
    return pixels
