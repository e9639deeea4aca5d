"""Anachrony as a reinforcement-learning environment."""

import gymnasium
import pettingzoo

from anachrony_env import pickles
from anachrony_env.adapters.parallel import parallel_env
from anachrony_env.aec import env, raw_env
from anachrony_env.batch import BatchEnv, Branches, Step
from anachrony_env.components.ranges import VARIED_RANGES
from anachrony_env.config import GameConfig, StandInWarning
from anachrony_env.config.boxes import Boxes, varied
from anachrony_env.encoding.actions import ACTION_NAMES, action_id, action_name
from anachrony_env.encoding.layouts import Layout
from anachrony_env.encoding.observation import ENCODING_VERSION, layout
from anachrony_env.encoding.tables import action_table, card_table
from anachrony_env.episodes.game_log import GameLog
from anachrony_env.errors import (
    AnachronyError,
    ComponentError,
    ConfigError,
    IllegalActionError,
    PositionError,
)
from anachrony_env.game import Game
from anachrony_env.rules.names import CHANCE, NOBODY, SCORE_LINES

__version__ = "0.2.0"

__all__ = [
    "ACTION_NAMES",
    "CHANCE",
    "ENCODING_VERSION",
    "NOBODY",
    "SCORE_LINES",
    "VARIED_RANGES",
    "AnachronyError",
    "BatchEnv",
    "Boxes",
    "Branches",
    "ComponentError",
    "ConfigError",
    "Game",
    "GameConfig",
    "GameLog",
    "IllegalActionError",
    "Layout",
    "PositionError",
    "StandInWarning",
    "Step",
    "action_id",
    "action_name",
    "action_table",
    "card_table",
    "env",
    "layout",
    "parallel_env",
    "raw_env",
    "varied",
]


def _table_svg(game: Game) -> str:
    from anachrony_env.render import table_svg

    return table_svg(game)


# Notebooks show a game as its table. It is set here because `render` rests on `game`.
Game._repr_svg_ = _table_svg  # type: ignore[attr-defined]

pickles.register()
pettingzoo.register("aec", "anachrony_v0", "anachrony_env:env")
pettingzoo.register("parallel", "anachrony_v0", "anachrony_env:parallel_env")
for _name in ("Solo", "Seat"):
    gymnasium.register(
        f"Anachrony/{_name}-v0",
        f"anachrony_env.adapters.gym_env:{_name}Env",
        vector_entry_point=f"anachrony_env.adapters.gym_vector:{_name}VectorEnv",
        # The envs check the call order themselves, and a wrapper would hide `action_masks`.
        order_enforce=False,
        disable_env_checker=True,
    )
