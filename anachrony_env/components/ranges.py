"""Which component values can vary, how far, and what a change does to each kind of value."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import accumulate, pairwise
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from anachrony_env.components.guards import MAX_REPEATS
from anachrony_env.errors import ComponentError, unknown
from anachrony_env.io.plain import plain
from anachrony_env.io.spelling import normalise
from anachrony_env.rules.additions import ADDED_SUPERPROJECTS

Range: TypeAlias = tuple[int, int]
"""The least and the most."""

LARGEST_CHANGE = 30


class Variable(NamedTuple):
    changes: Range
    """What the built-in sets add to it."""
    limits: Range
    """No change takes it beyond these, so that `features+components` can show it."""


# The sets of version 1 follow from this table, so it never changes.
_VARIABLES = {
    "main.purify_water": Variable((-2, 2), (1, 10)),
    "main.purify_scientist_water": Variable((-1, 1), (0, 6)),
    "main.engineer_discount": Variable((-1, 1), (0, 6)),
    "main.hex_water.*": Variable((-1, 1), (0, 6)),
    "main.warp_water": Variable((-1, 1), (1, 6)),
    "main.evacuation_penalty": Variable((-2, 2), (0, 10)),
    "main.anomaly_vp": Variable((-2, 2), (-10, 0)),
    "main.warp_vp": Variable((-1, 1), (-10, 0)),
    "main.breakthrough_vp": Variable((-1, 2), (0, 10)),
    "main.shape_set_vp": Variable((-2, 2), (0, 10)),
    "side_*.morale_vp": Variable((-1, 1), (-16, 16)),
    "side_*.time_travel_vp": Variable((-1, 1), (0, 30)),
    "side_*.supply_cost": Variable((-2, 2), (1, 12)),
    "side_*.top_morale_vp": Variable((-1, 1), (0, 10)),
    "side_*.empty_slot_water": Variable((-1, 1), (0, 6)),
    "side_*.spot_costs.*": Variable((-1, 1), (0, 6)),
    "starting_assets.*": Variable((-1, 1), (0, 10)),
    "evacuations.*.vp": Variable((-2, 2), (0, 10)),
    "evacuations.*.reward_vp": Variable((-1, 1), (0, 10)),
    "buildings.*.vp": Variable((-2, 2), (0, 10)),
    "buildings.*.action.cost": Variable((-1, 1), (0, 6)),
    "buildings.*.action.script": Variable((-1, 1), (1, 10)),
    "buildings.3??.when_built": Variable((-2, 2), (1, 12)),
    "superprojects.*.vp": Variable((-2, 2), (0, 12)),
    "superprojects.*.cost": Variable((-1, 1), (0, 6)),
    "deals.trade.*.cost": Variable((-1, 1), (1, 6)),
    "deals.trade.*.script": Variable((-1, 1), (1, 10)),
    "deals.recruit_bonus.*.script": Variable((-1, 1), (1, 10)),
    "deals.seal_anomaly.*.cost": Variable((-1, 1), (0, 6)),
    "conditions.*.vp": Variable((-2, 2), (0, 10)),
}
VARIED_RANGES: Mapping[str, Range] = MappingProxyType(
    {pattern: variable.changes for pattern, variable in _VARIABLES.items()}
)
_FIXED = ("superprojects.*.action", *(f"superprojects.{name}" for name in ADDED_SUPERPROJECTS))
"""The patterns above would cover these, which no observation shows."""
_PIVOTS = {"morale_vp": 3, "time_travel_vp": 0}
"""A track of VP gets steeper or flatter about this space."""
_AMOUNT = re.compile(
    r"\b([1-9][0-9]*)(\s+(?:titanium|uranium|gold|neutronium|water|energy.?core|vp|(common))s?)\b",
    re.IGNORECASE,
)


class VariableValue(NamedTuple):
    """One value that can vary, as a component file writes it."""

    key: str
    value: Any
    limits: Range

    @property
    def draws(self) -> int:
        """A number or a track takes one change, and a text one for each amount of goods in it."""
        return len(_AMOUNT.findall(json.dumps(self.value))) if self._is_text else 1

    @property
    def _is_text(self) -> bool:
        return '"' in json.dumps(self.value)

    def changed(self, changes: Sequence[int]) -> Any:
        if self._is_text:
            return self._changed_text(iter(changes))
        (change,) = changes
        if isinstance(self.value, int):
            return self._limited(self.value, self.value + change)
        return [*map(self._limited, self.value, self._changed_track(change))]

    def _limited(self, old: int, new: int) -> int:
        least, most = self.limits
        return min(max(new, min(least, old)), max(most, old))

    def _changed_track(self, change: int) -> list[int]:
        pivot = _PIVOTS.get(self.key.rpartition(".")[2])
        if pivot is None:
            return [space + change for space in self.value]
        rises = [after - before for before, after in pairwise(self.value)]
        heights = [0, *accumulate(max(rise + change, min(rise, 0)) for rise in rises)]
        return [self.value[pivot] + height - heights[pivot] for height in heights]

    def _changed_text(self, changes: Iterator[int]) -> Any:
        def changed_amount(match: re.Match[str]) -> str:
            old, good, is_common = match.groups()
            new = self._limited(int(old), int(old) + next(changes))
            return f"{min(new, MAX_REPEATS) if is_common else new}{good}"

        return json.loads(_AMOUNT.sub(changed_amount, json.dumps(self.value)))


def variable_values(values: Mapping[str, Any]) -> Iterator[VariableValue]:
    """Those among these values, by their dotted keys, that can vary."""
    for key, value in values.items():
        if any(covers(pattern, key) for pattern in _FIXED):
            continue
        for pattern, variable in _VARIABLES.items():
            if fnmatchcase(key, pattern):
                found = VariableValue(key, value, variable.limits)
                if found.draws:
                    yield found


def covers(pattern: str, key: str) -> bool:
    return fnmatchcase(key, pattern) or fnmatchcase(key, f"{pattern}.*")


def checked_ranges(ranges: object) -> dict[str, Range]:
    """From nested tables or dotted keys."""
    if not isinstance(ranges, Mapping) or not ranges:
        example = "{'main.purify_water': (-1, 2)}"
        raise ComponentError(f"ranges: expected a table such as {example}, not {ranges!r:.60}")
    checked: dict[str, Range] = {}
    allowed = range(-LARGEST_CHANGE, LARGEST_CHANGE + 1)
    for written, entry in plain(ranges).items():
        pattern = ".".join(map(normalise, str(written).split(".")))
        match entry:
            case {**inner} if inner:
                checked |= checked_ranges({f"{pattern}.{key}": inner[key] for key in inner})
            case [int(least), int(most)] if least <= most and {least, most} <= {*allowed}:
                checked[pattern] = int(least), int(most)
            case _:
                raise ComponentError(
                    f"ranges: {pattern:.80}: expected the least and the most to add, as two whole "
                    f"numbers from {allowed[0]} to {allowed[-1]}, not {entry!r:.60}"
                )
    return checked


def require_effect(patterns: Iterable[str], keys: Sequence[str]) -> None:
    for pattern in patterns:
        if not any(covers(pattern, key) for key in keys):
            raise ComponentError(f"ranges: {unknown('value that can vary', pattern, keys)}")
