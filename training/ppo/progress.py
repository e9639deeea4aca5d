"""What a batch of games carries from one round to the next."""

import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from anachrony_env import BatchEnv
from training.collecting.trajectories import Decisions
from training.learner import Snapshot


@dataclass(frozen=True)
class GamesInProgress:
    """Between rounds the games stay as raw bytes, which copy fast. A save names their fields."""

    batch_state: dict[str, Any]
    pending: Decisions

    @classmethod
    def of(cls, batch: BatchEnv, pending: Decisions) -> Self:
        state = {k: v for k, v in vars(batch).items() if isinstance(v, np.ndarray | int)}
        return cls(copy.deepcopy(state), pending)

    def copy_into(self, batch: BatchEnv) -> None:
        """`batch` must have been made with the same arguments as the one that was copied."""
        vars(batch).update(copy.deepcopy(self.batch_state))

    def snapshot(self, batch: BatchEnv) -> Snapshot:
        """`batch` is a new one with the same arguments, and is overwritten."""
        self.copy_into(batch)
        return {"batch": batch.snapshot(), "pending": self.pending._asdict()}

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot, batch: BatchEnv) -> Self:
        # A run state of version 1 has no seed, so the new batch's own is the default.
        batch.restore({"seed": batch.snapshot()["seed"], **snapshot["batch"]})
        return cls.of(batch, Decisions(**snapshot["pending"]))
