"""The public names of `agents.checkpoints`."""

from agents.checkpoints.checkpoint import Checkpoint, Kind, UnfamiliarGameWarning
from agents.checkpoints.tensor_files import Arrays, CheckpointError

__all__ = ["Arrays", "Checkpoint", "CheckpointError", "Kind", "UnfamiliarGameWarning"]
