"""For libraries that look for the action mask inside the observation."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces


class MaskInObservation(
    gymnasium.ObservationWrapper[dict[str, Any], Any, Any],
    gymnasium.utils.RecordConstructorArgs,
):
    """Makes each observation a dict, with the env's own under `key` and the mask at `mask_key`."""

    def __init__(
        self, env: gymnasium.Env[Any, Any], key: str = "observation", mask_key: str = "action_mask"
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, key=key, mask_key=mask_key)
        gymnasium.ObservationWrapper.__init__(self, env)
        self._key, self._mask_key = key, mask_key
        masks = spaces.Box(0, 1, (spaces.flatdim(env.action_space),), np.int8)
        self.observation_space = spaces.Dict({key: env.observation_space, mask_key: masks})

    def observation(self, observation: Any) -> dict[str, Any]:
        return {self._key: observation, self._mask_key: self.get_wrapper_attr("action_masks")()}
