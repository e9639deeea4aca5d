"""The Gymnasium environments `Anachrony/Solo-v0` and `Anachrony/Seat-v0`."""

from collections.abc import Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from anachrony_env.adapters import seating
from anachrony_env.adapters.scaling import UnitScale
from anachrony_env.adapters.seating import Opponent, Opponents
from anachrony_env.arguments import checked_seed
from anachrony_env.backend.batch_loops import FIRST_BATCH_SEED
from anachrony_env.config import ConfigLike, GameConfig
from anachrony_env.encoding.observation import layout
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
from anachrony_env.episodes.game_log import GameLog
from anachrony_env.episodes.sampling import SpaceSeeder
from anachrony_env.errors import ConfigError, IllegalActionError, PositionError
from anachrony_env.game import Game
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.pickles import opens_older_pickles

if TYPE_CHECKING:
    from anachrony_env.render.log import LogLine

Info = dict[str, Any]


@opens_older_pickles
class SeatEnv(gymnasium.Env[Floats, SupportsIndex]):
    """One seat of a game. A step plays its action, then the opponents' up to its next choice.

    Observations are float32 from 0 to 1.

    Args:
        config: The game, or boxes of which each game draws one. By default, the base game for four.
        opponents: One agent for all the other seats, or one each, clockwise from the learner.
            None plays at random.
        seat: The learner's. With None, each game draws it.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`.
        backend: As for a `Game`.
        reward: `"win"`, `"rank"` or `"margin"` at the end, or `"score_delta"` at every step.
        illegal: `"raise"` refuses an illegal action, and `"forfeit"` ends the game.
        max_episode_steps: Truncates an episode after this many of the learner's steps.
        max_cycles: The same.
        observation: `"raw"`, `"features"` or `"features+components"`.
        **options: Fields of `GameConfig`, such as `players=2`, which override those of `config`.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012
    always_logs = False
    """Whether it keeps the log even if no opponent asks for it.

    :meta private:
    """

    def __init__(
        self,
        config: ConfigLike = None,
        *,
        opponents: Opponents = None,
        seat: int | None = None,
        render_mode: str | None = None,
        backend: str = "auto",
        reward: str = "win",
        illegal: str = "raise",
        max_episode_steps: int | None = None,
        max_cycles: int | None = None,
        observation: str = "raw",
        **options: Any,
    ) -> None:
        self.metadata = deepcopy(self.metadata)
        self.config = merged_config(config, options)
        self._limit = self._steps_left = step_limit(max_episode_steps, max_cycles)
        self.render_mode = checked_render_mode(render_mode)
        self._fixed_seat = seating.checked_seat(seat, self.config)
        self.seat = self._fixed_seat or 0
        self._episode = Episode(self.config, backend, reward, illegal)
        self._scale = UnitScale(self.config, observation)
        self.observation_space = self._scale.space()
        self.action_space = spaces.Discrete(layout(self.config).action_count)
        self._space_seeder = SpaceSeeder([self.action_space])
        self.set_opponents(opponents)
        self._playing: list[Opponent | None] = []
        self._owed = 0.0
        self._log: GameLog | None = None

    def set_opponents(self, opponents: Opponents) -> None:
        """Play against these from the next game on."""
        self._lineup = seating.checked_opponents(opponents, self._episode.config)
        self._opponents = opponents

    @property
    def game(self) -> Game:
        """The live game, secrets included."""
        if not hasattr(self._episode, "game"):
            raise ResetNeeded("there is no game yet; call reset() first")
        return self._episode.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, Info]:
        """Start a game.

        Args:
            seed: It decides the game's luck, a drawn seat and the opponents' seeds. The game is
                not the one that `Game` deals for this seed.
            options: Those of `anachrony_env.raw_env`'s `reset`.
        """
        seed = None if seed is None else checked_seed(seed)
        config = config_in(options, self._episode.config, self._scale.observation)
        lineup = self._lineup if config is self._episode.config else self._lineup_for(config)
        super().reset(seed=seed)
        rng = self.np_random
        # Learners seed their envs with small numbers, which are the benchmark's games.
        game_seed = None if seed is None else FIRST_BATCH_SEED | seed
        self._episode.start(config, game_seed, FIRST_BATCH_SEED | seating.draw_seed(rng), options)
        self.config = config
        self._lineup = lineup
        self._space_seeder.seed(seed)
        self._steps_left = self._limit
        if self._fixed_seat is not None:
            self.seat = self._fixed_seat
        elif (options or {}).get("position") is not None:
            self.seat = self.game.seat
        else:
            self.seat = int(rng.integers(self.config.players))
        self._playing = seating.seeded(self._lineup, rng)
        self._log = GameLog() if self.always_logs else GameLog.for_agents(self._playing)
        self._owed = self._play_opponents()
        if self._episode.is_over:
            raise PositionError(f"the game ends before seat {self.seat} has another move")
        return self._shown()

    def _lineup_for(self, config: GameConfig) -> list[Opponent | None]:
        """The opponents in another configuration. One that this env cannot play is refused."""
        seating.checked_seat(self._fixed_seat, config)
        return seating.lineup_for(self._opponents, config)

    def step(self, action: SupportsIndex | str) -> tuple[Floats, float, bool, bool, Info]:
        if self.game.seat != self.seat or self._episode.is_over or not self._steps_left:
            raise ResetNeeded("this game is over, or an opponent failed; call reset()")
        try:
            reward = self._owed + self._earned(action)
        except IllegalActionError as error:
            raise seating.with_mask_advice(error) from None
        self._owed = 0.0
        self._steps_left -= 1
        reward += self._play_opponents()
        observation, info = self._shown()
        if over := self._episode.is_over:
            info |= seating.outcome(self.game, self.seat)
        return observation, reward, over, not (over or self._steps_left), info

    def action_masks(self) -> Int8s:
        """1 for each legal action, in the shape `(actions,)`. All 0 once the game is over."""
        if self._episode.is_over:
            return np.zeros(layout(self.config).action_count, np.int8)
        return self.game.action_mask(self.seat)

    def log_lines(self) -> Sequence["LogLine"]:
        """The latest lines of the log as the learner saw them, if one is kept.

        :meta private:
        """
        return self._log.lines(self.seat) if self._log else ()

    def _earned(self, action: SupportsIndex | str) -> float:
        before = self._log and self.game.clone()
        rewards = self._episode.step(action)
        if self._log and before and not self._episode.is_over:
            self._log.add(before, action)
        return rewards[self.seat] if rewards else 0.0

    def _play_opponents(self) -> float:
        game, earned = self.game, 0.0
        while not self._episode.is_over and game.seat != self.seat:
            opponent = self._playing[(game.seat - self.seat) % self.config.players - 1]
            earned += self._earned(seating.next_move(opponent, game, self._log, self.np_random))
        return earned

    def _shown(self) -> tuple[Floats, Info]:
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self.action_masks(), "seat": self.seat}
        return self._scale.observe(self.game, self.seat), info

    def render(self) -> Any:
        """The table as the learner sees it: text for `ansi`, an image array for `rgb_array`."""
        return show(self.game, self.render_mode, self.seat)

    def close(self) -> None:
        stop_showing(self.render_mode)


class SoloEnv(SeatEnv):
    """A game against a solo opponent.

    Args:
        config: A game of one player. By default, against the original Chronobot.
        **options: Those of `SeatEnv`, such as `opponent="chronossus"`.
    """

    def __init__(self, config: ConfigLike = None, **options: Any) -> None:
        super().__init__(solo_config(config, options.get("players", 1)), **options)

    def _lineup_for(self, config: GameConfig) -> list[Opponent | None]:
        return super()._lineup_for(solo_config(config))


def solo_config(config: ConfigLike, players: object = 1) -> GameConfig:
    config = GameConfig(players=1) if config is None else merged_config(config, {})
    if config.players != 1 or players != 1:
        raise ConfigError("players: Anachrony/Solo-v0 has 1; for more, use Anachrony/Seat-v0")
    return config
