"""Learners, and the runner that trains, saves and evaluates them."""

from training.config import RunConfig, load_config
from training.runner import train

__all__ = ["RunConfig", "load_config", "train"]
