"""Modules of the first release that have moved, which its pickles and its manual still name."""

import struct
import sys
from types import ModuleType
from typing import Any

from anachrony_env.adapters.scaling import UnitScale
from anachrony_env.native.record import labels
from anachrony_env.rules.rewards import Reward
from anachrony_env.runtime import backend, episode

_PLAN_HEAD = struct.Struct("qb?i")


class Plan:
    """The record in which a pickled `BatchEnv` kept its options."""

    @staticmethod
    def from_buffer_copy(data: bytes) -> dict[str, Any]:
        seed, reward, auto_reset, _ = _PLAN_HEAD.unpack_from(data)
        opening = data[_PLAN_HEAD.size :]
        return {
            "seed": seed,
            "reward": labels(Reward)[reward],
            "auto_reset": auto_reset,
            "opening": opening,
        }


def register() -> None:
    modules: dict[str, dict[str, object]] = {
        "adapters.features": {"UnitScale": UnitScale},
        "backend": {"ENGINE": backend.ENGINE},
        "episode": {"Referee": episode.Episode},
        "encoding.lanes": {"Plan": Plan},
    }
    for name, contents in modules.items():
        module = sys.modules[f"anachrony_env.{name}"] = ModuleType(f"anachrony_env.{name}")
        vars(module).update(contents)
        parent, _, child = module.__name__.rpartition(".")
        setattr(sys.modules[parent], child, module)
