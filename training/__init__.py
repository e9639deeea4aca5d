"""Learners, and the runner that trains, saves and evaluates them."""

from pkgutil import extend_path

from training.adapting import Adapter
from training.collecting.collector import Collector, Rollout
from training.config import RunConfig, load_config
from training.exploiting import exploit
from training.learner import Learner, Setup
from training.pool import Pool
from training.runner import train
from training.seeds import train_seeds
from training.table import Table

__all__ = [
    "Adapter",
    "Collector",
    "Learner",
    "Pool",
    "Rollout",
    "RunConfig",
    "Setup",
    "Table",
    "exploit",
    "load_config",
    "train",
    "train_seeds",
]

# Modules in a project's own training/ folder stay importable beside ours.
__path__ = extend_path(__path__, __name__)
