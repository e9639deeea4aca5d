"""The `[distillation]` table. docs/training.md explains each key."""

from typing import ClassVar

from pydantic import Field

from training.agent_names import AgentName
from training.ppo.settings import Device, Layers, Weight
from training.td.settings import TDSettings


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
    student_reuse: float = Field(default=1.0, gt=0, le=100)
