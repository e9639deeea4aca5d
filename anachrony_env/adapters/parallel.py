"""The game in PettingZoo's parallel interface."""

from collections.abc import Mapping
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from anachrony_env.aec import AnachronyEnv, Observation
from anachrony_env.config import ConfigLike
from anachrony_env.episodes.episode import step_limit
from anachrony_env.errors import AnachronyError, IllegalActionError, unknown
from anachrony_env.game import Game
from anachrony_env.native.record import Int8s

Infos = dict[str, dict[str, Any]]


class AnachronyParallelEnv(ParallelEnv):  # type: ignore[misc]
    """Every agent observes every step, but only the action of the one to move is played.

    The others have an all-zero mask, and their actions may be anything or missing.

    Args:
        config: The game. By default, the base game for four.
        **options: Those of `anachrony_env.raw_env`. A cycle of `max_cycles` is one step.
    """

    metadata = AnachronyEnv.metadata

    def __init__(self, config: ConfigLike = None, **options: Any) -> None:
        limit = step_limit(options.pop("max_episode_steps", None), options.pop("max_cycles", None))
        self._turns = turns = AnachronyEnv(config, max_episode_steps=limit, **options)
        self.config = turns.config
        self.render_mode = turns.render_mode
        self.metadata = turns.metadata
        self.possible_agents = turns.possible_agents
        self.state_space = turns.state_space
        self.observation_spaces = turns.observation_spaces
        self.action_spaces = turns.action_spaces
        self.agents: list[str] = []

    @property
    def game(self) -> Game:
        """The live game, secrets included. It exists from the first `reset` on."""
        return self._turns.game

    def observation_space(self, agent: str) -> spaces.Dict:
        return self._turns.observation_space(agent)

    def action_space(self, agent: str) -> spaces.Space[np.int64]:
        return self._turns.action_space(agent)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Start a game. `seed` and `options` are as in `anachrony_env.raw_env`'s `reset`."""
        self._turns.reset(seed, options)
        self.config = self._turns.config
        self.agents = list(self.possible_agents)
        return self._shown()

    def step(
        self, actions: Mapping[str, SupportsIndex | str | None]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        turns = self._turns
        if not self.agents:
            raise AnachronyError("no game is under way; call reset()")
        if not isinstance(actions, Mapping):
            raise IllegalActionError(f"expected a dict of actions by agent, not {actions!r:.60}")
        for agent in actions.keys() - self.agents:
            raise IllegalActionError(unknown("agent", agent, self.agents))
        if turns.agent_selection not in actions:
            raise IllegalActionError(f"{turns.agent_selection} is to move, but has no action")
        turns.step(actions[turns.agent_selection])
        if all(turns.terminations.values()) or all(turns.truncations.values()):
            self.agents = []
        observations, infos = self._shown()
        return observations, {**turns.rewards}, {**turns.terminations}, {**turns.truncations}, infos

    def _shown(self) -> tuple[dict[str, Observation], Infos]:
        mover = self._turns.agent_selection if self.agents else None
        return (
            {agent: self._turns.observe(agent) for agent in self.possible_agents},
            {agent: {"to_move": agent == mover} for agent in self.possible_agents},
        )

    def state(self) -> Int8s:
        return self._turns.state()

    def render(self) -> Any:
        return self._turns.render()

    def close(self) -> None:
        self._turns.close()


parallel_env = AnachronyParallelEnv
