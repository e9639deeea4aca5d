"""Learners, and the runner that trains, saves and evaluates them."""

from pkgutil import extend_path

from training.adapting import Adapter
from training.collecting.collector import Collector, Rollout
from training.config import RunConfig, load_config
from training.learner import Learner, Setup, Table
from training.runner import train
from training.seeds import train_seeds

__all__ = [
    "Adapter",
    "Collector",
    "Learner",
    "Rollout",
    "RunConfig",
    "Setup",
    "Table",
    "load_config",
    "train",
    "train_seeds",
]

# Modules in a project's own training/ folder stay importable beside ours.
__path__ = extend_path(__path__, __name__)
