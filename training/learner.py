"""What the runner asks of a learner."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Protocol, TypeAlias, cast

from agents.base import Agent
from agents.checkpoint import Checkpoint
from agents.user.code import NamedCode
from anachrony_env import ConfigError, GameConfig
from training.pool import Pool
from training.table import Table

LEARNERS = {
    "ppo": "training.ppo",
    "td": "training.td",
    "distillation": "training.distillation",
    "expert_iteration": "training.expert_iteration",
}
"""Each module has the names of `LearnerModule`, and is imported only when it is chosen."""
OWN_TABLE = "settings"
"""The table of a learner that is named as `module:name`."""

Snapshot: TypeAlias = dict[str, Any]
"""Arrays, tensors and JSON values, in dicts and lists of any depth."""


@dataclass(frozen=True)
class Setup:
    """The part of a run's configuration that every learner needs.

    Attributes:
        games: The games to train on.
        steps: The whole budget, for schedules.
        seed: The seed that all the learner's random choices follow from.
        threads: How many threads it may use.
        path: The one Path to learn. Each of `games` then has it in some seat.
        start: The weights to fine-tune.
        ray: The address of a cluster to collect games on.
        pool: The opponents to meet, which a `Collector` takes. The runner saves and logs it.
    """

    games: tuple[GameConfig, ...]
    steps: int
    seed: int = 0
    threads: int = 1
    path: str | None = None
    start: Checkpoint | None = None
    ray: str | None = None
    pool: Pool = field(default_factory=Pool)


class Learner(Protocol):
    """What `train` drives: it asks for rounds until the budget is spent, and evaluates and saves.

    A learner is made from its table of settings and a `Setup`.
    """

    @property
    def steps(self) -> int:
        """How much of the budget is spent, in the learner's own unit."""

    def advance(self) -> dict[str, float]:
        """Play and learn for one round, of a few seconds at most. Returns the numbers to log."""

    def checkpoint(self) -> Checkpoint:
        """A copy of the present weights."""

    def agent(self) -> Agent:
        """A player with the present weights, for evaluation."""

    def snapshot(self) -> Snapshot:
        """Everything that later rounds depend on, `steps` included."""

    def restore(self, snapshot: Snapshot) -> None:
        """Continue from a snapshot. The learner is fresh, and was made with `start=None`."""

    def close(self) -> None:
        """Stop any threads and workers."""


class LearnerModule(Protocol):
    Settings: type[Table]
    """The table named after the learner. Every key has a default."""

    def create(self, settings: Any, setup: Setup) -> Learner: ...


def is_users_own(learner: object) -> bool:
    return isinstance(learner, str) and ":" in learner


def table_name(learner: str) -> str:
    return OWN_TABLE if is_users_own(learner) else learner


class _UsersLearner:
    """A class or function that is called with the settings and the setup."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._create: Callable[[Any, Setup], Learner] = NamedCode(name).found_callable
        self.Settings: type[Table] = getattr(self._create, "Settings", Table)
        if not (isinstance(self.Settings, type) and issubclass(self.Settings, Table)):
            raise ConfigError(f"{name}: its Settings must be a subclass of training.Table")

    def create(self, settings: Any, setup: Setup) -> Learner:
        learner = self._create(settings, setup)
        wanted = (name for name in vars(Learner) if not name.startswith("_"))
        if missing := [name for name in wanted if not hasattr(learner, name)]:
            raise ConfigError(f"{self._name} is not a learner: it lacks {', '.join(missing)}")
        return learner


def learner_module(name: str) -> LearnerModule:
    if is_users_own(name):
        return _UsersLearner(name)
    return cast(LearnerModule, import_module(LEARNERS[name]))
