"""The format of a data set, with the way from each earlier version to the next."""

from typing import Any

import numpy as np

from agents.datasets.columns import seating_of, step_rewards
from agents.matches.schedules import DuplicateSchedule
from agents.storage.tensor_files import Arrays
from anachrony_env import GameConfig
from anachrony_env.io.formats import Format

_FROZEN = "random greedy heuristic mcts champion-v1 champion-search-v1"
_LATEST = {
    "champion": "champion-v2",
    "champion-search": "champion-search-v2",
    "champion-policy": "champion-policy-v1",
}
_BUILT_IN = _LATEST | {name: name for name in (*_FROZEN.split(), *_LATEST.values())}
"""What each built-in agent's name meant at version 3."""
ADDED_ARRAYS = ("rewards", "paths", "leaders")
"""A chunk from before version 5 lacks these."""
THEIR_SOURCES = ("returns", "dones", "seats", "games", "seeds")


def without_forfeits(old: dict[str, Any]) -> dict[str, Any]:
    """Version 1 counted a failed game as nothing, as did that of the result files."""
    failures = old.get("failures")
    if not isinstance(failures, list) or not all(isinstance(each, dict) for each in failures):
        return old  # validation will name the damage
    return old | {"failures": [failure | {"forfeit": None} for failure in failures]}


def _with_options(old: dict[str, Any]) -> dict[str, Any]:
    """Before version 3, an export had none of these options, and recorded no seed or lineup."""
    off = dict.fromkeys(("deal_leaders", "action_values", "score_sheets"), False)
    return old | off | {"observation": "raw", "seed": None, "lineup": None}


def _with_origins(old: dict[str, Any]) -> dict[str, Any]:
    """Before version 4, an export recorded only the names of its agents."""
    names = old["agents"] if isinstance(old.get("agents"), list) else []
    built_in = {name: lasting for name, lasting in _BUILT_IN.items() if name in names}
    return old | {"checksums": None, "built_in": built_in, "caveats": []}


def _with_old_chunks(old: dict[str, Any]) -> dict[str, Any]:
    """Chunks are never rewritten, so those from before version 5 are completed as they are read."""
    return old | {"old_chunks": len(old["chunks"]) if isinstance(old.get("chunks"), list) else 0}


def added_arrays(sources: Arrays, config: GameConfig, deal_leaders: bool) -> Arrays:
    """Those of an old chunk. A game's Paths and Leaders followed from its seed."""
    schedule = DuplicateSchedule(config, ["anyone"], deal_leaders=deal_leaders)
    seeds, places = np.unique(sources["seeds"], return_inverse=True)
    seatings = [seating_of(schedule.matches(seed)[0].config) for seed in seeds.tolist()]
    seated = {key: np.array([each[key] for each in seatings], np.int8) for key in seatings[0]}
    return {"rewards": step_rewards(sources)} | {key: each[places] for key, each in seated.items()}


FORMAT = Format(
    "anachrony-dataset", [without_forfeits, _with_options, _with_origins, _with_old_chunks]
)
