"""A run's whole state as one safetensors file. Nothing is pickled, so reading one runs no code."""

import math
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from agents.storage.tensor_files import Arrays, read_tensors, write_tensors
from anachrony_env import AnachronyError
from anachrony_env.io.formats import Format
from training.learner import Snapshot
from training.migrations import from_version_1, from_version_2, from_version_3

_ARRAY, _TENSOR, _FLOAT, _ITEMS = _TAGS = "$array", "$tensor", "$float", "$items"


def _packed(value: Any, arrays: Arrays, place: str = "snapshot()") -> Any:
    """The value as JSON can hold it. Each array moves to `arrays`, and leaves its name behind."""
    torch = sys.modules.get("torch")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        name = str(len(arrays))
        arrays[name] = value
        return {_ARRAY: name}
    if torch and torch.is_tensor(value) and value.layout == torch.strided:
        held = value.float() if value.dtype == torch.bfloat16 else value
        dtype = str(value.dtype).removeprefix("torch.")
        return {_TENSOR: _packed(held.numpy(force=True), arrays, place), "dtype": dtype}
    if isinstance(value, Mapping):
        table = {key: _packed(item, arrays, f"{place}[{key!r}]") for key, item in value.items()}
        if all(isinstance(key, str) and key not in _TAGS for key in table):
            return table
        # JSON would turn the keys into text, and an optimiser would then not find its state.
        return {_ITEMS: [[_packed(key, arrays, place), item] for key, item in table.items()]}
    if isinstance(value, list | tuple):
        return [_packed(item, arrays, f"{place}[{n}]") for n, item in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        return {_FLOAT: str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    raise AnachronyError(
        f"{place} is {value!r:.60}, which cannot be saved; a snapshot holds arrays and tensors of "
        "real numbers, and JSON values, in dicts and lists"
    )


def _unpacked(value: Any, arrays: Arrays) -> Any:
    if not isinstance(value, dict):
        return [_unpacked(item, arrays) for item in value] if isinstance(value, list) else value
    table = {key: _unpacked(item, arrays) for key, item in value.items()}
    if _ARRAY in table:
        return arrays[table[_ARRAY]]
    if _TENSOR in table:
        import torch

        return torch.tensor(table[_TENSOR], dtype=getattr(torch, table["dtype"]))
    if _ITEMS in table:
        return {_hashable(key): item for key, item in table[_ITEMS]}
    return float(table[_FLOAT]) if _FLOAT in table else table


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key


def _migrated(change: Callable[[Snapshot], Snapshot], contents: dict[str, Any]) -> dict[str, Any]:
    snapshot = change(_unpacked(contents["snapshot"], contents["arrays"]))
    arrays: Arrays = {}
    return contents | {"snapshot": _packed(snapshot, arrays), "arrays": arrays}


_CHANGES: list[Callable[[Snapshot], Snapshot]] = [
    lambda state: state | {"learner": from_version_1(state["learner"])},
    lambda state: state | {"learner": from_version_2(state["learner"])},
    from_version_3,
]
FORMAT = Format("anachrony-run-state", [partial(_migrated, change) for change in _CHANGES])


def check_snapshot(snapshot: Snapshot) -> None:
    """Refuse a learner's snapshot that could not be saved."""
    _packed(snapshot, {})


def save_snapshot(path: Path, snapshot: Snapshot) -> None:
    arrays: Arrays = {}
    header = {"snapshot": _packed(snapshot, arrays)}
    write_tensors(path, FORMAT, arrays, header)


def load_snapshot(path: Path) -> Snapshot:
    arrays, header = read_tensors(path, FORMAT)
    return dict(_unpacked(header["snapshot"], arrays))
