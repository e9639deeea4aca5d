"""Gymnasium's vector interface on the compiled batch. `gymnasium.make_vec` returns these."""

from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from anachrony_env.adapters.gym_env import Info, solo_config
from anachrony_env.adapters.seat_batch import SeatBatch, refuse_reset_options
from anachrony_env.adapters.seating import Opponents
from anachrony_env.config import GameConfig
from anachrony_env.errors import ConfigError
from anachrony_env.io.spelling import lookup
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.runtime.arguments import checked_mask, checked_seed
from anachrony_env.runtime.episode import RENDER_FPS
from anachrony_env.runtime.sampling import SpaceSeeder


class SeatVectorEnv(VectorEnv[Floats, ArrayLike, NDArray[Any]]):
    """Many `Anachrony/Seat-v0` games. It takes the same options, with `threads` for `backend`."""

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.SAME_STEP,
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": RENDER_FPS,
    }
    # The first release's pickles lack these.
    autoreset_mode = AutoresetMode.SAME_STEP
    _space_seeder = SpaceSeeder()

    def __init__(
        self,
        num_envs: int = 1,
        config: GameConfig | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        **options: Any,
    ) -> None:
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = deepcopy(self.metadata) | {"autoreset_mode": self.autoreset_mode}
        self._games = games = SeatBatch(num_envs, config, **options)
        games.restarts_at_once = self.autoreset_mode is AutoresetMode.SAME_STEP
        self.config, self.num_envs = games.config, games.num_envs
        self.render_mode = games.render_mode
        self.single_observation_space = games.scale.space()
        self.single_action_space = spaces.Discrete(self._games.batch.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._space_seeder = SpaceSeeder([self.action_space, self.single_action_space])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, Info]:
        """Start new games everywhere, or where `options["reset_mask"]` is set."""
        refuse_reset_options(options or (), "position")
        mask = (options or {}).get("reset_mask")
        if mask is None or (chosen := checked_mask(mask, self.num_envs, "reset_mask")).all():
            observations = self._games.reset(seed)
        else:
            observations = self._games.restart(chosen, seed)
        super().reset(seed=None if seed is None else checked_seed(seed))
        self._space_seeder.seed(seed)
        return observations, self._info()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Floats, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        games, ended = self._games, self._games.waiting.copy()
        if self.autoreset_mode is AutoresetMode.DISABLED and ended.any():
            raise ResetNeeded(
                f"game {ended.argmax()} has ended, and autoreset is disabled; "
                "call reset(options={'reset_mask': terminated | truncated})"
            )
        observations, rewards, dones, endings = games.step(actions)
        if ended.any():
            observations = games.restart(ended)
        info, truncated = self._info(), np.zeros_like(dones)
        for row, ending in endings.items():
            truncated[row] = ending.truncated
            final = {"final_obs": ending.observation, "final_info": ending.info}
            self._add_info(info, final if games.restarts_at_once else ending.info, row)
        return observations, rewards, dones & ~truncated, truncated, info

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


def _checked_mode(mode: AutoresetMode | str) -> AutoresetMode:
    name = mode.name if isinstance(mode, AutoresetMode) else mode
    choices = [each.name.lower() for each in AutoresetMode]
    return AutoresetMode[lookup("autoreset_mode", name, choices, ConfigError).upper()]
