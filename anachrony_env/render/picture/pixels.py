"""The picture as pixels. This needs the `render` extra."""

import io
import os
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from anachrony_env.errors import AnachronyError
from anachrony_env.game import Game
from anachrony_env.render.picture.table import table_svg

Pixels = NDArray[np.uint8]


def library(name: str) -> ModuleType:
    """One of the `render` extra's libraries."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        return import_module(name)
    except ModuleNotFoundError:
        raise AnachronyError(
            f"a picture in pixels needs {name}; install it with: pip install 'anachrony[render]'"
        ) from None


def table_png(game: Game, seat: int | None = None, players: Sequence[str] | None = None) -> bytes:
    """`table_svg` as a PNG file. It brings its own font, so it looks the same on any machine."""
    fonts = library("font_roboto").font_files
    return bytes(
        library("resvg_py").svg_to_bytes(
            svg_string=table_svg(game, seat, players),
            skip_system_fonts=True,
            font_files=[fonts["Roboto"], fonts["RobotoBold"]],
        )
    )


def table_pixels(
    game: Game, seat: int | None = None, players: Sequence[str] | None = None
) -> Pixels:
    """`table_svg` as an array of shape (height, width, 3)."""
    pygame = library("pygame")
    image = pygame.image.load(io.BytesIO(table_png(game, seat, players)), "table.png")
    pixels = np.frombuffer(pygame.image.tobytes(image, "RGB"), np.uint8)
    return pixels.reshape(image.get_height(), image.get_width(), 3).copy()
