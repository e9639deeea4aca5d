"""Positions: a whole game at one moment, as JSON that a person can read and edit."""

import json
from functools import lru_cache
from typing import Any

from anachrony_env.config import GameConfig, embedded_config
from anachrony_env.errors import AnachronyError, PositionError
from anachrony_env.io.formats import Format
from anachrony_env.io.reading import decode, parse_json
from anachrony_env.io.spelling import normalise
from anachrony_env.positions.checks import settle
from anachrony_env.positions.document import read_state, write_state
from anachrony_env.positions.migrations import allow_redraws, name_the_subjects
from anachrony_env.positions.values import entries
from anachrony_env.rules.state import State

__all__ = ["dump", "load"]

FORMAT = Format("anachrony-position", [name_the_subjects, allow_redraws])
MAX_CHARACTERS = 2**20
_MAX_KEPT_CHARACTERS = 2**14
_WIDTH = 100


def dump(config: GameConfig, state: State) -> str:
    """The position as JSON, secrets included."""
    header = FORMAT.header | {"config": config.to_dict()}
    return _pretty(header | write_state(state)) + "\n"


def load(text: str | bytes, source: str = "position") -> tuple[GameConfig, State]:
    """The game that a text describes, played on to its first choice.

    A position that cannot occur raises `PositionError`, which names `source` and the key.
    """
    is_short = isinstance(text, str) and len(text) <= _MAX_KEPT_CHARACTERS
    config, state = (_kept if is_short else _checked)(text, source)
    return config, State.from_buffer_copy(state)


def _checked(text: str | bytes, source: str) -> tuple[GameConfig, State]:
    try:
        text = decode(text, source) if isinstance(text, bytes) else text
        data = parse_json(text, source, MAX_CHARACTERS, whole_numbers=True)
    except AnachronyError as error:
        raise PositionError(str(error)) from None
    try:
        rest = FORMAT.read(data)
        config = _config(rest)
        state = read_state(rest, config)
        settle(state, config)
    except AnachronyError as error:
        raise PositionError(f"{source}: {error}") from None
    return config, state


_kept = lru_cache(1024)(_checked)
"""Checking a position takes longer than playing it out, and many episodes start from each."""


def _config(data: dict[str, Any]) -> GameConfig:
    """Take the configuration out of `data`."""
    written = {key: data.pop(key) for key in list(data) if normalise(key) == "config"}
    return embedded_config(entries(written, ("config",), "").get("config", {}))


def _pretty(value: Any, indent: str = "", lead: int = 0) -> str:
    """JSON in which whatever fits on one line stays on one line."""
    line, inner = json.dumps(value), indent + "  "
    if len(indent) + lead + len(line) < _WIDTH or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        parts = [_pretty(item, inner) for item in value]
    else:
        parts = [f"{json.dumps(k)}: {_pretty(v, inner, len(k) + 4)}" for k, v in value.items()]
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(parts) + f"\n{indent}{line[-1]}"
