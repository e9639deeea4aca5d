"""A network's weights, with the games that it was trained on."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, Field

from agents.checkpoints.tensor_files import (
    Arrays,
    CheckpointError,
    arrays_of,
    checksum_of,
    read_tensors,
    write_tensors,
)
from agents.checkpoints.trained_on import TrainedOn, can_read, has_met_each_option, widest
from anachrony_env import GameConfig
from anachrony_env.encoding.layouts import Layout
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.validating import validated

Kind: TypeAlias = Literal["policy", "value"]


def _to_version_2(contents: dict[str, Any]) -> dict[str, Any]:
    """Version 1 held only the built-in networks, and its policies read the raw observation."""
    return contents | {"observation": "raw", "network": None}


FORMAT = Format("anachrony-checkpoint", [_to_version_2])
WEIGHTS_FILE = "weights.safetensors"
_SEATING = {
    "players": "with other numbers of players",
    "opponent": "against another opponent",
    "modules": "with other modules",
}
_TOLERATED = _SEATING | {
    "components": "with other component values",
    "board_side": "with other Player boards",
    "variants": "with other variants",
}
"""The differences from its training that a network can play with, as a warning puts them."""


class UnfamiliarGameWarning(UserWarning):
    """A network can play this game, but was trained on other values, options or opponents."""


class _Header(BaseModel):
    kind: Kind
    games: list[TrainedOn] = Field(min_length=1)
    extras: dict[str, Any]
    observation: Literal["raw", "features"] = "raw"
    network: str | None = None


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
    observation: str = "raw"
    """What a policy reads. A value network reads "features", or else its own summary."""
    network: str | None = None
    """For a user's own torch module, the name of its class. It is only shown, never imported."""

    def __post_init__(self) -> None:
        for name, array in self.weights.items():
            # A module's state may hold infinities, as an attention mask does.
            if (np.isnan(array) if self.network else ~np.isfinite(array)).any():
                raise CheckpointError(f"{self.source}: the weights {name!r} are not all finite")

    @classmethod
    def of(cls, kind: Kind, weights: Arrays, games: Iterable[GameConfig], **extras: Any) -> Self:
        distinct = {game.model_dump_json(): game for game in map(TrainedOn.of, games)}
        return cls(kind, weights, tuple(distinct.values()), extras)

    @classmethod
    def of_module(
        cls,
        module: Any,
        games: Iterable[GameConfig],
        observation: str,
        name: str | None = None,
        reward: str | None = None,
    ) -> Self:
        """A copy of the state of a torch module that was made as `Net(layout, action_count)`.

        `reward` is the kind of final reward that its values estimate, or "dense".
        """
        kind = type(getattr(module, "_orig_mod", module))
        return cls(
            kind="policy",
            weights=arrays_of(module),
            games=cls.of("policy", {}, games).games,
            extras={"reward": reward} if reward else {},
            observation=checked_observation(observation),
            network=name or f"{kind.__module__}:{kind.__name__}",
        )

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
        games, reads = tuple(header.games), header.observation
        return cls(header.kind, weights, games, header.extras, str(file), reads, header.network)

    def save(self, path: FilePath) -> None:
        fields = {key: getattr(self, key) for key in _Header.model_fields}
        header = validated(_Header, fields, CheckpointError, f"{self.source}: ")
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

    @cached_property
    def checksum(self) -> str:
        """The SHA-256 of the weights, which is also in the file's header."""
        return checksum_of(self.weights)

    @cached_property
    def layout(self) -> Layout:
        """What a policy reads, and how many actions it scores."""
        return widest(game.layout(self.observation) for game in self.games)

    def fits(self, config: GameConfig) -> bool:
        """Whether the network can read this game."""
        wanted = TrainedOn.of(config)
        if self.kind == "value" and self.observation == "features":
            return True
        if self.kind == "policy":
            return can_read(self.layout, wanted.layout(self.observation))
        # A value network reads every number of seats and every solo opponent alike.
        own, *known = (game.layout("raw", with_opponent=False) for game in (wanted, *self.games))
        return any(own.fields == other.fields for other in known)

    def check(self, config: GameConfig) -> None:
        """Refuse a game that the network cannot read, and warn if it was trained otherwise."""
        if not self.fits(config):
            known = "; ".join(dict.fromkeys(map(str, self.games)))
            raise CheckpointError(
                f"{self.source} does not fit this game ({TrainedOn.of(config)}); "
                f"it was trained on: {known}"
            )
        for caveat in self.caveats(config):
            warnings.warn(caveat, UnfamiliarGameWarning, stacklevel=2)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        """A sentence for each way in which this game differs from those that it has learned."""
        wanted = TrainedOn.of(config)
        alike = list(self.games)
        differences = _TOLERATED
        found = []
        if self.observation == "features" and has_met_each_option(wanted, self.games):
            shared = [len(game.options & wanted.options) for game in alike]
            alike = [*compress(alike, (count == max(shared) for count in shared))]
            differences = {"components": _TOLERATED["components"]}
        for key, what in differences.items():
            if key == "components":
                same = [game for game in alike if game.has_values_of(config)]
            else:
                same = [game for game in alike if getattr(game, key) == getattr(wanted, key)]
            if not same and (key != "opponent" or config.players == 1):
                found.append(f"{self.source} was trained {what}, and may play worse")
            if same and key in _SEATING:  # compare the rest with games that are seated alike
                alike = same
        return tuple(found)


class FitCheck:
    """`Checkpoint.check`, once for each configuration, since an agent asks at every move."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._passed: set[GameConfig] = set()

    def __call__(self, config: GameConfig) -> None:
        if config not in self._passed:
            self._checkpoint.check(config)
            self._passed.add(config)
