import io

import font_roboto
import numpy as np
import pygame
import pytest
import resvg_py

import anachrony_env as an
from anachrony_env.render import table_pixels, table_png, table_svg
from anachrony_env.render.picture import pixels
from tests.golden.playthroughs import GAMES, record_of


def decoded(png):
    return pygame.surfarray.array3d(pygame.image.load(io.BytesIO(png))).swapaxes(0, 1)


def assert_shows_the_svg(game, **options):
    """The whole drawing, made in one go, differs by rounding and in a few pixels of its edges."""
    fonts = [font_roboto.font_files[name] for name in ("Roboto", "RobotoBold")]
    whole = resvg_py.svg_to_bytes(
        svg_string=table_svg(game, **options), skip_system_fonts=True, font_files=fonts
    )
    gaps = np.abs(table_pixels(game, **options).astype(np.int16) - decoded(whole))
    assert gaps.max() < 128
    assert (gaps.max(axis=2) > 4).sum() < 50


@pytest.mark.parametrize("name", list(GAMES)[::3])
def test_the_pixels_are_the_svg(name):
    games = [game for game, _ in record_of(name).replay()]
    assert_shows_the_svg(games[len(games) * 2 // 3], seat=0)


def test_any_name_is_drawn_whole_and_as_text():
    names = ["100% %s <use/> &", "W" * 200, "Ågjy Ẫ", "W"]
    game = an.Game(seed=0)
    assert_shows_the_svg(game, players=names)
    assert "100% %s &lt;use/&gt; &amp;" in table_svg(game, players=names)


def test_the_pixels_show_text_without_the_systems_fonts():
    game = an.Game(an.GameConfig(players=1), seed=0)
    plain, named = table_pixels(game), table_pixels(game, players=["Somebody"])
    assert plain.dtype == np.uint8
    assert plain.shape[1:] == (1440, 3)
    assert (plain != named).any()


def test_the_png_has_the_same_pixels():
    game = an.Game(seed=0)
    assert (decoded(table_png(game)) == table_pixels(game)).all()


def test_a_frame_is_the_same_whatever_is_kept_and_little_is_kept(monkeypatch):
    game = an.Game(seed=1)
    table_pixels(an.Game(seed=2))[:] = 0
    wanted = table_pixels(game)
    monkeypatch.setattr(pixels, "SPRITE_BYTES", 2**20)
    monkeypatch.setattr(pixels, "_SPRITES", sprites := pixels._Sprites())
    assert (table_pixels(game) == wanted).all()
    assert sum(4 * kept.width * kept.height for kept, *_ in sprites._kept.values()) < 2**21
