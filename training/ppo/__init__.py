"""Masked PPO by self-play: one network for all Paths and seats."""

from training.learner import Learner, Setup
from training.ppo.settings import PPOSettings

Settings = PPOSettings

__all__ = ["Settings", "create"]


def create(settings: PPOSettings, setup: Setup) -> Learner:
    # Imported late, so that a configuration can be checked without torch.
    from training.ppo.learner import PPO

    return PPO(settings, setup)
