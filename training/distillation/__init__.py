"""A policy that learns the choices of a value network's lookahead, while that plays itself."""

from training.distillation.learner import Distillation
from training.distillation.settings import DistillationSettings

Settings = DistillationSettings
create = Distillation

__all__ = ["Settings", "create"]
