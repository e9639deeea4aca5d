"""The table as text and as a picture. `words` and `log` tell the moves."""

from anachrony_env.render.text import table_text

__all__ = ["table_text"]
