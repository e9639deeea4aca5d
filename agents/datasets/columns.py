"""The arrays of a data set that follow from its other arrays, or from a game's configuration."""

import numpy as np

from agents.storage.tensor_files import Arrays
from anachrony_env import GameConfig
from anachrony_env.config import PATHS
from anachrony_env.native.record import NONE, Floats
from anachrony_env.rules.names import LEADERS, MAX_SEATS

_NAMES = {"paths": PATHS, "leaders": LEADERS}


def step_rewards(rows: Arrays) -> Floats:
    """For whole games: each row's return, less that of the same seat's next row."""
    order = np.lexsort((rows["seats"], rows["games"]))
    returns = rows["returns"][order]
    rewards = np.empty(len(order), np.float32)
    rewards[order] = returns - np.where(rows["dones"][order], 0, np.roll(returns, -1))
    return rewards


def seating_of(config: GameConfig) -> dict[str, list[int]]:
    """The Path and the Leader that this configuration gives each seat, as numbers or `NONE`."""
    seating = {key: [NONE] * MAX_SEATS for key in _NAMES}
    for key, names in ("paths", config.seat_paths), ("leaders", config.leaders or ()):
        for seat, name in enumerate(names):
            if name is not None:
                seating[key][seat] = _NAMES[key].index(name)
    return seating


def seated_as(config: GameConfig, rows: Arrays) -> GameConfig:
    """The configuration with the Paths and the Leaders of the first row."""
    changes = {
        key: [dict(enumerate(names)).get(number) for number in rows[key][0, : config.players]]
        for key, names in _NAMES.items()
    }
    return config.replace(**changes)
