"""Opens the games and environments that earlier releases pickled."""

import struct
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from gymnasium.vector import AutoresetMode

from anachrony_env import game
from anachrony_env.adapters.scaling import UnitScale
from anachrony_env.aec import AnachronyEnv
from anachrony_env.batch import BatchEnv
from anachrony_env.batch.snapshots import prefixed
from anachrony_env.config import GameConfig
from anachrony_env.episodes.episode import NO_LIMIT, Episode
from anachrony_env.episodes.game_log import GameLog
from anachrony_env.episodes.sampling import SpaceSeeder
from anachrony_env.io.modules import add_moved_modules
from anachrony_env.native.record import labels
from anachrony_env.rules.rewards import Reward
from anachrony_env.storage.columns import columns_of_release_bytes, from_columns, state_fields

Stored: TypeAlias = dict[str, Any]
Kind = TypeVar("Kind", bound=type)

_PLAN_HEAD = struct.Struct("qb?i")


class Plan:
    """The record in which a pickled `BatchEnv` kept its options."""

    @staticmethod
    def from_buffer_copy(data: bytes) -> Stored:
        seed, reward, auto_reset, _ = _PLAN_HEAD.unpack_from(data)
        opening = data[_PLAN_HEAD.size :]
        return {
            "seed": seed,
            "reward": labels(Reward)[reward],
            "auto_reset": auto_reset,
            "opening": opening,
        }


def _game(config: GameConfig, state: bytes, backend: str, fields: bytes = b"") -> game.Game:
    if not fields:
        rows = np.frombuffer(state, np.int8)[None]
        state = from_columns(columns_of_release_bytes(rows)).tobytes()
    return game._unpickled(config, state, backend, fields or state_fields())


def _batch(old: Stored) -> Stored:
    added = {"in_turn": False, "is_given": False, "draws": {}}
    return added | (_first_batch(old) if "_plan" in old else old)


def _first_batch(old: Stored) -> Stored:
    """The first release pickled a batch's attributes as they were."""
    plan: Stored = old["_plan"]
    counters = {key: np.asarray(old[f"_{key}"]) for key in ("episodes", "paid", "random_calls")}
    games = prefixed("games", columns_of_release_bytes(old["states"]))
    return plan | {
        "configs": [old["config"]],
        "starts": columns_of_release_bytes(np.frombuffer(plan["opening"], np.int8)[None]),
        "pool_size": 0,
        "observed": (),
        "homes": np.zeros(len(old["states"]), np.int32),
        "threads": old["threads"],
        "observation": "raw",
        "finished": None,
        "snapshot": games | counters | {"seed": np.asarray(plan["seed"])},
    }


def _episode(old: Stored) -> Stored:
    if "_referee" in old:
        old["_episode"] = old.pop("_referee")
    return {"_limit": NO_LIMIT, "_steps_left": NO_LIMIT} | _seeder(old)


def _opponents(old: Stored) -> Stored:
    """The argument behind the lineup, which is all that was stored."""
    lineup = old["_lineup"]
    is_one_for_all = all(opponent is lineup[0] for opponent in lineup)
    return {"_opponents": next(iter(lineup), None) if is_one_for_all else lineup}


def _seat_batch(old: Stored) -> Stored:
    rows = old["num_envs"]
    added = {
        "waiting": np.zeros(rows, np.bool_),
        "_rows": np.arange(rows),
        "_steps": np.zeros(rows, np.int64),
        "_limit": NO_LIMIT,
        "_endings": {},
        "_logs": defaultdict(GameLog),
        "_copies": {},
    }
    return added | _opponents(old) | old


def _seeder(old: Stored) -> Stored:
    return {"_space_seeder": SpaceSeeder()} | old


_UPGRADES: dict[str, Callable[[Stored], Stored]] = {
    "AnachronyEnv": lambda old: {"_observation": "raw"} | _episode(old),
    "AnachronyVecEnv": _seeder,
    "BatchEnv": _batch,
    "SeatBatch": _seat_batch,
    "SeatEnv": lambda old: {"_log": None} | _opponents(old) | _episode(old),
    "SeatVectorEnv": lambda old: {"autoreset_mode": AutoresetMode.SAME_STEP} | _seeder(old),
    "UnitScale": lambda old: {"observation": "raw"} | old,
}


def _set_attributes(self: object, state: Stored) -> None:
    for name, value in state.items():
        setattr(self, name, value)


def opens_older_pickles(kind: Kind) -> Kind:
    """Let a class see every pickled state as this release writes it.

    The adapters that are imported only on demand take this as a decorator.
    """
    upgraded = _UPGRADES[kind.__name__]
    restore = getattr(kind, "__setstate__", _set_attributes)
    kind.__setstate__ = lambda self, state: restore(self, upgraded(state))  # type: ignore[attr-defined]
    return kind


def register() -> None:
    modules: dict[str, dict[str, object]] = {
        "adapters.features": {"UnitScale": UnitScale},
        "episode": {"Referee": Episode},
        "encoding.lanes": {"Plan": Plan},
        "runtime": {},
        "runtime.episode": {"Episode": Episode},
        "runtime.game_log": {"GameLog": GameLog},
        "runtime.sampling": {"SpaceSeeder": SpaceSeeder},
    }
    add_moved_modules({f"anachrony_env.{name}": contents for name, contents in modules.items()})
    vars(game)["_restore"] = _game
    for kind in (AnachronyEnv, BatchEnv, UnitScale):
        opens_older_pickles(kind)
