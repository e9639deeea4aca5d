"""Reading the values that users give for options."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from anachrony_env.errors import ConfigError
from anachrony_env.io.spelling import lookup, normalise
from anachrony_env.native.record import labels
from anachrony_env.rules.names import Option
from anachrony_env.rules.solo_names import ActionTile, Challenge
from anachrony_env.rules.solo_setups import (
    B_SIDES,
    CHALLENGES_OF,
    DEGREES,
    hardest,
    obstacle,
    possible_challenges,
    slot_tiles,
)

_FULL_TITLES = {"pioneers_of_new_earth": "pioneers", "guardians_of_the_council": "guardians"}
_CONSTANTS = {"true": True, "false": False, "True": True, "False": False, "None": None}
_SHORT_DECIMAL = re.compile(r"[+-]?(\.[0-9]+|[0-9]+\.)([eE][+-]?[0-9]+)?")
_ENTRY = re.compile(r"""("(?:[^"\\]|\\.)*+"|'[^']*+'|[^\s\[\]{},=][^\[\]{},=]*+)(\s*=)?""")
"""A single value in a list or a table, or a key with its sign."""


def option_value(text: str) -> Any:
    """What a user typed after `key=`, as TOML or Python writes it. Text needs no quotes."""
    if not text.lstrip().startswith(("[", "{")):
        return _single_value(text)
    entries: dict[str, Any] = {}

    def numbered(entry: re.Match[str]) -> str:
        if entry[2]:
            return entry[0]
        number = f"{len(entries)}.0"
        entries[number] = _single_value(entry[1].strip())
        return number

    # TOML reads the brackets, with a number standing in for each entry.
    try:
        brackets = _ENTRY.sub(numbered, text)
        return tomllib.loads(f"value = {brackets}", parse_float=entries.__getitem__)["value"]
    except (ValueError, RecursionError):
        return text


def _single_value(text: str) -> Any:
    word = text.strip()
    if word in _CONSTANTS:
        return _CONSTANTS[word]
    if _SHORT_DECIMAL.fullmatch(word):
        return float(word)
    if not re.fullmatch(r"""[\w.+-]+|".*"|'.*'""", word, re.DOTALL):
        return text  # TOML would drop what follows a `#`
    try:
        value = tomllib.loads(f"value = {word}")["value"]
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, str | int | float) else text  # a date stays text


def typed_names(text: str) -> list[str]:
    """The names in `a,b` or `[a,b]`. `None` alone is no name, and in a list it is `any`."""
    value = option_value(text)
    if isinstance(value, list):
        return ["any" if name is None else str(name) for name in value]
    names = [] if value is None else str(value).split(",")
    return [name.strip() for name in names if name.strip()]


def number_in(key: str, value: Any, low: int, high: int) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or not low <= value <= high:
        raise ConfigError(f"{key}: expected a whole number from {low} to {high}, not {value!r:.60}")
    return int(value)


def name_in(key: str, kind: str, name: object, choices: Sequence[str]) -> str:
    if not isinstance(name, str):
        raise ConfigError(f"{key}: expected a name such as {choices[0]!r}, not {name!r:.60}")
    try:
        return lookup(
            kind, _FULL_TITLES.get(normalise(name).removeprefix("the_"), str(name)), choices
        )
    except ValueError as error:
        raise ConfigError(f"{key}: {error}") from None


def entries_of(key: str, value: object) -> list[object]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, Mapping | bytes) or not isinstance(value, Iterable):
        raise ConfigError(f"{key}: expected a list of names, not {value!r:.60}")
    return list(value)


def action_tiles_in(value: object, options: Sequence[Option]) -> tuple[str, ...] | str | None:
    if value is None:
        return None
    if Option.CHRONOSSUS not in options:
        raise ConfigError("action_tiles: only the Chronossus has them; set opponent")
    if isinstance(value, set | frozenset):
        raise ConfigError("action_tiles: expected a list in the order of the slots, not a set")
    choices, given = ("random", *labels(ActionTile)), entries_of("action_tiles", value)
    tiles = tuple(name_in("action_tiles", "tile", tile, choices) for tile in given)
    if tiles == ("random",):
        return "random"
    in_play = [tile.name.lower() for tile in slot_tiles(options)]
    if sorted(tiles) != sorted(in_play):
        raise ConfigError(
            f"action_tiles: expected 'random', or {', '.join(in_play)} in any order, "
            f"not {', '.join(tiles) or 'an empty list'}"
        )
    return tiles


def challenges_in(
    value: object, opponent: Option, options: Sequence[Option], own_layout: bool
) -> tuple[str, ...]:
    """The chosen challenges in a fixed order, with `all` and `b_sides` written out."""
    entries = [] if value is None else entries_of("challenges", value)
    if entries and not CHALLENGES_OF[opponent]:
        raise ConfigError(
            "challenges: they need players=1, and opponent='revised_chronobot' or "
            "'chronossus'; the original Chronobot takes a difficulty"
        )
    possible = possible_challenges(opponent, options, own_layout)
    groups = {"all": hardest(possible), "b_sides": [c for c in possible if c in B_SIDES]}
    chosen: list[Challenge] = []
    for entry in entries:
        name = name_in("challenges", "challenge", entry, (*labels(Challenge), *groups))
        named = groups[name] if name in groups else [Challenge[name.upper()]]
        if not named or named[0] not in CHALLENGES_OF[opponent]:
            raise ConfigError(
                f"challenges: {name} is not a harder option of {opponent.name.lower()}"
            )
        for challenge in named:
            if why_not := obstacle(challenge, options, own_layout):
                raise ConfigError(f"challenges: {name} {why_not}")
            if challenge in chosen:
                raise ConfigError(f"challenges: {challenge.name.lower()} is given twice")
            chosen.append(challenge)
    for degrees in DEGREES:
        if len(both := [c.name.lower() for c in degrees if c in chosen]) > 1:
            raise ConfigError(f"challenges: choose only one of {' and '.join(both)}")
    return tuple(challenge.name.lower() for challenge in sorted(chosen))
