"""The values that come with the package, each with its grade and its source."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from anachrony_env.components.keys import TOPICS, flatten

DATA = Path(__file__).with_name("data")


class Grade(StrEnum):
    """How far a value can be trusted to be the printed one."""

    RULEBOOK = "rulebook"
    TRANSCRIBED = "transcribed"
    STAND_IN = "stand-in"
    OVERRIDDEN = "overridden"


@dataclass(frozen=True)
class Source:
    grade: Grade
    credit: str


@dataclass(frozen=True)
class Value:
    """One value, as a file writes it. `group` is the pattern of keys that share its source."""

    key: str
    value: Any
    grade: Grade
    source: str
    group: str


def _read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))


@cache
def sources() -> Mapping[str, Source]:
    """Where the values come from, by the names that `Value.source` uses."""
    tables = _read(DATA / "sources.toml")
    return MappingProxyType({n: Source(Grade(t["grade"]), t["credit"]) for n, t in tables.items()})


@cache
def printed_values() -> Mapping[str, Value]:
    """Every value in the data files, by key."""
    values = []
    for file in DATA.glob("*.toml"):
        if file.stem != "sources":
            values += _graded(_read(file))
    values.sort(key=lambda value: topic_order(value.key))
    return MappingProxyType({value.key: value for value in values})


def topic_order(key: str) -> int:
    return TOPICS.index(key.partition(".")[0])


def _graded(tables: dict[str, Any]) -> list[Value]:
    groups = list(reversed(tables.pop("sources").items()))
    patterns = (re.escape(group).replace(r"\*", "[^.]+") for group, _ in groups)
    finder = re.compile("|".join(rf"({pattern})(?:\.|$)" for pattern in patterns))
    values = []
    for key, value in flatten(tables):
        match = finder.match(key)
        if not match or not match.lastindex:
            raise LookupError(f"the data files give {key} no source")
        group, source = groups[match.lastindex - 1]
        values.append(Value(key, value, sources()[source].grade, source, group))
    return values
