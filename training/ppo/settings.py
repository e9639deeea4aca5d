"""The `[ppo]` table. docs/training.md explains each key."""

from typing import Annotated, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from anachrony_env.arguments import reward_kind
from anachrony_env.encoding.observation import checked_observation
from training.agent_names import AgentName, CodeName, FileName, code_name
from training.learner import Table

BLOCK = 64
"""Every layer's width is a multiple of this."""
MAX_DECISIONS_A_ROUND = 2**23
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=100)]
Device = Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d{1,2})?)$")]
Layers = Annotated[
    list[Annotated[int, Field(ge=BLOCK, le=4096, multiple_of=BLOCK)]],
    Field(min_length=1, max_length=8),
]


class PPOSettings(Table):
    network: CodeName | None = None
    observation: str = "raw"
    hidden: Layers = Field(default=[128, 128])
    device: Device = "auto"

    num_games: int = Field(default=1024, ge=1, le=2**18)
    games_per_batch: int = Field(default=512, ge=1)
    rollout: int = Field(default=32, ge=1, le=4096)
    positions: list[FileName] = Field(default=[])
    position_share: Share = 1.0

    reward: str | None = None
    discount: Share = 1.0
    gae_lambda: Share = 0.9
    margin_share: Share = 0.5
    margin_scale: float = Field(default=20.0, ge=0.01)
    shaping: Weight = 1.0
    final_shaping: Weight = 0.2

    epochs: int = Field(default=1, ge=1, le=100)
    minibatch: int = Field(default=2048, ge=2)
    learning_rate: float = Field(default=1e-3, gt=0, le=1)
    clip: Share = 0.2
    entropy: Weight = 0.02
    final_entropy: Weight = 0.005
    value_weight: Weight = 1.0
    category_weight: Weight = 1.0
    max_gradient_norm: float = Field(default=1.0, gt=0)
    centre_inputs: bool = False

    pool_share: Share = 0.1
    pool_size: int = Field(default=8, ge=1, le=256)
    pool_every: int = Field(default=20, ge=1)
    scripted: list[AgentName] = Field(default=["random"], min_length=1, max_length=16)
    scripted_share: Share = 0.0

    @field_validator("observation")
    @classmethod
    def _spelt(cls, name: str) -> str:
        return checked_observation(name)

    @field_validator("reward", mode="before")
    @classmethod
    def _kind_or_code(cls, name: object, info: ValidationInfo) -> object:
        if not isinstance(name, str):
            return name
        return code_name(name, info) if ":" in name else reward_kind(name).name.lower()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.pool_share + self.scripted_share > 1:
            raise ValueError("pool_share and scripted_share add up to more than 1")
        if self.centre_inputs and self.network:
            raise ValueError("centre_inputs is for the built-in network; centre your own in it")
        if self.num_games * self.rollout > MAX_DECISIONS_A_ROUND:
            raise ValueError(f"num_games times rollout is more than {MAX_DECISIONS_A_ROUND:,}")
        return self
