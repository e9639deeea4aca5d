"""Reading the arguments that a `BatchEnv` is made from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from anachrony_env.arguments import checked_seed, reward_kind
from anachrony_env.backend.batch_loops import BatchOptions
from anachrony_env.batch.starts import Starts, rows_of
from anachrony_env.config import GameConfig, checked_config
from anachrony_env.encoding.features import BOUNDS
from anachrony_env.encoding.observation import WITH_COMPONENTS, checked_observation, layout
from anachrony_env.errors import AnachronyError
from anachrony_env.game import Game
from anachrony_env.native.record import copy

T = TypeVar("T")


def listed(name: str, value: Any, kind: type[T]) -> list[T]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    items: list[Any] = list(value) if is_list else [value]
    for item in items:
        if not isinstance(item, kind):
            advice = "; see Game.from_json" if kind is Game else ""
            raise AnachronyError(
                f"{name} must be a {kind.__name__}, not {type(item).__name__}{advice}"
            )
    if not items:
        raise AnachronyError(f"{name} is empty")
    return items


def starts_of(config: GameConfig | Sequence[GameConfig] | None, position: object) -> Starts:
    configs: Sequence[Any] = config if isinstance(config, list | tuple) else [config]
    checked = listed("config", [checked_config(own) for own in configs], GameConfig)
    if position is None:
        return Starts.of(checked)
    pool = listed("position", position, Game)
    for game in pool:
        if config is not None and not any(game.config in own.choices for own in checked):
            raise AnachronyError("the position belongs to another configuration")
        if game.seat < 0:
            raise AnachronyError("a batch must start from a position where a player is to move")
    return Starts([game.config for game in pool], rows_of(game.state for game in pool))


def observation_size(configs: Sequence[GameConfig], observation: str) -> int:
    first, *others = (layout(config, observation).fields for config in configs)
    if any(fields is not first and fields != first for fields in others):
        raise AnachronyError(
            "these configurations have different raw observations, so they can share a batch "
            "only with observation='features'"
        )
    return first[-1].stop


def set_observation(options: BatchOptions, configs: Sequence[GameConfig], observation: str) -> None:
    kind = checked_observation(observation)
    options.features = kind != "raw"
    options.components = kind == WITH_COMPONENTS
    options.observation_size = observation_size(configs, observation)


def batch_options(
    starts: Starts,
    seed: int | None,
    reward: str,
    auto_reset: bool,
    observation: str,
    keep_finished: bool,
    in_use: Sequence[GameConfig] = (),
) -> BatchOptions:
    options = BatchOptions()
    options.reward = reward_kind(reward)
    options.seed = checked_seed(seed)
    options.auto_reset, options.keeps_finished = bool(auto_reset), bool(keep_finished)
    set_observation(options, in_use or starts.distinct, observation)
    options.action_count = starts.action_count
    options.players, options.seats = starts.players, max(2, starts.players)
    copy(options.bounds, BOUNDS)
    return options
