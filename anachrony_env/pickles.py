"""Opens the games and environments that earlier releases pickled."""

import struct
from typing import Any

from anachrony_env.adapters.scaling import UnitScale
from anachrony_env.episodes import episode
from anachrony_env.episodes.game_log import GameLog
from anachrony_env.episodes.sampling import SpaceSeeder
from anachrony_env.io.modules import add_moved_modules
from anachrony_env.native.record import labels
from anachrony_env.rules.rewards import Reward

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
        "episode": {"Referee": episode.Episode},
        "encoding.lanes": {"Plan": Plan},
        "runtime": {},
        "runtime.episode": {"Episode": episode.Episode},
        "runtime.game_log": {"GameLog": GameLog},
        "runtime.sampling": {"SpaceSeeder": SpaceSeeder},
    }
    add_moved_modules({f"anachrony_env.{name}": contents for name, contents in modules.items()})
