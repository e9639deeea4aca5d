"""Observations as float32 in the unit range, which is what most networks expect."""

from hashlib import sha256
from typing import Any

import numpy as np
from gymnasium import spaces

from anachrony_env.config import GameConfig
from anachrony_env.encoding.observation import checked_observation, layout
from anachrony_env.game import Game
from anachrony_env.native.record import Floats, Int8s


class UnitScale:
    """Maps each value to the square root of its place between its bounds.

    Flags stay 0 and 1. Without the root, a stock of 2 out of 127 would be too faint to learn from.
    """

    def __init__(self, config: GameConfig, observation: str = "raw") -> None:
        self.observation = checked_observation(observation)
        bounds = layout(config, self.observation)
        self._low = bounds.low.astype(np.float32)
        self._span = bounds.high - self._low

    @property
    def fingerprint(self) -> str:
        """It tells apart two layouts of the same size."""
        return sha256(np.stack([self._low, self._span]).astype("<i2").tobytes()).hexdigest()[:16]

    def space(self) -> spaces.Space[Any]:
        """SB3 saves the space with a model, which so records what the model was shown."""
        space = spaces.Box(0.0, 1.0, self._low.shape, np.float32)
        vars(space).update(
            anachrony_layout=self.fingerprint, anachrony_observation=self.observation
        )
        return space

    def observe(self, game: Game, seat: int) -> Floats:
        return self(game.observe(seat, self.observation))

    def __call__(self, observations: Int8s) -> Floats:
        """A fresh array, for one observation or a batch of them."""
        scaled = observations.astype(np.float32)
        scaled -= self._low
        scaled /= self._span
        return np.sqrt(scaled, out=scaled)
