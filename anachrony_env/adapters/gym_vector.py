"""Gymnasium's vector interface on the compiled batch. `gymnasium.make_vec` returns these."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from anachrony_env.adapters.gym_env import Info, solo_config
from anachrony_env.adapters.seat_batch import SeatBatch
from anachrony_env.adapters.seating import Opponents
from anachrony_env.config import GameConfig
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.runtime.arguments import checked_seed


class SeatVectorEnv(VectorEnv[Floats, ArrayLike, NDArray[Any]]):
    """Many `Anachrony/Seat-v0` games. It takes the same options, with `threads` for `backend`."""

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.SAME_STEP,
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": 2,
    }

    def __init__(self, num_envs: int = 1, config: GameConfig | None = None, **options: Any) -> None:
        self._games = games = SeatBatch(num_envs, config, **options)
        self.config, self.num_envs = games.config, games.num_envs
        self.render_mode = games.render_mode
        self.single_observation_space = games.scale.space()
        self.single_action_space = spaces.Discrete(self._games.batch.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, Info]:
        observations = self._games.reset(seed, options)
        super().reset(seed=None if seed is None else checked_seed(seed))
        return observations, self._info()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Floats, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        observations, rewards, dones, endings = self._games.step(actions)
        info = self._info()
        for row, ending in endings.items():
            self._add_info(info, {"final_obs": ending.observation, "final_info": ending.info}, row)
        return observations, rewards, dones, np.zeros_like(dones), info

    def _info(self) -> Info:
        info: Info = {"action_mask": self.action_masks(), "seat": self._games.seats.copy()}
        return info | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}

    def action_masks(self) -> Int8s:
        """One row for each game, with 1 for each legal action."""
        return self._games.action_masks()

    def set_opponents(self, opponents: Opponents) -> None:
        """Play against these from the next move on."""
        self._games.set_opponents(opponents)

    def render(self) -> tuple[Any, ...] | None:
        return tuple(self._games.render()) if self.render_mode else None

    def close_extras(self, **options: Any) -> None:
        if hasattr(self, "_games"):  # Gymnasium also closes an env whose options were refused
            self._games.batch.close()


class SoloVectorEnv(SeatVectorEnv):
    """Many games against a solo opponent."""

    def __init__(self, num_envs: int = 1, config: GameConfig | None = None, **options: Any) -> None:
        super().__init__(num_envs, solo_config(config, options.get("players", 1)), **options)
