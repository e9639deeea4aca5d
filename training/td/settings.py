"""The `[td]` table. docs/training-settings.md explains each key."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from agents.checkpoint import Checkpoint
from agents.networks.value.layers import BLOCK, MAX_WIDTH, SECOND_BLOCK
from agents.networks.value.weights import Activation, Architecture
from training.table import Table

ARCHITECTURE = Architecture("features", width=192, second_width=32, activation="squared")
LONG_RUN = 100_000
SHORT_RUN_DEFAULTS = {
    "width": 128,
    "seats_per_round": 96,
    "breadth": 6,
    "head_starts": 0.05,
    "learning_rate": 2e-3,
    "weight_decay": 0.0,
    "averaging": 0.0,
    "memory": 60_000,
}
"""Below `LONG_RUN` games, a network improves so fast that old examples and weights hold it back."""
FINE_TUNING_DEFAULTS = {"head_starts": 0.03, "temperature": 0.15, "learning_rate": 3e-4}
SHORT_FINE_TUNING_RATE = 3e-5
"""A short run has too few games to win back what larger steps lose."""


class TDSettings(Table):
    TABLE: ClassVar[str] = "td"

    observation: Literal["features", "summary"] | None = None
    width: int | None = Field(default=None, ge=BLOCK, le=MAX_WIDTH, multiple_of=BLOCK)
    second_width: int | None = Field(
        default=None, ge=SECOND_BLOCK, le=MAX_WIDTH, multiple_of=SECOND_BLOCK
    )
    activation: Activation | None = None
    """Where these four are None, they are those of the network that the run is given."""
    families: bool = False
    seats_per_round: int = Field(default=256, ge=1, le=100_000)
    breadth: int = Field(default=8, ge=1, le=10_000)
    trace_decay: float = Field(default=0.6, ge=0, le=1)
    own_returns: bool = True
    remove_luck: bool = True
    temperature: float = Field(default=0.2, ge=0)
    final_temperature: float = Field(default=0.05, ge=0)
    whims: float = Field(default=0.2, ge=0)
    crossing: float = Field(default=0.0, ge=0, le=1)
    head_starts: float = Field(default=0.1, ge=0, le=1)
    learning_rate: float = Field(default=1e-3, gt=0, le=1)
    final_learning_rate: float = Field(default=1e-5, ge=0, le=1)
    momentum: float = Field(default=0.9, ge=0, lt=1)
    weight_decay: float = Field(default=0.02, ge=0, le=1)
    centre_inputs: bool = True
    rival_weight: float = Field(default=0.5, ge=0, le=100)
    averaging: float = Field(default=0.8, ge=0, lt=1)
    batch_size: int = Field(default=1024, ge=1, le=100_000)
    memory: int = Field(default=250_000, ge=1, le=10_000_000)
    reuse: float = Field(default=2.0, gt=0, le=100)
    even_draws: bool = True

    def derived_defaults(self, steps: int, start: Checkpoint | None) -> dict[str, Any]:
        found = self.plain_defaults(*SHORT_RUN_DEFAULTS, *FINE_TUNING_DEFAULTS)
        if start is None or start.kind != "value":
            found |= ARCHITECTURE._asdict()
            return found | SHORT_RUN_DEFAULTS if steps < LONG_RUN else found
        found |= FINE_TUNING_DEFAULTS | Architecture.of(start)._asdict()
        if steps < LONG_RUN:
            found["learning_rate"] = SHORT_FINE_TUNING_RATE
        return found
