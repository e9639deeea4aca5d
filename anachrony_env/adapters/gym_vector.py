"""Gymnasium's vector interface on the compiled batch. `gymnasium.make_vec` returns these."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from anachrony_env.adapters.gym_env import Info, solo_config
from anachrony_env.adapters.seat_batch import Configs, SeatBatch, each_config, refuse_reset_options
from anachrony_env.adapters.seating import Opponents
from anachrony_env.arguments import checked_mask, checked_seed
from anachrony_env.batch.draws import seed_from
from anachrony_env.episodes.episode import RENDER_FPS
from anachrony_env.episodes.sampling import SpaceSeeder
from anachrony_env.errors import ConfigError
from anachrony_env.io.spelling import lookup
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.pickles import opens_older_pickles

Seeds: TypeAlias = int | Sequence[int | None] | None


@opens_older_pickles
class SeatVectorEnv(VectorEnv[Floats, ArrayLike, NDArray[Any]]):
    """Many `Anachrony/Seat-v0` games.

    Args:
        num_envs: How many.
        config: One configuration, or a list that the rows take in turn.
        autoreset_mode: `"same_step"`, `"next_step"` or `"disabled"`.
        **options: Those of `Anachrony/Seat-v0`, with `threads` for `backend`.
    """

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.SAME_STEP,
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": RENDER_FPS,
    }

    def __init__(
        self,
        num_envs: int = 1,
        config: Configs = None,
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
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, Info]:
        """Start new games.

        Args:
            seed: One number, or a list with a number or None for each row.
            options: `"reset_mask"`, bools of shape `(num_envs,)`, restarts only those rows.
                The rows that restart play `"config"` from now on.
        """
        options = options or {}
        refuse_reset_options(options, "position")
        mask = options.get("reset_mask")
        only = None if mask is None else checked_mask(mask, self.num_envs, "reset_mask")
        shared, row_seeds = _checked_seeds(seed, self.num_envs)
        observations = self._games.reset(shared, options.get("config"), only, row_seeds)
        self.config = self._games.config
        super().reset(seed=shared)
        self._space_seeder.seed(shared)
        return observations, self._info()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Floats, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        games, ended = self._games, self._games.waiting.copy()
        has_ended = np.count_nonzero(ended)
        if has_ended and self.autoreset_mode is AutoresetMode.DISABLED:
            raise ResetNeeded(
                f"game {ended.argmax()} has ended, and autoreset is disabled; "
                "call reset(options={'reset_mask': terminated | truncated})"
            )
        observations, rewards, dones, endings = games.step(actions)
        if has_ended:
            observations = games.restart(ended)
        info, truncated = self._info(), np.zeros(self.num_envs, np.bool_)
        for row, ending in endings.items():
            truncated[row] = ending.truncated
            final = {"final_obs": ending.observation, "final_info": ending.info}
            self._add_info(info, final if games.restarts_at_once else ending.info, row)
        return observations, rewards, dones & ~truncated, truncated, info

    def _info(self) -> Info:
        info: Info = {"action_mask": self.action_masks(), "seat": self._games.seats.copy()}
        return info | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}

    def action_masks(self) -> Int8s:
        """1 for each legal action, in the shape `(games, actions)`."""
        return self._games.action_masks()

    def set_opponents(self, opponents: Opponents) -> None:
        """Play against `opponents`, given as for `SeatEnv`, from the next move on."""
        self._games.set_opponents(opponents)

    def render(self) -> tuple[Any, ...] | None:
        return tuple(self._games.render()) if self.render_mode else None

    def close_extras(self, **options: Any) -> None:
        if hasattr(self, "_games"):  # Gymnasium also closes an env whose options were refused
            self._games.batch.close()


class SoloVectorEnv(SeatVectorEnv):
    """Many games against a solo opponent.

    Args:
        num_envs: How many.
        config: A game of one player, or a list of them that the rows take in turn. By default,
            against the original Chronobot.
        **options: Those of `SeatVectorEnv`, such as `opponent="chronossus"`.
    """

    def __init__(self, num_envs: int = 1, config: Configs = None, **options: Any) -> None:
        configs = [solo_config(each, options.get("players", 1)) for each in each_config(config)]
        super().__init__(num_envs, configs, **options)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, Info]:
        for config in each_config((options or {}).get("config")):
            solo_config(config)
        return super().reset(seed=seed, options=options)


def _checked_seeds(seed: Seeds, rows: int) -> tuple[int | None, dict[int, int]]:
    """The seed of all that the rows share, and those of the rows that have their own."""
    if not isinstance(seed, list | tuple) and np.ndim(seed) == 0:  # type: ignore[arg-type]
        return None if seed is None else checked_seed(seed), {}
    seeds: list[Any] = list(seed)  # type: ignore[arg-type]
    if len(seeds) != rows:
        raise ConfigError(f"seed: expected one, or a list of {rows}, not a list of {len(seeds)}")
    own = {row: checked_seed(each) for row, each in enumerate(seeds) if each is not None}
    return seed_from(*own, *own.values()) if own else None, own


def _checked_mode(mode: AutoresetMode | str) -> AutoresetMode:
    name = mode.name if isinstance(mode, AutoresetMode) else mode
    choices = [each.name.lower() for each in AutoresetMode]
    return AutoresetMode[lookup("autoreset_mode", name, choices, ConfigError).upper()]
