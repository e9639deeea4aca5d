"""A network's weights, with the games that it was trained on."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from pydantic import BaseModel, Field

from agents.specs import AgentSpec
from agents.storage.migrations import CHECKPOINT as FORMAT
from agents.storage.tensor_files import (
    Arrays,
    CheckpointError,
    checksum_of,
    read_tensors,
    write_tensors,
)
from agents.storage.trained_on import TrainedOn, can_read, has_met_each_option, widest
from agents.user.torch_modules import arrays_to_store, class_of, extras_of
from anachrony_env import GameConfig
from anachrony_env.encoding.layouts import Layout
from anachrony_env.encoding.observation import OBSERVATIONS, checked_observation
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.validating import validated

__all__ = ["Arrays", "Checkpoint", "CheckpointError", "FitCheck", "UnfamiliarGameWarning"]

Kind: TypeAlias = Literal["policy", "value"]
WEIGHTS_FILE = "weights.safetensors"
UNITS = ".units"
"""The ending of the name of the array by which the rows of an int8 matrix are multiplied."""
_T = TypeVar("_T")
_SHARED = WeakValueDictionary[tuple[str, ...], Any]()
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
    architecture: str
    games: list[TrainedOn] = Field(min_length=1)
    extras: dict[str, Any]
    observation: Literal["raw", "features", "features+components", "summary"] = "raw"
    network: str | None = None


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A network's weights, with the games that it was trained on."""

    architecture: str
    """`"mlp"` is the built-in policy, `"module"` a user's own, and `"value"` the value network."""
    weights: Arrays = field(repr=False)
    """NumPy arrays by name."""
    games: tuple[TrainedOn, ...]
    """The kinds of game that it has learned."""
    extras: Mapping[str, Any] = field(default_factory=dict)
    """Anything that JSON can hold."""
    source: str = "the checkpoint"
    """What messages call it."""
    observation: str = "raw"
    """A policy reads any observation, and a value network `"features"` or `"summary"`."""
    network: str | None = None
    """For a user's own torch module, the name of its class. It is only shown, never imported."""

    def __post_init__(self) -> None:
        if self.observation not in (
            ("features", "summary") if self.kind == "value" else OBSERVATIONS
        ):
            raise CheckpointError(
                f"{self.source}: a {self.kind} network cannot read {self.observation!r}"
            )
        for name, array in self.weights.items():
            # A module's state may hold infinities, as an attention mask does.
            if (np.isnan(array) if self.network else ~np.isfinite(array)).any():
                raise CheckpointError(f"{self.source}: the weights {name!r} are not all finite")

    @property
    def kind(self) -> Kind:
        """A `"policy"` scores the actions of a position, and a `"value"` network positions."""
        return "value" if self.architecture == "value" else "policy"

    @classmethod
    def of(
        cls,
        architecture: str,
        weights: Arrays,
        games: Iterable[GameConfig],
        observation: str = "raw",
        **extras: Any,
    ) -> Self:
        """A checkpoint of these weights, which have learned the configurations `games`."""
        return cls(architecture, weights, _trained_on(games), extras, observation=observation)

    @classmethod
    def of_module(
        cls,
        module: Any,
        games: GameConfig | Iterable[GameConfig],
        observation: str,
        name: str | None = None,
        reward: str | None = None,
    ) -> Self:
        """A copy of the state of a torch module that was made as `Net(layout, action_count)`.

        Args:
            module: It may be compiled, or in bfloat16.
            games: The configurations that it has learned.
            observation: What it reads: `"raw"`, `"features"` or `"features+components"`.
            name: What messages call its class, followed by any further arguments that it was made
                with, as in `nets.py:Net,width=64`.
            reward: The kind of final reward that its values estimate, or `"dense"`. By default it
                is the module's own attribute `reward`, if it has one.
        """
        configs = [games] if isinstance(games, GameConfig) else list(games)
        kind = class_of(module)
        reward = reward or getattr(module, "reward", None)
        blank = cls(
            architecture="module",
            weights={},
            games=_trained_on(configs),
            extras=extras_of(module) | ({"reward": reward} if isinstance(reward, str) else {}),
            observation=checked_observation(observation),
            network=name or f"{kind.__module__}:{kind.__name__}",
        )
        if not configs:
            raise CheckpointError("games: name at least one configuration that it has learned")
        weights = arrays_to_store(module, blank.layout, configs[0], blank.network_options)
        return replace(blank, weights=weights)

    @property
    def network_options(self) -> dict[str, Any]:
        """The further arguments that a user's own module was made with."""
        return AgentSpec.parse(self.network or "").options

    @classmethod
    def load(cls, path: FilePath, kind: Kind | None = None) -> Self:
        """Read a file, or the latest weights of a run folder. With `kind`, refuse the other."""
        file = as_path(path)
        if file.is_dir():
            file = _weights_in(file)
        weights, stored = read_tensors(file, FORMAT)
        header = validated(_Header, stored, CheckpointError, f"{file}: its header is damaged: ")
        checkpoint = cls(
            architecture=header.architecture,
            weights=weights,
            games=tuple(header.games),
            extras=header.extras,
            source=str(file),
            observation=header.observation,
            network=header.network,
        )
        if kind not in (None, checkpoint.kind):
            raise CheckpointError(
                f"{file}: holds a {checkpoint.kind} network, not a {kind} network"
            )
        return checkpoint

    def save(self, path: FilePath) -> None:
        """Write it as a safetensors file, whole or not at all."""
        fields = {key: getattr(self, key) for key in _Header.model_fields}
        header = validated(_Header, fields, CheckpointError, f"{self.source}: ")
        write_tensors(path, FORMAT, self.weights, header.model_dump(exclude_defaults=True))

    def shared(self, make: Callable[[], _T]) -> _T:
        """What `make` derives from the weights, made once for all agents with equal weights.

        A bot that loads a network is made anew for each game, and need not pay for that again.
        """
        key = self.architecture, self.observation, repr(self.extras), checksum_of(self.weights)
        made: _T = _SHARED.get(key) or _SHARED.setdefault(key, make())
        return made

    def array(self, name: str, *shape: int | None) -> np.ndarray[Any, np.dtype[np.float32]]:
        """The weights `name` as float32, if they have this shape. None is any length but 0."""
        stored = self.stored_array(name, *shape)
        if stored.dtype == np.int8:
            stored = stored * self.array(name + UNITS, len(stored))[:, None]
        return np.ascontiguousarray(stored, np.float32)

    def stored_array(self, name: str, *shape: int | None) -> np.ndarray[Any, Any]:
        """As `array`, but they may be float16, or int8 with a unit for each row."""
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
        if found.dtype == np.int8 and found.ndim == 2 and name + UNITS in self.weights:
            self.stored_array(name + UNITS, len(found))
        elif found.dtype not in (np.float16, np.float32):
            raise CheckpointError(
                f"{self.source}: the weights {name!r} are {found.dtype}, not float16 or float32"
            )
        return found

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
        if self.observation.startswith("features") and has_met_each_option(wanted, self.games):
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


def _trained_on(games: Iterable[GameConfig]) -> tuple[TrainedOn, ...]:
    distinct = {each.model_dump_json(): each for game in games for each in TrainedOn.each_of(game)}
    return tuple(distinct.values())


class FitCheck:
    """`Checkpoint.check`, once for each configuration, since an agent asks at every move."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._passed: set[GameConfig] = set()

    def __call__(self, config: GameConfig) -> None:
        if config not in self._passed:
            self._checkpoint.check(config)
            self._passed.add(config)


def _weights_in(folder: Path) -> Path:
    """A folder of kept checkpoints, or of several seeds' runs, does not say which is meant."""
    file = folder / WEIGHTS_FILE
    if not file.exists():
        others = [*folder.glob("step-*.safetensors"), *folder.glob(f"*/{WEIGHTS_FILE}")]
        if others:
            raise CheckpointError(
                f"{folder}: has no {WEIGHTS_FILE}; name one checkpoint, such as {max(others)}"
            )
    return file
