"""The `[td]` table. docs/training.md explains each key."""

from typing import ClassVar, Literal

from pydantic import Field

from agents.networks.value.layers import BLOCK, MAX_WIDTH
from training.agent_names import AgentName
from training.learner import Table


class TDSettings(Table):
    TABLE: ClassVar[str] = "td"

    observation: Literal["features", "summary"] | None = None
    width: int | None = Field(default=None, ge=BLOCK, le=MAX_WIDTH, multiple_of=BLOCK)
    seats_per_round: int = Field(default=144, ge=1, le=100_000)
    breadth: int = Field(default=8, ge=1, le=10_000)
    trace_decay: float = Field(default=0.8, ge=0, le=1)
    own_returns: bool = False
    temperature: float = Field(default=0.3, ge=0)
    final_temperature: float = Field(default=0.05, ge=0)
    head_starts: float = Field(default=0.15, ge=0, le=1)
    learning_rate: float = Field(default=6e-4, gt=0, le=1)
    final_learning_rate: float = Field(default=1e-5, ge=0, le=1)
    momentum: float = Field(default=0.0, ge=0, lt=1)
    weight_decay: float = Field(default=0.0, ge=0, le=1)
    centre_inputs: bool = False
    rival_weight: float = Field(default=1.0, ge=0, le=100)
    averaging: float = Field(default=0.0, ge=0, lt=1)
    batch_size: int = Field(default=512, ge=1, le=100_000)
    memory: int = Field(default=100_000, ge=1, le=10_000_000)
    reuse: float = Field(default=2.0, gt=0, le=100)
    even_draws: bool = False
    opponent: AgentName = "heuristic"
    opponent_share: float = Field(default=0.0, ge=0, le=1)
