"""TD(λ) self-play for a value network, wholly in compiled code. It needs no torch."""

from training.td.learner import Settings, TDLearner

create = TDLearner

__all__ = ["Settings", "create"]
