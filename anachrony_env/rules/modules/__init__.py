"""The modules and variants. Each meets the base rules only through `hooks`."""

from anachrony_env.rules.modules import (
    adventures,
    alternate_timeline,
    doomsday,
    drafts,
    guardians,
    upgrades,
)

__all__ = ["adventures", "alternate_timeline", "doomsday", "drafts", "guardians", "upgrades"]
