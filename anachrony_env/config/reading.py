"""Reading each option of a `GameConfig`, in any form that a user may give it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence

from anachrony_env.components import Components, load_components
from anachrony_env.components.loader import tables_in
from anachrony_env.components.sets import ComponentSet, from_tables
from anachrony_env.errors import ConfigError
from anachrony_env.io.spelling import lookup, normalise
from anachrony_env.native.record import labels
from anachrony_env.rules.names import MODULES, VARIANTS, Option, Path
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

OR = "/"
_FULL_TITLES = {"pioneers_of_new_earth": "pioneers", "guardians_of_the_council": "guardians"}
_SWITCHES = {option.name.lower() for option in (*MODULES, *VARIANTS)}


def name_in(key: str, kind: str, name: object, choices: Sequence[str]) -> str:
    if not isinstance(name, str):
        raise ConfigError(f"{key}: expected a name such as {choices[0]!r}, not {name!r:.60}")
    try:
        return lookup(
            kind, _FULL_TITLES.get(normalise(name).removeprefix("the_"), str(name)), choices
        )
    except ValueError as error:
        raise ConfigError(f"{key}: {error}") from None


def _entries(key: str, value: object) -> list[object]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, Mapping | bytes) or not isinstance(value, Iterable):
        raise ConfigError(f"{key}: expected a list of names, not {value!r:.60}")
    return list(value)


def action_tiles(value: object, options: Sequence[Option]) -> tuple[str, ...] | str | None:
    if value is None:
        return None
    if Option.CHRONOSSUS not in options:
        raise ConfigError("action_tiles: only the Chronossus has them; set opponent")
    if isinstance(value, set | frozenset):
        raise ConfigError("action_tiles: expected a list in the order of the slots, not a set")
    choices, given = ("random", *labels(ActionTile)), _entries("action_tiles", value)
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


def challenges(
    value: object, opponent: Option, options: Sequence[Option], own_layout: bool
) -> tuple[str, ...]:
    """The chosen challenges in a fixed order, with `all` and `b_sides` written out."""
    entries = [] if value is None else _entries("challenges", value)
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


def per_player(
    key: str,
    kind: str,
    value: object,
    choices: Sequence[str],
    count: int,
    read: Callable[[str, str, object, Sequence[str]], str | None] = name_in,
) -> tuple[str | None, ...] | None:
    if value is None:
        return None
    if isinstance(value, set | frozenset):
        raise ConfigError(f"{key}: expected a list in seat order, not a set")
    entries = _entries(key, value)
    if len(entries) != count:
        raise ConfigError(f"{key}: expected one entry a player, so {count}, not {len(entries)}")
    chosen = tuple(None if _is_open(name) else read(key, kind, name, choices) for name in entries)
    return chosen if any(chosen) else None


def _is_open(entry: object) -> bool:
    """TOML and the command line have no None."""
    return entry is None or (isinstance(entry, str) and normalise(entry) == "any")


def paths(value: object, count: int) -> tuple[str | None, ...] | None:
    """A seat that may have any of several Paths gets their names, with `OR` between them."""
    return per_player("paths", "Path", value, labels(Path), count, read=_some_paths)


def _some_paths(key: str, kind: str, entry: object, choices: Sequence[str]) -> str | None:
    names = entry.split(OR) if isinstance(entry, str) else entry
    listed = names if isinstance(names, list | tuple | set | frozenset) and names else [entry]
    allowed = {name_in(key, kind, name, choices) for name in listed}
    return None if allowed == {*choices} else OR.join(path for path in choices if path in allowed)


def switches_in(key: str, kind: str, value: object, choices: Sequence[str]) -> tuple[str, ...]:
    """The chosen names in a fixed order, so that equal games have equal configurations."""
    entries = [] if value is None else _entries(key, value)
    for name in entries:
        if isinstance(name, str) and normalise(name) in _SWITCHES - {*choices}:
            other = "variants" if key == "modules" else "modules"
            raise ConfigError(f"{key}: {name!r} is not a {kind}; put it in {other}")
    chosen = [name_in(key, kind, name, choices) for name in entries]
    for choice in choices:
        if chosen.count(choice) > 1:
            raise ConfigError(f"{key}: {choice} is given twice")
    return tuple(choice for choice in choices if choice in chosen)


def components(value: object) -> Components | ComponentSet | None:
    is_list_of_tables = isinstance(value, list) and all(isinstance(v, Mapping) for v in value)
    if isinstance(value, str | os.PathLike):
        value = from_tables(tables_in(value), str(value))
    elif isinstance(value, Mapping) or (value and is_list_of_tables):
        value = from_tables(value)
    if value is None or isinstance(value, Components | ComponentSet):
        return None if value == load_components() else value
    raise ConfigError(f"components: expected the name of a TOML file, not {value!r:.60}")
