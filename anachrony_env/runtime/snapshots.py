"""What is stored of a `BatchEnv`: its snapshots, and the first release's pickles."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from anachrony_env.config import GameConfig, embedded_config
from anachrony_env.errors import AnachronyError
from anachrony_env.native.record import Int8s, Int32s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.runtime.arguments import checked_seed
from anachrony_env.runtime.columns import (
    Columns,
    columns_of_release_bytes,
    from_columns,
    to_columns,
)

_COUNTERS = ("origins", "homes", "episodes", "paid", "seed", "random_calls")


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
    random_calls: int

    def to_arrays(self) -> Columns:
        configs = json.dumps([config.to_dict() for config in self.configs]).encode()
        counters = {name: np.array(getattr(self, name)) for name in _COUNTERS}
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
            texts = json.loads(arrays["configs"].tobytes()) if "configs" in arrays else None
            saved = cls(
                states,
                own if texts is None else tuple(map(embedded_config, texts)),
                arrays.get("origins", zeros).reshape(games),
                arrays.get("homes", zeros).reshape(games),
                arrays["episodes"].reshape(games),
                arrays["paid"].reshape(games, MAX_SEATS),
                checked_seed(int(arrays["seed"])),
                int(arrays["random_calls"]),
            )
            if not np.isin(saved.origins, range(len(saved.configs))).all():
                raise ValueError("a game has no configuration")
        except (KeyError, TypeError, ValueError) as error:
            raise AnachronyError(f"the snapshot is damaged ({error!r})") from None
        return saved


def from_first_release(state: dict[str, Any]) -> dict[str, Any]:
    """That release pickled a batch's attributes as they were."""
    options: dict[str, Any] = state["_plan"]
    counters = {key: np.asarray(state[f"_{key}"]) for key in ("episodes", "paid", "random_calls")}
    games = prefixed("games", columns_of_release_bytes(state["states"]))
    return {
        "configs": [state["config"]],
        "starts": columns_of_release_bytes(np.frombuffer(options["opening"], np.int8)[None]),
        "pool_size": 0,
        "observed": (),
        "homes": np.zeros(len(state["states"]), np.int32),
        "threads": state["threads"],
        "reward": options["reward"],
        "auto_reset": options["auto_reset"],
        "observation": "raw",
        "finished": None,
        "snapshot": games | counters | {"seed": np.asarray(options["seed"])},
    }
