"""The table as a picture, in the project's own graphics."""

from anachrony_env.render.picture.pixels import table_pixels, table_png
from anachrony_env.render.picture.table import table_svg

__all__ = ["table_pixels", "table_png", "table_svg"]
