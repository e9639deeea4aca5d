"""TD(λ) self-play for a value network. It needs no torch."""

from training.td.learner import TDLearner
from training.td.settings import TDSettings

Settings = TDSettings
create = TDLearner

__all__ = ["Settings", "create"]
