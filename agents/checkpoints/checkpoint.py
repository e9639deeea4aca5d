"""A network's weights, with the games that it was trained on."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from agents.checkpoints.tensor_files import Arrays, CheckpointError, read_tensors, write_tensors
from anachrony_env import ACTION_NAMES, ConfigError, GameConfig, layout
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.validating import validated

Kind: TypeAlias = Literal["policy", "value"]

FORMAT = Format("anachrony-checkpoint")
WEIGHTS_FILE = "weights.safetensors"
_TOLERATED = {
    "components": "component values",
    "board_side": "Player boards",
    "variants": "variants",
}
"""The differences from its training that a network can play with, and what a warning calls them."""


class UnfamiliarGameWarning(UserWarning):
    """A network can play this game, but was trained on other values, options or opponents."""


class TrainedOn(BaseModel):
    """One game that a network has learned."""

    model_config = ConfigDict(frozen=True, strict=True)

    players: int
    board_side: str
    modules: list[str]
    variants: list[str]
    difficulty: str
    observation_size: int
    components: str
    """The fingerprint of the component values."""
    stand_ins: list[str]
    action_count: int = len(ACTION_NAMES)
    opponent: str = "chronobot"

    @classmethod
    def of(cls, config: GameConfig) -> Self:
        return cls(
            players=config.players,
            board_side=config.board_side,
            modules=list(config.modules),
            variants=list(config.variants),
            difficulty=config.difficulty,
            observation_size=layout(config).size,
            components=config.printed.fingerprint,
            stand_ins=list(config.stand_ins),
            opponent=config.opponent,
            action_count=layout(config).action_count,
        )

    def covers(self, other: "TrainedOn") -> bool:
        """Whether the seats and every block of the observation are the same."""
        keys = ("players", "opponent", "modules", "observation_size")
        return all(getattr(self, key) == getattr(other, key) for key in keys)

    def __str__(self) -> str:
        solo = "solo" if self.opponent == "chronobot" else f"solo against {self.opponent}"
        seats = solo if self.players == 1 else f"{self.players} players"
        return " + ".join([seats, *self.modules, *self.variants])


class _Header(BaseModel):
    kind: Kind
    games: list[TrainedOn] = Field(min_length=1)
    extras: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A `policy` scores the actions of a position; a `value` network scores positions."""

    kind: Kind
    weights: Arrays = field(repr=False)
    games: tuple[TrainedOn, ...]
    extras: Mapping[str, Any] = field(default_factory=dict)
    """Anything that JSON can hold."""
    source: str = "the checkpoint"
    """What messages call it."""

    def __post_init__(self) -> None:
        for name, array in self.weights.items():
            if not np.isfinite(array).all():
                raise CheckpointError(f"{self.source}: the weights {name!r} are not all finite")

    @classmethod
    def of(cls, kind: Kind, weights: Arrays, games: Iterable[GameConfig], **extras: Any) -> Self:
        distinct = {game.model_dump_json(): game for game in map(TrainedOn.of, games)}
        return cls(kind, weights, tuple(distinct.values()), extras)

    @classmethod
    def load(cls, path: FilePath, kind: Kind | None = None) -> Self:
        """Read a file, or the latest weights of a run folder."""
        file = as_path(path)
        if file.is_dir():
            file /= WEIGHTS_FILE
        weights, stored = read_tensors(file, FORMAT)
        header = validated(_Header, stored, CheckpointError, f"{file}: its header is damaged: ")
        if kind not in (None, header.kind):
            raise CheckpointError(f"{file}: holds a {header.kind} network, not a {kind} network")
        return cls(header.kind, weights, tuple(header.games), header.extras, str(file))

    def save(self, path: FilePath) -> None:
        header = _Header(kind=self.kind, games=list(self.games), extras=dict(self.extras))
        write_tensors(path, FORMAT, self.weights, header.model_dump(exclude_defaults=True))

    def array(self, name: str, *shape: int | None) -> np.ndarray[Any, np.dtype[np.float32]]:
        """The named weights as float32, if they have this shape. None is any length but 0."""
        if name not in self.weights:
            raise CheckpointError(f"{self.source}: the weights {name!r} are missing")
        found = self.weights[name]
        if found.ndim != len(shape) or any(
            length == 0 or wanted not in (None, length)
            for length, wanted in zip(found.shape, shape, strict=True)
        ):
            expected = str(shape).replace("None", "any")
            raise CheckpointError(
                f"{self.source}: the weights {name!r} have the shape {found.shape}, not {expected}"
            )
        if found.dtype not in (np.float16, np.float32):
            raise CheckpointError(
                f"{self.source}: the weights {name!r} are {found.dtype}, not float16 or float32"
            )
        return np.ascontiguousarray(found, np.float32)

    def _fitting(self, config: GameConfig) -> list[TrainedOn]:
        wanted = TrainedOn.of(config)
        return [game for game in self.games if game.covers(wanted)]

    def _as_trained(self, config: GameConfig) -> GameConfig:
        """A value network reads every solo opponent alike, so it can face one that it never met."""
        if self.kind == "value" and config.players == 1 and not self._fitting(config):
            for opponent in (game.opponent for game in self.games if game.players == 1):
                with suppress(ConfigError):
                    known = config.replace(
                        opponent=opponent, difficulty="normal", challenges=(), action_tiles=None
                    )
                    if self._fitting(known):
                        return known
        return config

    def fits(self, config: GameConfig) -> bool:
        return bool(self._fitting(self._as_trained(config)))

    def check(self, config: GameConfig) -> None:
        """Refuse a game that the network does not fit, and warn if it was trained otherwise."""
        trained = self._as_trained(config)
        wanted, fitting = TrainedOn.of(trained), self._fitting(trained)
        if not fitting:
            known = "; ".join(dict.fromkeys(map(str, self.games)))
            raise CheckpointError(
                f"{self.source} does not fit this game ({wanted}); it was trained on: {known}"
            )
        if trained.opponent != config.opponent:
            message = f"{self.source} was trained against another opponent, and may play worse"
            warnings.warn(message, UnfamiliarGameWarning, stacklevel=2)
        for key, what in _TOLERATED.items():
            if all(getattr(game, key) != getattr(wanted, key) for game in fitting):
                message = f"{self.source} was trained with other {what}, and may play worse"
                warnings.warn(message, UnfamiliarGameWarning, stacklevel=2)


class FitCheck:
    """`Checkpoint.check`, once for each configuration, since an agent asks at every move."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._passed: set[GameConfig] = set()

    def __call__(self, config: GameConfig) -> None:
        if config not in self._passed:
            self._checkpoint.check(config)
            self._passed.add(config)
