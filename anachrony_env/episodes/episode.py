"""What the PettingZoo and Gymnasium environments share: a game, its rewards and its forfeits."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, SupportsIndex

from gymnasium import logger

from anachrony_env.arguments import as_integer, checked_seed, reward_kind, whole_number
from anachrony_env.backend import BACKENDS, get_backend
from anachrony_env.config import ConfigLike, GameConfig, checked_config
from anachrony_env.encoding.observation import layout
from anachrony_env.errors import ConfigError, IllegalActionError, PositionError
from anachrony_env.game import Game
from anachrony_env.io.spelling import lookup
from anachrony_env.rules.rewards import Reward
from anachrony_env.rules.streams import reseed_streams

RENDER_MODES = ("ansi", "human", "rgb_array")
RENDER_FPS = 2
FORFEIT_VP = 300.0
"""What a forfeit costs where rewards count VP. It must be worse than playing on."""
NO_LIMIT = sys.maxsize
CONFIG_FIELDS = tuple(field.name for field in fields(GameConfig))


def merged_config(config: ConfigLike, options: Mapping[str, Any]) -> GameConfig:
    """The configuration that `config=` and GameConfig's fields as keywords describe together."""
    if "opponents" in options:
        raise ConfigError(
            "opponents: only the Gymnasium and SB3 envs seat other agents; "
            "a solo game's is named by opponent=, such as 'chronossus'"
        )
    try:
        GameConfig(players=1, opponent=options.get("opponent", "chronobot"))
    except ConfigError as error:
        raise ConfigError(
            f"{error} (opponent= names a solo opponent; the Gymnasium and SB3 envs take agents "
            "for the other seats as opponents=)"
        ) from None
    return checked_config(config).replace(**options)


def config_in(options: Mapping[str, Any] | None, own: GameConfig, observation: str) -> GameConfig:
    """The configuration that a reset's options ask for, or else the env's `own`."""
    if not (asked := _asked_config(options)):
        return own
    config = checked_config(asked.pop("config", own))
    config = config.replace(**asked) if asked else config
    require_same_spaces([config], [own], observation)
    return config


def _asked_config(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The reset options that change the configuration: `config`, and GameConfig's fields."""
    given = options or {}
    asked = {key: given[key] for key in CONFIG_FIELDS if key in given}
    return asked if given.get("config") is None else asked | {"config": given["config"]}


def require_same_spaces(
    configs: Sequence[GameConfig], own: Sequence[GameConfig], observation: str
) -> None:
    """An env's spaces are fixed. Games that share a batch have the actions of the largest."""
    if any(layout(c, observation).fields != layout(own[0], observation).fields for c in configs):
        raise ConfigError(
            "config: its raw observation differs from this env's, whose spaces cannot change; "
            "make a new env, or make this one with observation='features'"
        )
    new, old = (max(layout(config).action_count for config in each) for each in (configs, own))
    if new != old:
        raise ConfigError(
            f"config: it has {new} actions and this env has {old}, and its spaces cannot change; "
            "make a new env"
        )


def step_limit(max_episode_steps: int | None, max_cycles: int | None, cycle: int = 1) -> int:
    """The steps after which an episode is truncated, where a cycle has `cycle` of them."""
    given = (("max_episode_steps", max_episode_steps, 1), ("max_cycles", max_cycles, cycle))
    limits = (whole_number(name, n, 1, NO_LIMIT) * each for name, n, each in given if n is not None)
    return min(limits, default=NO_LIMIT)


def forfeits_allowed(illegal: str) -> bool:
    return lookup("illegal mode", illegal, ("raise", "forfeit"), ConfigError) == "forfeit"


def checked_render_mode(mode: str | None) -> str | None:
    return None if mode is None else lookup("render_mode", mode, RENDER_MODES, ConfigError)


def forfeit_penalty(reward: Reward) -> float:
    return 1.0 if reward in (Reward.WIN, Reward.RANK) else FORFEIT_VP


def show(game: Game, mode: str | None, seat: int | None = None) -> Any:
    """What an environment's `render` does: it returns text, pixels or nothing, by the mode."""
    from anachrony_env.render import table_pixels, table_text, viewer

    if mode is None:
        logger.warn("render() shows nothing without a render_mode, such as 'ansi'")
    if mode == "human":
        viewer.show(game, seat)
    if mode == "rgb_array":
        return table_pixels(game, seat)
    return table_text(game, seat) if mode == "ansi" else None


def stop_showing(mode: str | None) -> None:
    """What an environment's `close` does."""
    if mode == "human":
        from anachrony_env.render import viewer

        viewer.close()


class Episode:
    """Starts games, plays their moves, and says what each move earns."""

    game: Game

    def __init__(self, config: GameConfig, backend: str, reward: str, illegal: str) -> None:
        self.config = config
        self.backend = lookup("backend", backend, BACKENDS, ConfigError)
        self.reward = reward
        self.dense = reward_kind(reward) == Reward.SCORE_DELTA
        self.forfeits = forfeits_allowed(illegal)
        self.is_over = False
        self._paid: list[float] = []
        if self.backend == "auto":
            get_backend("auto")  # so that compiling starts before the first game does

    def start(
        self,
        config: GameConfig,
        seed: int | None,
        drawn_seed: int,
        options: Mapping[str, Any] | None,
    ) -> None:
        """Start the game of `seed`, or else of `drawn_seed`, or the position in `options`."""
        position = (options or {}).get("position")
        if position is None:
            self.game = Game(config, drawn_seed if seed is None else seed, self.backend)
        else:
            self.game = self._resumed(config, position, seed, is_asked=bool(_asked_config(options)))
        self.config = config
        self.is_over = False
        self._paid = [0.0] * config.players

    def _resumed(self, config: GameConfig, position: str, seed: int | None, is_asked: bool) -> Game:
        """A position has its own side and values, unless the same reset asks for others."""
        game = Game.from_json(position, self.backend)
        if game.config in config.choices:
            config = game.config
        for option in CONFIG_FIELDS if is_asked else ("players", "opponent", "modules", "variants"):
            theirs, ours = getattr(game.config, option), getattr(config, option)
            is_left_open = ours is None and option in ("paths", "leaders", "evacuations")
            if theirs != ours and not is_left_open:
                raise PositionError(f"the position has {option}={theirs}, but the env has {ours}")
        if seed is not None:
            game.seed = checked_seed(seed)
            reseed_streams(game.state, game.seed)
        game.state.manual_chance = False
        game.refresh()
        if game.is_over:
            raise PositionError("the position is a finished game")
        return game

    def step(self, action: SupportsIndex | str) -> list[float] | None:
        """Play an action and return each player's reward, or None where all are zero."""
        game = self.game
        try:
            game.step(action)
        except IllegalActionError:
            move = as_integer(action)
            if self.forfeits and move is not None and 0 <= move < layout(self.config).action_count:
                return self._forfeit(game.seat)
            raise
        self.is_over = game.is_over
        if not self.dense:
            return game.rewards(self.reward) if self.is_over else None
        before, self._paid = self._paid, game.rewards(self.reward)
        return [now - paid for now, paid in zip(self._paid, before, strict=True)]

    def _forfeit(self, offender: int) -> list[float]:
        self.is_over = True
        penalty = forfeit_penalty(reward_kind(self.reward))
        share = 0.0 if self.dense else penalty / (self.game.state.seat_count - 1)
        return [-penalty if seat == offender else share for seat in range(self.config.players)]
