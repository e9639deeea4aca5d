"""The table as text and as a picture. `words` and `log` tell the moves."""

from anachrony_env.render.picture import table_pixels, table_png, table_svg
from anachrony_env.render.text import table_text

__all__ = ["table_pixels", "table_png", "table_svg", "table_text"]
