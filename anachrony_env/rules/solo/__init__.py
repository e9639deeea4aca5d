"""The solo opponents. Each answers the `OPPONENT_*` hooks under its own `Option`.

All three share `actions` and `phases`. The two newer ones also share `commands`.
"""

from anachrony_env.rules.solo import chronobot, chronossus, phases, revised_chronobot

__all__ = ["chronobot", "chronossus", "phases", "revised_chronobot"]
