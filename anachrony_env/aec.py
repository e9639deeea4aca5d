"""The PettingZoo AEC environment."""

import random
from collections.abc import Iterator
from copy import deepcopy
from operator import attrgetter
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.env_logger import EnvLogger
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from anachrony_env.arguments import checked_seed
from anachrony_env.config import ConfigLike
from anachrony_env.encoding.observation import checked_observation, layout
from anachrony_env.episodes.episode import (
    RENDER_FPS,
    RENDER_MODES,
    Episode,
    checked_render_mode,
    config_in,
    merged_config,
    show,
    step_limit,
    stop_showing,
)
from anachrony_env.episodes.sampling import SpaceSeeder
from anachrony_env.errors import AnachronyError, ConfigError, unknown
from anachrony_env.game import Game
from anachrony_env.native.record import Int8s

Observation = dict[str, Int8s]


class AnachronyEnv(AECEnv):  # type: ignore[misc]
    """One game at a time, for the agents `player_0`, `player_1` and so on.

    Args:
        config: The game, or boxes of which each game draws one. By default, the base game for four.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`.
        backend: As for a `Game`.
        reward: `"win"`, `"rank"` or `"margin"` at the end, or `"score_delta"` at every step.
        illegal: `"raise"` refuses an illegal action, and `"forfeit"` ends the game.
        max_cycles: Truncates a game after this many decisions times the number of players.
        max_episode_steps: Truncates a game after this many decisions.
        observation: `"raw"`, `"features"` or `"features+components"`.
        **options: Fields of `GameConfig`, such as `players=2`, which override those of `config`.
    """

    metadata = {  # noqa: RUF012
        "name": "anachrony_v0",
        "render_modes": list(RENDER_MODES),
        "is_parallelizable": False,
        "render_fps": RENDER_FPS,
    }
    agent_selection: str

    def __init__(
        self,
        config: ConfigLike = None,
        *,
        render_mode: str | None = None,
        backend: str = "auto",
        reward: str = "win",
        illegal: str = "raise",
        max_cycles: int | None = None,
        max_episode_steps: int | None = None,
        observation: str = "raw",
        **options: Any,
    ) -> None:
        super().__init__()
        self.metadata = deepcopy(self.metadata)
        self.config = merged_config(config, options)
        self.render_mode = checked_render_mode(render_mode)
        self._episode = Episode(self.config, backend, reward, illegal)
        self._seeds = random.Random()

        self._observation = checked_observation(observation)
        players, bounds = self.config.players, layout(self.config, self._observation)
        self._limit = step_limit(max_episode_steps, max_cycles, cycle=players)
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces = {agent: spaces.Discrete(bounds.action_count) for agent in self._seats}
        self._space_seeder = SpaceSeeder(self.action_spaces.values())
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(bounds.low, bounds.high, dtype=np.int8),
                action_mask=spaces.Box(0, 1, (bounds.action_count,), np.int8),
            )
            for agent in self._seats
        }
        self.state_space = spaces.Box(
            np.tile(bounds.low, players), np.tile(bounds.high, players), dtype=np.int8
        )

    @property
    def game(self) -> Game:
        """The live game, secrets included. It exists from the first `reset` on."""
        return self._episode.game

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game.

        Args:
            seed: It decides this game's luck, and the later games that are given no seed.
            options: `"position"` resumes a text from `Game.to_json`. `"config"`, or any field of a
                `GameConfig`, changes this game and the later ones, if the agents and spaces stay.
        """
        config = config_in(options, self._episode.config, self._observation)
        if config.players != len(self._seats):
            raise ConfigError(
                f"config: it has players={config.players} and this env has {len(self._seats)}, "
                "and its agents cannot change; make a new env"
            )
        seeds = self._seeds if seed is None else random.Random(checked_seed(seed))
        self._episode.start(config, seed, seeds.getrandbits(62), options)
        self.config = config
        self._seeds, self._steps_left = seeds, self._limit
        self._space_seeder.seed(seed)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self.game.seat]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        """An int8 `"observation"` of shape `(size,)`, and an `"action_mask"` of `(actions,)`.

        Args:
            agent: Such as `"player_0"`. Its mask is all zeros unless it is to move.
        """
        seat = self._seats.get(agent)
        if seat is None:
            raise AnachronyError(unknown("agent", agent, self._seats))
        episode = self._episode
        game = episode.game
        mask = game.action_mask(seat)
        if episode.is_over:
            mask.fill(0)
        return {"observation": game.observe(seat, self._observation), "action_mask": mask}

    def state(self) -> Int8s:
        """Every player's observation and secrets, in seat order. Shape `(players * size,)`."""
        seats = self._seats.values()
        return np.concatenate([self.game.observe(seat, self._observation) for seat in seats])

    def step(self, action: SupportsIndex | str | None) -> None:
        """Play the selected agent's action, by id or by name. Once it is done, pass None."""
        episode = self._episode
        if episode.is_over or not self._steps_left:
            self._was_dead_step(action)
            return
        earned = episode.step(action)  # type: ignore[arg-type]  # None gets the usual refusal
        self._steps_left -= 1
        if earned is not None:
            self._cumulative_rewards[self.agent_selection] = 0.0
            self.rewards = dict(zip(self.agents, earned, strict=True))
            self._accumulate_rewards()
        if episode.is_over:
            self.terminations = dict.fromkeys(self.agents, True)
            self.agent_selection = self.agents[0]
        elif not self._steps_left:
            self.truncations = dict.fromkeys(self.agents, True)
            self.agent_selection = self.agents[0]
        else:
            self.agent_selection = self.agents[episode.game.state.task.seat]
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        """The table as a spectator sees it: text for `ansi`, an image array for `rgb_array`."""
        return show(self.game, self.render_mode)

    def close(self) -> None:
        stop_showing(self.render_mode)


