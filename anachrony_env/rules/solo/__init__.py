"""Solo opponents. Each fills the `OPPONENT_*` hooks under its own `Option`."""

from anachrony_env.rules.solo import chronobot

__all__ = ["chronobot"]
