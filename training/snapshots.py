"""A run's whole state as one safetensors file. Nothing is pickled, so reading one runs no code."""

from pathlib import Path
from typing import Any

import numpy as np

from agents.checkpoints.tensor_files import Arrays, read_tensors, write_tensors
from anachrony_env.io.formats import Format
from training.learner import Snapshot
from training.migrations import from_version_1

_ARRAY = "$array"


def _packed(value: Any, arrays: Arrays) -> Any:
    """The value as JSON can hold it. Each array moves to `arrays`, and leaves its name behind."""
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = value
        return {_ARRAY: name}
    if isinstance(value, dict):
        return {key: _packed(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_packed(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _unpacked(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, dict):
        if _ARRAY in value:
            return arrays[value[_ARRAY]]
        return {key: _unpacked(item, arrays) for key, item in value.items()}
    return [_unpacked(item, arrays) for item in value] if isinstance(value, list) else value


def _to_version_2(contents: dict[str, Any]) -> dict[str, Any]:
    snapshot = _unpacked(contents["snapshot"], contents["arrays"])
    snapshot["learner"] = from_version_1(snapshot["learner"])
    arrays: Arrays = {}
    return contents | {"snapshot": _packed(snapshot, arrays), "arrays": arrays}


FORMAT = Format("anachrony-run-state", [_to_version_2])


def save_snapshot(path: Path, snapshot: Snapshot) -> None:
    arrays: Arrays = {}
    header = {"snapshot": _packed(snapshot, arrays)}
    write_tensors(path, FORMAT, arrays, header)


def load_snapshot(path: Path) -> Snapshot:
    arrays, header = read_tensors(path, FORMAT)
    return dict(_unpacked(header["snapshot"], arrays))
