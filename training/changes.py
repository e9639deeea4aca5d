"""Changing single keys of a configuration's tables."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from anachrony_env import ConfigError
from anachrony_env.io.options import option_value
from anachrony_env.io.spelling import letters


def with_changes(tables: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A key of `changes` may be dotted. A table is merged, and None restores the default."""
    for key, value in changes.items():
        tables = _changed(tables, key.split("."), value, key, has_games=True)
    return dict(tables)


def _changed(old: Any, path: Sequence[Any], value: Any, name: str, has_games: bool = False) -> Any:
    if not path:
        if not (isinstance(old, Mapping) and isinstance(value, Mapping)):
            return value
        for key, inner in value.items():
            old = _changed(old, [key], inner, name, has_games)
        return old
    key, *rest = path
    if isinstance(old, list):
        if key not in map(str, range(len(old))):
            raise ConfigError(f"{name:.80}: a list of {len(old)} has no entry {key!r:.40}")
        return [_changed(v, rest, value, name) if str(n) == key else v for n, v in enumerate(old)]
    table = {} if old is None else old
    if not isinstance(table, Mapping):
        raise ConfigError(f"{name:.80}: {old!r:.60} is not a table, so it has no key {key!r:.40}")
    if has_games and letters(str(key)) in ("game", "games"):
        replaces = not rest and not isinstance(value, Mapping)
        table = _with_games_as(letters(key), table, replaces, name)
    key = _own_key(table, key)
    if value is None and not rest:
        return {own: inner for own, inner in table.items() if own != key}
    has_games = has_games and letters(str(key)) == "evaluation"
    return {**table, key: _changed(table.get(key), rest, value, name, has_games)}


def _own_key(table: Mapping[Any, Any], key: Any) -> Any:
    return next((own for own in table if letters(str(own)) == letters(str(key))), key)


def _with_games_as(
    wanted: str, table: Mapping[str, Any], replaces: bool, name: str
) -> Mapping[str, Any]:
    """`[game]` and a single `[[games]]` mean the same, so a change may use either form."""
    if _own_key(table, wanted) in table:
        return table
    others = dict(table)
    old = others.pop(_own_key(table, "game" if wanted == "games" else "games"), {})
    if replaces:
        return others
    if wanted == "games":
        return others | {"games": [old]}
    if isinstance(old, list) and len(old) > 1:
        raise ConfigError(f"{name:.80}: there are {len(old)} games, so say which, as in games.0")
    return others | {"game": old[0] if isinstance(old, list) and old else old or {}}


def parse_change(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, as `--set` takes it."""
    key, equals, value = map(str.strip, text.partition("="))
    if not (key and equals):
        raise ConfigError(f"expected KEY=VALUE, as in ppo.learning_rate=3e-4, not {text!r:.60}")
    found = option_value(value)
    if found == value and re.fullmatch(r"[\[{].*=.*[\]}]", value):
        raise ConfigError(
            f"{key:.80}: {value!r:.80} is no list or table; inside one, quote a name that has "
            'options, as in ["champion-policy,temperature=1",greedy]'
        )
    return key, found
