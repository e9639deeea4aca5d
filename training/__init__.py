"""Learners, and the runner that trains, saves and evaluates them."""

from pkgutil import extend_path

from training.collecting.collector import Collector, Rollout
from training.config import RunConfig, load_config
from training.runner import train

__all__ = ["Collector", "Rollout", "RunConfig", "load_config", "train"]

# Modules in a project's own training/ folder stay importable beside ours.
__path__ = extend_path(__path__, __name__)
