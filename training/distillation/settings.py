"""The `[distillation]` table. docs/training-settings.md explains each key."""

from typing import Any, ClassVar

from pydantic import Field

from agents.checkpoint import Checkpoint
from agents.networks.mlp import policy_layers
from agents.networks.value.weights import Architecture
from training.agent_names import AgentName
from training.policy.settings import Device, Layers, Weight
from training.td.settings import TDSettings

FINE_TUNING_DEFAULTS = {"teacher": "champion", "student_learning_rate": 3e-5}
"""A teacher that began from nothing would first undo what the student knows."""
TRAINED_TEACHER_DEFAULTS = dict.fromkeys(Architecture._fields) | {
    "breadth": 16,
    "head_starts": 0.03,
}
_OF_A_TEACHER_THAT_LEARNS = (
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


class DistillationSettings(TDSettings):
    """The keys of `[td]` are the teacher's."""

    TABLE: ClassVar[str] = "distillation"

    teacher: AgentName | None = None
    hidden: Layers = Field(default=[256, 256])
    device: Device = "cpu"
    label_temperature: float = Field(default=0.25, gt=0, le=1000)
    regret_weight: Weight = 3.0
    value_weight: Weight = 1.0
    category_weight: Weight = 0.1
    student_learning_rate: float = Field(default=2e-3, gt=0, le=1)
    student_batch_size: int = Field(default=1024, ge=2, le=1_000_000)
    student_memory: int = Field(default=32, ge=1, le=10_000)
    student_reuse: float = Field(default=1.5, gt=0, le=100)

    def derived_defaults(self, steps: int, start: Checkpoint | None) -> dict[str, Any]:
        found = super().derived_defaults(steps, start=None)
        found |= self.plain_defaults("hidden", *FINE_TUNING_DEFAULTS)
        if start is not None and start.architecture == "mlp":
            found |= FINE_TUNING_DEFAULTS
            found["hidden"] = [len(bias) for _, bias in policy_layers(start)[:-1]]
        if self.teacher or found["teacher"]:
            found |= TRAINED_TEACHER_DEFAULTS
        return found

    def idle_keys(self, is_solo: bool) -> dict[str, str]:
        idle = super().idle_keys(is_solo)
        for key in _OF_A_TEACHER_THAT_LEARNS if self.teacher else ():
            idle[key] = "with a trained teacher, which does not learn"
            if f"student_{key}" in type(self).model_fields:
                idle[key] += f" (the student's is {self.TABLE}.student_{key})"
        return idle
