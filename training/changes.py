"""Changing single keys of a configuration's tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from anachrony_env import ConfigError
from anachrony_env.io.options import option_value
from anachrony_env.io.spelling import letters


def with_changes(tables: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A key of `changes` may be dotted. A table is merged, and None restores the default."""
    for key, value in changes.items():
        tables = _changed(tables, key.split("."), value, key)
    return dict(tables)


def _changed(old: Any, path: Sequence[Any], value: Any, name: str) -> Any:
    if not path:
        if not (isinstance(old, Mapping) and isinstance(value, Mapping)):
            return value
        for key, inner in value.items():
            old = _changed(old, [key], inner, name)
        return old
    key, *rest = path
    if isinstance(old, list):
        if key not in map(str, range(len(old))):
            raise ConfigError(f"{name:.80}: a list of {len(old)} has no entry {key!r:.40}")
        return [_changed(v, rest, value, name) if str(n) == key else v for n, v in enumerate(old)]
    table = {} if old is None else old
    if not isinstance(table, Mapping):
        raise ConfigError(f"{name:.80}: {old!r:.60} is not a table, so it has no key {key!r:.40}")
    key = next((own for own in table if letters(str(own)) == letters(str(key))), key)
    if value is None and not rest:
        return {own: inner for own, inner in table.items() if own != key}
    return {**table, key: _changed(table.get(key), rest, value, name)}


def parse_change(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, as `--set` takes it."""
    key, equals, value = map(str.strip, text.partition("="))
    if not (key and equals):
        raise ConfigError(f"expected KEY=VALUE, as in ppo.learning_rate=3e-4, not {text!r:.60}")
    return key, option_value(value)
