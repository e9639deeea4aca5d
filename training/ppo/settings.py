"""The `[ppo]` table. docs/training-settings.md explains each key."""

from typing import Any, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from agents.checkpoint import Checkpoint
from agents.evaluator import DENSE
from agents.networks.mlp import policy_layers
from anachrony_env.arguments import reward_kind
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.io.spelling import letters
from training.agent_names import CodeName, FileName, code_name
from training.collecting.rewards import MARGIN_SCALE, OUTCOME
from training.policy.settings import Device, Layers, Weight
from training.table import Share, Table

MAX_DECISIONS_A_ROUND = 2**23
LONG_RUN = 30_000_000
SHORT_RUN_DEFAULTS = {"num_games": 64, "games_per_batch": 32, "minibatch": 2048}
"""Below `LONG_RUN` steps, smaller rounds leave enough of them."""
FINE_TUNING_DEFAULTS = {
    "learning_rate": 1e-5,
    "shaping": 0.0,
    "final_shaping": 0.0,
    "entropy": 0.0,
    "final_entropy": 0.0,
}
"""Shaping and an entropy bonus would pull a trained policy away from what it has learned."""


class PPOSettings(Table):
    network: CodeName | None = None
    observation: str = "features"
    hidden: Layers = Field(default=[128, 128])
    device: Device = "auto"

    num_games: int = Field(default=256, ge=1, le=2**18)
    games_per_batch: int = Field(default=128, ge=1)
    rollout: int = Field(default=512, ge=1, le=4096)
    """Nearly a whole game, so that few returns are cut short at the critic's guess."""
    positions: list[FileName] = Field(default=[])
    position_share: Share = 1.0

    reward: str | None = None
    """None is the outcome, which a file spells out, since TOML has no None."""
    discount: Share = 1.0
    gae_lambda: Share = 0.98
    margin_share: Share = 1.0
    margin_scale: float = Field(default=MARGIN_SCALE, ge=0.01)
    shaping: Weight = 0.4
    final_shaping: Weight = 0.2

    epochs: int = Field(default=1, ge=1, le=100)
    minibatch: int = Field(default=4096, ge=2)
    learning_rate: float = Field(default=2e-3, gt=0, le=1)
    clip: Share = 0.2
    entropy: Weight = 0.12
    final_entropy: Weight = 0.01
    value_weight: Weight = 1.0
    category_weight: Weight = 1.0
    max_gradient_norm: float = Field(default=1.0, gt=0)
    centre_inputs: bool = True

    @field_validator("observation")
    @classmethod
    def _spelt(cls, name: str) -> str:
        return checked_observation(name)

    @field_validator("reward", mode="before")
    @classmethod
    def _kind_or_code(cls, name: object, info: ValidationInfo) -> object:
        if not isinstance(name, str):
            return name
        if letters(name) == OUTCOME:
            return None
        return code_name(name, info) if ":" in name else reward_kind(name).name.lower()

    @model_serializer(mode="wrap")
    def _with_reward_spelt(self, usual: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {**usual(self), "reward": self.reward or OUTCOME}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.network and self.centre_inputs and "centre_inputs" in self.model_fields_set:
            raise ValueError("centre_inputs is for the built-in network; centre your own in it")
        if self.num_games * self.rollout > MAX_DECISIONS_A_ROUND:
            raise ValueError(f"num_games times rollout is more than {MAX_DECISIONS_A_ROUND:,}")
        return self

    def derived_defaults(self, steps: int, start: Checkpoint | None) -> dict[str, Any]:
        found = self.plain_defaults(
            "observation", "hidden", "reward", *SHORT_RUN_DEFAULTS, *FINE_TUNING_DEFAULTS
        )
        found["centre_inputs"] = self.network is None
        if steps < LONG_RUN:
            found |= SHORT_RUN_DEFAULTS
        if start is None or start.kind != "policy":
            return found
        found["observation"] = start.observation
        if start.architecture == "mlp":
            found["hidden"] = [len(bias) for _, bias in policy_layers(start)[:-1]]
        reward = start.extras.get("reward")
        if reward is None and start.extras.get("learner") == "ppo":
            return found | self._as_a_run_ends()
        return found | FINE_TUNING_DEFAULTS | {"reward": None if reward == DENSE else reward}

    def idle_keys(self, is_solo: bool) -> dict[str, str]:
        idle: dict[str, str] = {}
        if not self.position_share:
            idle["positions"] = "unless ppo.position_share is above 0"
        if not self.margin_share:
            idle["margin_scale"] = "unless ppo.margin_share is above 0"
        if not self.positions:
            idle["position_share"] = "without ppo.positions"
        if self.reward:
            idle["margin_share"] = idle["margin_scale"] = f'unless ppo.reward is "{OUTCOME}"'
        return idle

    def _as_a_run_ends(self) -> dict[str, Any]:
        """A policy that PPO trained on the outcome goes on from the end of its schedules."""
        return {"learning_rate": 1e-4, "shaping": self.final_shaping, "entropy": self.final_entropy}
