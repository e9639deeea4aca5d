"""The two observations, and the layout of each for a configuration."""

from functools import cache

from anachrony_env.config import GameConfig
from anachrony_env.encoding.blocks import BLOCKS
from anachrony_env.encoding.features import Features
from anachrony_env.encoding.layouts import Layout, fields_of
from anachrony_env.encoding.views import BaseView
from anachrony_env.errors import ConfigError
from anachrony_env.io.spelling import lookup
from anachrony_env.rules.moves import is_action, moves_of

ENCODING_VERSION = 1
"""Changes whenever an action id or an observation value changes its meaning."""


OBSERVATIONS = ("raw", "features")


def checked_observation(name: str) -> str:
    return lookup("observation", name, OBSERVATIONS, ConfigError)


@cache
def layout_for(option_bits: int, observation: str = "raw") -> Layout:
    action_count = 1 + max(filter(is_action, moves_of(option_bits)))
    if checked_observation(observation) == "features":
        return _features(action_count)
    fields = list(fields_of(BaseView))
    for block in BLOCKS:
        if option_bits & block.options:
            fields += fields_of(block.view, block.name, fields[-1].stop)
    return Layout(tuple(fields), action_count)


@cache
def _features(action_count: int) -> Layout:
    return Layout(tuple(fields_of(Features)), action_count, "features")


def layout(config: GameConfig, observation: str = "raw") -> Layout:
    """The fields of an observation, with their places and bounds.

    Args:
        config: The game.
        observation: `"raw"`, whose fields depend on the game, or `"features"`, whose do not.
    """
    if observation not in OBSERVATIONS:
        observation = checked_observation(observation)
    return layout_for(config.option_bits, observation)
