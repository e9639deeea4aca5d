"""What a batch of games carries from one round to the next."""

import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from anachrony_env import BatchEnv
from anachrony_env.native.record import Int64s
from training.collecting.packing import Packing, legal_actions
from training.collecting.trajectories import Decisions
from training.learner import Snapshot

_BATCH_STATE = ("states", "_origins", "_episodes", "_paid", "_draws")
_STORED_AS_THEY_ARE = ("slots", "seats", "actions", "log_probabilities", "earned", "values")


@dataclass(frozen=True)
class GamesInProgress:
    """Between rounds the games stay as raw bytes, which copy fast. A save names their fields."""

    batch_state: dict[str, Any]
    pending: Decisions
    pairings: Int64s
    """Each game's opponent, by its number in the pool."""

    @classmethod
    def of(cls, batch: BatchEnv, pending: Decisions, pairings: Int64s) -> Self:
        state = {name: getattr(batch, name) for name in _BATCH_STATE}
        return cls(copy.deepcopy(state), pending, pairings)

    def copy_into(self, batch: BatchEnv) -> None:
        """`batch` must have been made with the same arguments as the one that was copied."""
        vars(batch).update(copy.deepcopy(self.batch_state))

    def snapshot(self, batch: BatchEnv, packing: Packing) -> Snapshot:
        """`batch` is a new one with the same arguments, and is overwritten."""
        self.copy_into(batch)
        pending = {name: getattr(self.pending, name) for name in _STORED_AS_THEY_ARE}
        pending["observations"], pending["masks"] = self.pending.packed(packing).arrays()
        return {"batch": batch.snapshot(), "pending": pending, "pairings": self.pairings}

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot, batch: BatchEnv, packing: Packing) -> Self:
        batch.restore(snapshot["batch"])
        saved = snapshot["pending"]
        rows = np.arange(len(saved["slots"]))
        pending = Decisions(
            **{name: saved[name] for name in _STORED_AS_THEY_ARE},
            changes=packing.changes(saved["observations"]),
            firsts=np.ones(len(rows), np.int8),
            legal=legal_actions(saved["masks"], rows),
        )
        return cls.of(batch, pending, snapshot["pairings"])
