"""The `human` render mode: the picture in a notebook or a window, or else the text."""

import os
import sys

from anachrony_env.errors import AnachronyError
from anachrony_env.game import Game
from anachrony_env.render.picture.pixels import checked_pygame, library, table_surface
from anachrony_env.render.picture.table import table_svg
from anachrony_env.render.text import table_text


def show(game: Game, seat: int | None = None) -> None:
    if "ipykernel" in sys.modules:
        notebook = library("IPython.display")
        notebook.clear_output(wait=True)
        notebook.display({"image/svg+xml": table_svg(game, seat)}, raw=True)
    elif _has_screen():
        _draw_in_window(game, seat)
    else:
        print(table_text(game, seat), end="\n\n")


def close() -> None:
    """Close the window, if one is open."""
    if pygame := sys.modules.get("pygame"):
        pygame.display.quit()


def _has_screen() -> bool:
    """Whether a window can be opened, with the libraries that draw in it."""
    desktop = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    if sys.platform == "linux" and not any(map(os.environ.get, desktop)):
        return False
    try:
        checked_pygame().display.init()
    except (AnachronyError, RuntimeError):
        return False
    return True


def _draw_in_window(game: Game, seat: int | None) -> None:
    pygame = library("pygame")
    image = table_surface(game, seat)
    if pygame.display.get_surface() is None:
        fit = image.get_rect().fit((0, 0), pygame.display.get_desktop_sizes()[0]).scale_by(0.9)
        pygame.display.set_mode(min(fit.size, image.get_size()), pygame.RESIZABLE)
        pygame.display.set_caption("Anachrony")
    pygame.event.clear()
    window = pygame.display.get_surface()
    place = image.get_rect().fit(window.get_rect())
    window.fill("black")
    window.blit(pygame.transform.smoothscale(image, place.size), place)
    pygame.display.flip()
