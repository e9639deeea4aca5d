"""The parts of a stored `BatchEnv`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anachrony_env.runtime.columns import Columns, columns_of_release_bytes


def prefixed(prefix: str, columns: Columns) -> Columns:
    return {f"{prefix}.{name}": column for name, column in columns.items()}


def under(prefix: str, columns: Mapping[str, NDArray[Any]]) -> Columns:
    start = f"{prefix}."
    return {name.removeprefix(start): a for name, a in columns.items() if name.startswith(start)}


def from_first_release(state: dict[str, Any]) -> dict[str, Any]:
    """That release pickled a batch's attributes as they were."""
    options: dict[str, Any] = state["_plan"]
    counters = {key: np.asarray(state[f"_{key}"]) for key in ("episodes", "paid", "random_calls")}
    games = prefixed("games", columns_of_release_bytes(state["states"]))
    return {
        "configs": [state["config"]],
        "starts": columns_of_release_bytes(np.frombuffer(options["opening"], np.int8)[None]),
        "pool_size": 0,
        "threads": state["threads"],
        "reward": options["reward"],
        "auto_reset": options["auto_reset"],
        "observation": "raw",
        "finished": None,
        "snapshot": games | counters | {"seed": np.asarray(options["seed"])},
    }
