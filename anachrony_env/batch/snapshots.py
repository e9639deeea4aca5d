"""A `BatchEnv`'s games in progress as named arrays, which every later release reads."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from anachrony_env.arguments import checked_seed
from anachrony_env.batch.draws import Draws
from anachrony_env.components.sets import stored
from anachrony_env.config import GameConfig, embedded_config
from anachrony_env.errors import AnachronyError
from anachrony_env.native.record import Int8s, Int32s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.storage.columns import Columns, from_columns, to_columns

_COUNTERS = ("origins", "homes", "episodes", "paid", "seed")


def prefixed(prefix: str, columns: Columns) -> Columns:
    return {f"{prefix}.{name}": column for name, column in columns.items()}


def under(prefix: str, columns: Mapping[str, NDArray[Any]]) -> Columns:
    start = f"{prefix}."
    return {name.removeprefix(start): a for name, a in columns.items() if name.startswith(start)}


class Snapshot(NamedTuple):
    states: Int8s
    configs: tuple[GameConfig, ...]
    """Those of the batch's starts, which `origins` and `homes` point to."""
    origins: Int32s
    homes: Int32s
    episodes: Int64s
    paid: Int32s
    seed: int
    draws: Draws

    def to_arrays(self) -> Columns:
        tables = {config: _table(config) for config in set(self.configs)}
        configs = json.dumps([tables[config] for config in self.configs]).encode()
        counters = {name: np.array(getattr(self, name)) for name in _COUNTERS}
        counters |= {name: np.array(int(count)) for name, count in asdict(self.draws).items()}
        games = prefixed("games", to_columns(self.states))
        return games | counters | {"configs": np.frombuffer(configs, np.uint8)}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray[Any]], own: tuple[GameConfig, ...], games: int
    ) -> Self:
        """A checked snapshot. One from the first release has a single configuration, its `own`."""
        states, zeros = from_columns(under("games", arrays)), np.zeros(games, np.int32)
        if len(states) != games:
            raise AnachronyError(f"the snapshot has {len(states)} games, not {games}")
        try:
            counts = [field.name for field in fields(Draws) if field.name in arrays]
            saved = cls(
                states,
                _configs(arrays["configs"].tobytes()) if "configs" in arrays else own,
                arrays.get("origins", zeros).reshape(games),
                arrays.get("homes", zeros).reshape(games),
                arrays["episodes"].reshape(games),
                arrays["paid"].reshape(games, MAX_SEATS),
                checked_seed(int(arrays["seed"])),
                Draws(**{name: int(arrays[name]) for name in counts}),
            )
            if not np.isin([saved.origins, saved.homes], range(len(saved.configs))).all():
                raise ValueError("a game has no configuration")
        except (KeyError, TypeError, ValueError) as error:
            raise AnachronyError(f"the snapshot is damaged ({error!r})") from None
        return saved


def _table(config: GameConfig) -> dict[str, Any]:
    """A varied box stands by its number, since its values would take fifty times the room."""
    return config.with_values(None).to_dict() | {
        "components": config.components and stored(config.components)
    }


def _configs(text: bytes) -> tuple[GameConfig, ...]:
    """A batch of positions has few configurations, each many times."""
    tables = [json.dumps(table) for table in json.loads(text)]
    configs = {table: embedded_config(json.loads(table)) for table in dict.fromkeys(tables)}
    return tuple(configs[table] for table in tables)
