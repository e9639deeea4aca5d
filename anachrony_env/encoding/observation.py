"""The observations, and the layout of each for a configuration."""

from collections.abc import Sequence
from functools import cache

from anachrony_env.config import GameConfig, checked_config
from anachrony_env.encoding.blocks import BLOCKS
from anachrony_env.encoding.features import Features
from anachrony_env.encoding.features.components import ComponentFeatures
from anachrony_env.encoding.layouts import Layout, fields_of
from anachrony_env.encoding.views import BaseView
from anachrony_env.errors import ConfigError
from anachrony_env.io.spelling import lookup
from anachrony_env.rules.moves import is_action, moves_of

ENCODING_VERSION = 1
"""Changes whenever an action id or an observation value changes its meaning."""

WITH_COMPONENTS = "features+components"
OBSERVATIONS = ("raw", "features", WITH_COMPONENTS)


def checked_observation(name: str) -> str:
    return lookup("observation", name, OBSERVATIONS, ConfigError)


@cache
def layout_for(option_bits: int, observation: str = "raw") -> Layout:
    action_count = 1 + max(filter(is_action, moves_of(option_bits)))
    if (kind := checked_observation(observation)) != "raw":
        return _features(kind, action_count)
    fields = list(fields_of(BaseView))
    for block in BLOCKS:
        if option_bits & block.options:
            fields += fields_of(block.view, block.name, fields[-1].stop)
    return Layout(tuple(fields), action_count)


@cache
def _features(kind: str, action_count: int) -> Layout:
    fields = list(fields_of(Features))
    if kind == WITH_COMPONENTS:
        fields += fields_of(ComponentFeatures, "components", fields[-1].stop)
    return Layout(tuple(fields), action_count, kind)


def layout(config: GameConfig | Sequence[GameConfig], observation: str = "raw") -> Layout:
    """The fields of an observation, with their places and bounds.

    Args:
        config: The game.
        observation: `"raw"`, whose fields depend on the game, or `"features"` or
            `"features+components"`, whose do not.
    """
    if observation not in OBSERVATIONS:
        observation = checked_observation(observation)
    return layout_for(checked_config(config).option_bits, observation)
