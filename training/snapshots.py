"""A run's whole state as one safetensors file. Nothing is pickled, so reading one runs no code."""

import copy
from pathlib import Path
from typing import Any

import numpy as np

from agents.checkpoints.tensor_files import Arrays, read_tensors, write_tensors
from anachrony_env import BatchEnv
from anachrony_env.io.formats import Format
from training.learner import Snapshot

FORMAT = Format("anachrony-run-state")
_ARRAY = "$array"


def save_snapshot(path: Path, snapshot: Snapshot) -> None:
    arrays: Arrays = {}

    def packed(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            name = str(len(arrays))
            arrays[name] = value
            return {_ARRAY: name}
        if isinstance(value, dict):
            return {key: packed(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [packed(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    write_tensors(path, FORMAT, arrays, {"snapshot": packed(snapshot)})


def load_snapshot(path: Path) -> Snapshot:
    arrays, header = read_tensors(path, FORMAT)

    def unpacked(value: Any) -> Any:
        if isinstance(value, dict):
            if _ARRAY in value:
                return arrays[value[_ARRAY]]
            return {key: unpacked(item) for key, item in value.items()}
        return [unpacked(item) for item in value] if isinstance(value, list) else value

    return dict(unpacked(header["snapshot"]))


def batch_snapshot(batch: BatchEnv) -> Snapshot:
    """The games in progress, and the counters that the later ones follow from."""
    return copy.deepcopy(_changing(batch))


def _changing(batch: BatchEnv) -> Snapshot:
    kept = {key: value for key, value in vars(batch).items() if key != "threads"}
    return {key: value for key, value in kept.items() if isinstance(value, np.ndarray | int)}


def restore_batch(batch: BatchEnv, snapshot: Snapshot) -> None:
    """Put the games back into a batch that was made with the same arguments."""
    for key, value in _changing(batch).items():
        if isinstance(value, np.ndarray):
            np.copyto(value, snapshot[key])
        else:
            setattr(batch, key, snapshot[key])
