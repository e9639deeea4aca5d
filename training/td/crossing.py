"""Games between those of a run's tables, so that no option is only ever met with another."""

import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from anachrony_env import ConfigError, GameConfig
from anachrony_env.config import StandInWarning


def crossed(game: GameConfig, tables: Sequence[GameConfig], rng: np.random.Generator) -> GameConfig:
    """The game with some options of another table's that has the same players and opponent."""
    alike = [
        each for each in tables if (each.players, each.opponent) == (game.players, game.opponent)
    ]
    other = alike[rng.integers(len(alike))]
    share = rng.random()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", StandInWarning)
        for key in "board_side", "difficulty", "action_tiles":
            if rng.random() < share:
                with suppress(ConfigError):
                    game = game.replace(**{key: getattr(other, key)})
        for key in "modules", "variants", "challenges":
            for name in sorted({*getattr(game, key)} ^ {*getattr(other, key)}):
                if rng.random() < share:
                    with suppress(ConfigError):
                        game = game.replace(**{key: sorted({*getattr(game, key)} ^ {name})})
    return game
