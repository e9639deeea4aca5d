"""Stable-Baselines3's `VecEnv` on the compiled batch, and a first layer for its policies."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from anachrony_env.adapters.levels import Levels
from anachrony_env.adapters.seat_batch import Configs, SeatBatch, refuse_reset_options
from anachrony_env.adapters.seating import Opponents
from anachrony_env.config import GameConfig
from anachrony_env.encoding.observation import layout
from anachrony_env.episodes.episode import RENDER_FPS
from anachrony_env.episodes.sampling import SpaceSeeder
from anachrony_env.errors import AnachronyError, ConfigError
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.pickles import opens_older_pickles


@opens_older_pickles
class AnachronyVecEnv(VecEnv):
    """One learner's seat in each of many games, for MaskablePPO. `players=1` is the solo game.

    Args:
        num_envs: How many games.
        config: One configuration, or a list that the rows take in turn.
        **options: Those of `Anachrony/Seat-v0`, with `threads` for `backend`.
    """

    metadata: dict[str, Any]

    def __init__(self, num_envs: int, config: Configs = None, **options: Any) -> None:
        if "autoreset_mode" in options:
            raise ConfigError("autoreset_mode: an SB3 env always restarts a game in the same step")
        self._games = games = SeatBatch(num_envs, config, **options)
        self.config, self.render_mode = games.config, games.render_mode
        self._actions: NDArray[Any] = np.empty(0, np.int64)
        actions = gymnasium.spaces.Discrete(self._games.batch.action_count)
        super().__init__(games.num_envs, games.scale.space(), actions)
        self.metadata["render_fps"] = RENDER_FPS
        self._space_seeder = SpaceSeeder([actions])

    def reset(self) -> Floats:
        seed, options = self._seeds[0], self._options
        self._reset_seeds()
        self._reset_options()
        refuse_reset_options((key for each in options for key in each), "position", "reset_mask")
        configs = [each.get("config") for each in options]
        is_shared = all(config == configs[0] for config in configs)
        observations = self._games.reset(seed, configs[0] if is_shared else configs)
        self.config = self._games.config
        self._space_seeder.seed(seed)
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, endings = self._games.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row, (observation, _, info, cut) in endings.items():
            infos[row] = info | {"terminal_observation": observation, "TimeLimit.truncated": cut}
        return observations, rewards, dones, infos

    def action_masks(self) -> Int8s:
        """1 for each legal action, in the shape `(games, actions)`."""
        return self._games.action_masks()

    def set_opponents(self, opponents: Opponents) -> None:
        """Play against `opponents`, given as for `SeatEnv`, from the next move on."""
        self._games.set_opponents(opponents)

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        return self._games.render() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def close(self) -> None:
        self._games.batch.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._require_all(attr_name, indices)
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **options: Any
    ) -> list[Any]:
        if method_name in ("action_masks", "render"):
            results = getattr(self._games, method_name)()
            return [results[row] for row in self._get_indices(indices)]
        self._require_all(method_name, indices)
        return [getattr(self, method_name)(*arguments, **options)] * self.num_envs

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _require_all(self, name: str, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise AnachronyError(f"{name} applies to all the games of a batch; leave out indices")


class LevelsExtractor(BaseFeaturesExtractor):
    """`Levels` as a policy's `features_extractor_class`, for an observation of features.

    It turns observations of shape `(games, size)` into levels of shape `(games, features_dim)`.

    Args:
        observation_space: The environment's, which Stable-Baselines3 passes.
        most: The most levels for one count, as in `Levels`.
    """

    low: torch.Tensor
    span: torch.Tensor

    def __init__(self, observation_space: gymnasium.Space[Any], most: int = 16) -> None:
        observation = getattr(observation_space, "anachrony_observation", "raw")
        if observation == "raw":
            raise ConfigError('LevelsExtractor needs an env with observation="features"')
        bounds = layout(GameConfig(), observation)
        levels = Levels(bounds, most=most)
        super().__init__(observation_space, levels.size)
        self.levels = levels
        low = bounds.low.astype(np.float32)
        self.register_buffer("low", torch.from_numpy(low), persistent=False)
        self.register_buffer("span", torch.from_numpy(bounds.high - low), persistent=False)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        # This undoes `UnitScale`, exactly.
        counts = (observations.square() * self.span).round_().add_(self.low)
        levels: torch.Tensor = self.levels(counts)
        return levels