def _forwarded(name: str) -> property:
    return property(attrgetter(f"env.{name}"), lambda self, value: setattr(self.env, name, value))


class OrderChecks(OrderEnforcingWrapper):  # type: ignore[misc]
    """PettingZoo's checks of the call order, without its `__getattr__` on the hot path.

    That lookup costs more than a step of the compiled game.
    """

    agents = _forwarded("agents")
    agent_selection = _forwarded("agent_selection")
    rewards = _forwarded("rewards")
    terminations = _forwarded("terminations")
    truncations = _forwarded("truncations")
    infos = _forwarded("infos")
    _has_reset: bool

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.env.reset(seed, options)
        self._has_reset = self._has_updated = True

    def last(self, observe: bool = True) -> Any:
        if not self._has_reset:
            EnvLogger.error_observe_before_reset()
        return self.env.last(observe)

    def step(self, action: SupportsIndex | str | None) -> None:
        if self._has_reset and self.env.agents:
            self.env.step(action)
            self._has_updated = True
        else:
            super().step(action)

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        if not self._has_reset:
            EnvLogger.error_agent_iter_before_reset()
        return self._turns(max_iter)

    def _turns(self, left: float) -> Iterator[str]:
        inner = self.env
        while left > 0 and inner.agents:
            assert self._has_updated, "need to call step() or reset() in a loop over `agent_iter`"
            self._has_updated = False
            left -= 1
            yield inner.agent_selection

    def __str__(self) -> str:
        return str(self.env)


raw_env = AnachronyEnv


def env(config: ConfigLike = None, **options: Any) -> OrderChecks:
    """The PettingZoo environment, inside PettingZoo's checks of the call order.

    Args:
        config: The game, or boxes of which each game draws one. By default, the base game for four.
        **options: Fields of `GameConfig`, such as `players=2`, and the keywords of `raw_env`,
            such as `observation`, `reward` and `render_mode`.
    """
    return OrderChecks(AnachronyEnv(config, **options))
