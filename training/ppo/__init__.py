"""Masked PPO by self-play: one network for all Paths and seats."""

from training.learner import Learner, Setup
from training.ppo.settings import Settings

__all__ = ["Settings", "create"]


def create(settings: Settings, setup: Setup) -> Learner:
    from training.ppo.learner import PPO  # imports torch, which checking a file does not need

    return PPO(settings, setup)
