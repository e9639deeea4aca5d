"""TD(λ) self-play for a value network, wholly in compiled code. It needs no torch."""

from training.td.learner import TDLearner
from training.td.settings import TDSettings

Settings = TDSettings
create = TDLearner

__all__ = ["Settings", "create"]
