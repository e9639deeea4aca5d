"""The values printed on boards, tiles, cards and dice, and the files that override them."""

from anachrony_env.components.loader import Components, load_components
from anachrony_env.components.printed import Grade, Value

__all__ = ["Components", "Grade", "Value", "load_components"]
