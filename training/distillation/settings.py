"""The `[distillation]` table. docs/training-settings.md explains each key."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from agents.checkpoint import Checkpoint
from agents.networks.mlp import policy_layers
from agents.networks.value.weights import Architecture
from anachrony_env.encoding.observation import WITH_COMPONENTS
from training.agent_names import AgentName, CodeName
from training.policy.settings import Device, Layers, Weight
from training.td.settings import TDSettings

FINE_TUNING_DEFAULTS = {"teacher": "champion", "student_learning_rate": 3e-5}
"""A teacher that began from nothing would first undo what the student knows."""
TRAINED_TEACHER_DEFAULTS = dict.fromkeys(Architecture._fields) | {
    "breadth": 16,
    "head_starts": 0.03,
}
OF_A_TEACHER_THAT_LEARNS = (
    "trace_decay",
    "own_returns",
    "remove_luck",
    "families",
    "final_learning_rate",
    "momentum",
    "weight_decay",
    "centre_inputs",
    "rival_weight",
    "averaging",
    "reuse",
    "even_draws",
    "learning_rate",
    "batch_size",
    "memory",
)


class PolicyLoss(NamedTuple):
    """The weight of each term. The entropy is a bonus."""

    cross_entropy: float
    regret: float
    entropy: float


class StudentSettings(TDSettings):
    """The keys of a policy that learns from demonstrations, beside those of `[td]`."""

    network: CodeName | None = None
    hidden: Layers = Field(default=[256, 256])
    device: Device = "cpu"
    label_temperature: float = Field(default=0.25, gt=0, le=1000)
    value_weight: Weight = 1.0
    category_weight: Weight = 0.1
    student_observation: Literal["features", "features+components"] = "features"
    student_learning_rate: float = Field(default=2e-3, gt=0, le=1)
    student_batch_size: int = Field(default=1024, ge=2, le=1_000_000)
    student_memory: int = Field(default=32, ge=1, le=10_000)
    student_reuse: float = Field(default=1.5, gt=0, le=100)

    @property
    def policy_loss(self) -> PolicyLoss:
        raise NotImplementedError

    def student_defaults(self, start: Checkpoint | None) -> dict[str, Any]:
        found = self.plain_defaults("hidden", "student_observation")
        if start is not None and start.architecture == "mlp":
            found["hidden"] = [len(bias) for _, bias in policy_layers(start)[:-1]]
        if start is not None and start.observation == WITH_COMPONENTS:
            found["student_observation"] = WITH_COMPONENTS
        return found

    def idle_keys(self, is_solo: bool) -> dict[str, str]:
        idle = super().idle_keys(is_solo)
        if self.network:
            idle["hidden"] = idle["category_weight"] = f"with your own {self.TABLE}.network"
        return idle

    def _without_td(self, keys: Iterable[str], cause: str) -> dict[str, str]:
        idle = dict.fromkeys(keys, cause)
        for key in idle:
            if f"student_{key}" in type(self).model_fields:
                idle[key] += f" (the student's is {self.TABLE}.student_{key})"
        return idle


class DistillationSettings(StudentSettings):
    """The keys of `[td]` are the teacher's."""

    TABLE: ClassVar[str] = "distillation"

    teacher: AgentName | None = None
    regret_weight: Weight = 3.0

    @property
    def policy_loss(self) -> PolicyLoss:
        return PolicyLoss(cross_entropy=1, regret=self.regret_weight, entropy=0)

    def derived_defaults(self, steps: int, start: Checkpoint | None) -> dict[str, Any]:
        found = super().derived_defaults(steps, start=None)
        found |= self.plain_defaults(*FINE_TUNING_DEFAULTS) | self.student_defaults(start)
        if start is not None and start.kind == "policy":
            found |= FINE_TUNING_DEFAULTS
        if self.teacher or found["teacher"]:
            found |= TRAINED_TEACHER_DEFAULTS
        return found

    def idle_keys(self, is_solo: bool) -> dict[str, str]:
        keys = OF_A_TEACHER_THAT_LEARNS if self.teacher else ()
        cause = "with a trained teacher, which does not learn"
        return super().idle_keys(is_solo) | self._without_td(keys, cause)
