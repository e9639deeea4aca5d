"""The `[expert_iteration]` table. docs/training-settings.md explains each key."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from agents.checkpoint import Checkpoint
from agents.networks.value.weights import Architecture
from training.collecting.rewards import OUTCOME
from training.distillation.settings import OF_A_TEACHER_THAT_LEARNS, PolicyLoss, StudentSettings
from training.td.settings import TDSettings

POLICY_DEFAULTS = {
    "search": "bold_tree",
    "simulations": 16,
    "search_share": 0.5,
    "seats_per_round": 64,
    "trace_decay": 0.9,
    "temperature": 0.25,
    "final_temperature": 0.1,
    "head_starts": 0.0,
    "student_memory": 8,
}
POLICY_FINE_TUNING_DEFAULTS = {
    "search": "rollouts",
    "temperature": 0.1,
    "student_learning_rate": 1e-4,
}
"""A bold tree trusts the critic over the policy, which suits only a network that knows little."""
ROLLOUTS_OF_A_POLICY = 2
"""Many noisy labels teach more than a few careful ones."""
_FINAL_REWARDS = ("win", "rank", "margin")
_OF_A_VALUE_NETWORK = (
    *Architecture._fields,
    *(key for key in OF_A_TEACHER_THAT_LEARNS if key != "trace_decay"),
    "breadth",
    "whims",
)
_OF_A_POLICY = (*sorted(StudentSettings.model_fields.keys() - TDSettings.model_fields), "reward")


class ExpertIterationSettings(StudentSettings):
    TABLE: ClassVar[str] = "expert_iteration"

    trains: Literal["value", "policy"] = "value"
    search: Literal["rollouts", "tree", "bold_tree"] = "rollouts"
    simulations: int = Field(default=8, ge=2, le=10_000)
    search_share: float = Field(default=0.01, gt=0, le=1)
    reward: Literal["outcome", "win", "rank", "margin"] = "outcome"

    @property
    def policy_loss(self) -> PolicyLoss:
        """The divergence from the policy to the labels. It is linear in their noisy values."""
        return PolicyLoss(cross_entropy=0, regret=1 / self.label_temperature, entropy=1)

    def derived_defaults(self, steps: int, start: Checkpoint | None) -> dict[str, Any]:
        trains = start.kind if start else "policy" if self.network else "value"
        found = self.plain_defaults(*POLICY_DEFAULTS, *POLICY_FINE_TUNING_DEFAULTS, "reward")
        found |= self.student_defaults(start) | {"trains": trains}
        if "trains" in self.model_fields_set:
            trains = self.trains
        of_td = super().derived_defaults(steps, start)
        if trains == "value":
            return found | of_td
        found = self.plain_defaults(*of_td) | found | POLICY_DEFAULTS
        if start is not None:
            found |= POLICY_FINE_TUNING_DEFAULTS
            reward = start.extras.get("reward")
            found["reward"] = reward if reward in _FINAL_REWARDS else OUTCOME
        if (self.search if "search" in self.model_fields_set else found["search"]) == "rollouts":
            found["simulations"] = ROLLOUTS_OF_A_POLICY
        return found

    def idle_keys(self, is_solo: bool) -> dict[str, str]:
        idle = super().idle_keys(is_solo)
        if self.trains == "policy":
            return idle | self._without_td(_OF_A_VALUE_NETWORK, "on a policy")
        cause = f'unless {self.TABLE}.trains is "policy"'
        return idle | dict.fromkeys((*_OF_A_POLICY, "search"), cause)
