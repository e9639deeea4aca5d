"""Bringing the positions of earlier releases up to date."""

from typing import Any

from anachrony_env.io.spelling import letters
from anachrony_env.rules.moves import WARP_SETS
from anachrony_env.rules.names import HEXES

_ERAS = (None, *range(1, 8))
SUBJECT_IN_AMOUNT: dict[str, tuple[str, tuple[Any, ...]]] = {
    "check_warps": ("era", _ERAS),
    "reveal_superproject": ("era", _ERAS),
    "deal_alternate_tile": ("era", _ERAS),
    "reveal_experiment": ("era", _ERAS),
    "draw_collapsing_tile": ("space", HEXES),
    "order_warps": ("warp_set", WARP_SETS),
}
"""For the verbs whose `amount` in version 1 was no amount: the field now, and its values."""
_BY_LETTERS = {letters(verb): subject for verb, subject in SUBJECT_IN_AMOUNT.items()}
_SHARED_BY_OPPONENTS = {
    f"chronobot{step}": f"opponent_{step}" for step in ("paradox", "anomaly", "warp")
}


def name_the_subjects(position: dict[str, Any]) -> dict[str, Any]:
    """Version 2 gives a task the keys `era`, `space` and `warp_set`, and renames three verbs.

    Anything damaged is left as it is, for the loader to refuse.
    """
    return {
        key: [_migrated(task) for task in value]
        if letters(key) == "pending" and isinstance(value, list)
        else value
        for key, value in position.items()
    }


def allow_redraws(position: dict[str, Any]) -> dict[str, Any]:
    """Version 3 adds `random.redraws`. Its default keeps the future of an earlier position."""
    return position


def _migrated(task: object) -> object:
    if not isinstance(task, dict):
        return task
    keys = {letters(key): key for key in task}
    verb = letters(str(task.get(keys.get("kind"))))
    if verb in _SHARED_BY_OPPONENTS:
        return task | {keys["kind"]: _SHARED_BY_OPPONENTS[verb]}
    subject = _BY_LETTERS.get(verb)
    amount = task.get(keys.get("amount"), 0)
    if subject is None or type(amount) is not int or amount not in range(len(subject[1])):
        return task
    field, values = subject
    return {k: v for k, v in task.items() if k != keys.get("amount")} | {field: values[amount]}
