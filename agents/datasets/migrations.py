"""The format of a data set, with the way from each earlier version to the next."""

from typing import Any

from anachrony_env.io.formats import Format

_FROZEN = "random greedy heuristic mcts champion-v1 champion-search-v1"
_LATEST = {
    "champion": "champion-v2",
    "champion-search": "champion-search-v2",
    "champion-policy": "champion-policy-v1",
}
_BUILT_IN = _LATEST | {name: name for name in (*_FROZEN.split(), *_LATEST.values())}
"""What each built-in agent's name meant at version 3."""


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


FORMAT = Format("anachrony-dataset", [without_forfeits, _with_options, _with_origins])
