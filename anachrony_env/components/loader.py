"""The values that a game is played with: the package's own, and a user's overrides over them."""

import json
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from anachrony_env.components.fingerprint import fingerprint
from anachrony_env.components.guards import check_overrides
from anachrony_env.components.keys import flatten, place_of
from anachrony_env.components.printed import Grade, Value, printed_values, topic_order
from anachrony_env.errors import AnachronyError, ComponentError
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import FilePath
from anachrony_env.io.plain import plain
from anachrony_env.io.reading import read_toml
from anachrony_env.native.record import labels, read_only
from anachrony_env.rules.additions import ADDED_EXPERIMENTS, ADDED_SUPERPROJECTS, left_out
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import Path

FORMAT = Format("anachrony-components")


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Components:
    """Every value in the box, under `overrides`: nested tables, or values by dotted key.

    `source` names the overrides in errors. Games share `box`, so it is read-only.
    """

    source: str
    box: Box
    as_json: str
    """The overrides."""
    _options: int

    def __init__(self, overrides: Mapping[str, Any] | None = None, source: str = "components"):
        try:
            changes = checked_overrides({} if overrides is None else overrides)
            box = read_only(_build(changes))
            if changes:
                check_overrides(box, load_components().box, changes)
        except AnachronyError as error:
            raise ComponentError(f"{source}: {error}") from None
        self._adopt(changes, box, source)

    def _adopt(self, overrides: Mapping[str, Any], box: Box, source: str) -> None:
        text = json.dumps(overrides, sort_keys=True)
        vars(self).update(source=source, box=box, as_json=text, _options=0)

    @property
    def overrides(self) -> dict[str, Any]:
        """The user's values by dotted key, as plain data. `Components(overrides)` equals this."""
        return dict(json.loads(self.as_json))

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two sets of components exactly when the values in play are equal."""
        return fingerprint(self.box, self._options)

    @cached_property
    def key(self) -> int:
        """The fingerprint as a number of 60 bits."""
        return int(self.fingerprint[:15], 16)

    def in_play(self, options: int) -> "Components":
        """The same values for a game with these option bits, which may bring further cards."""
        if left_out(options) == left_out(self._options):
            return self
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _options=options)
        for cached in ("fingerprint", "key"):
            vars(twin).pop(cached, None)
        return twin

    def values(self) -> list[Value]:
        """Every value that is written down, with its grade and source."""
        values = {key: replace(v, value=copy(v.value)) for key, v in printed_values().items()}
        for key, value in self.overrides.items():
            values[key] = Value(key, value, Grade.OVERRIDDEN, self.source, key)
        return sorted(values.values(), key=lambda value: topic_order(value.key))

    def stand_ins(
        self, topics: Collection[str], paths: Iterable[str] = labels(Path)
    ) -> tuple[str, ...]:
        """The stand-ins left among these topics and Paths: whole groups, or else single keys."""
        absent = {*labels(Path)} - {*paths} | left_out(self._options)
        wanted, overridden = {*topics, *ADDED_SUPERPROJECTS, *ADDED_EXPERIMENTS}, self.overrides
        left: list[str] = []
        for group, keys in _stand_in_groups().items():
            used = [
                key
                for key in keys
                if key not in overridden
                and absent.isdisjoint(parts := key.split("."))
                and not wanted.isdisjoint(parts)
            ]
            left += [group] if used == keys else used
        return tuple(left)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Components) and self.as_json == other.as_json

    def __hash__(self) -> int:
        return hash(self.as_json)

    def __repr__(self) -> str:
        return f"Components({self.overrides!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return (Components, (self.overrides, self.source)) if self.overrides else (_default, ())

    def __deepcopy__(self, memo: dict[int, Any]) -> "Components":
        return self


def load_components(path: FilePath | None = None) -> Components:
    """The package's values, with those that the TOML file at `path` overrides."""
    return _default() if path is None else Components(tables_in(path), str(path))


def tables_in(path: FilePath) -> dict[str, Any]:
    try:
        tables = read_toml(path)
    except AnachronyError as error:
        raise ComponentError(str(error)) from None
    if not tables:
        raise ComponentError(f"{path}: the file is empty")
    return tables


@cache
def _default() -> Components:
    return Components()


@cache
def _stand_in_groups() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for value in printed_values().values():
        if value.grade == Grade.STAND_IN:
            groups.setdefault(value.group, []).append(value.key)
    return groups


def checked_overrides(tables: Mapping[str, Any]) -> dict[str, Any]:
    """The values by their dotted keys, as the project spells them."""
    changes: dict[str, Any] = {}
    for key, value in flatten(FORMAT.read(tables, header_required=False)):
        if key in changes:
            raise ComponentError(f"{key}: given twice, in different spellings")
        changes[key] = plain(value)
    return changes


def _build(changes: dict[str, Any]) -> Box:
    values = {key: value.value for key, value in printed_values().items()} | changes
    data = bytearray(bytes(Box.blank()))
    for key in sorted(values, key=topic_order):
        try:
            place_of(key).write(data, values[key])
        except ComponentError as error:
            raise ComponentError(f"{key}: {error}") from None
    return Box.from_buffer_copy(data)
