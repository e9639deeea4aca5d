"""The states that a batch's games start from, with their configurations and component values."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from threading import Lock
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from anachrony_env.backend.batch_loops import START_SIZE, STATE_SIZE, Start
from anachrony_env.backend.opening import opening_state
from anachrony_env.components.sets import kind_of
from anachrony_env.config import GameConfig, StandInWarning
from anachrony_env.encoding.observation import layout
from anachrony_env.native.record import Int8s, Int32s, Int64s, bytes_of, offset_of, overlay
from anachrony_env.rules.state import State
from anachrony_env.storage.columns import field_of

T = TypeVar("T")
_BOX_COLUMN = offset_of(Start, "box") // np.dtype(np.int32).itemsize


def rows_of(states: Iterable[State]) -> Int8s:
    """Copies of the states, one to a row, which roll their own dice."""
    rows = np.frombuffer(bytearray().join(states), np.int8).reshape(-1, STATE_SIZE)
    field_of(rows, "manual_chance")[:] = False
    return rows


class Starts:
    """They never change, so batches that are made from one another share them."""

    def __init__(
        self,
        configs: Sequence[GameConfig],
        states: Int8s | None = None,
        draws: Mapping[int, range] | None = None,
    ):
        """One start for each configuration: its opening, or else the state in its row.

        A start that has an entry in `draws` hands each game on to one of those starts.
        """
        self.configs = tuple(configs)
        self.draws = dict(draws or {})
        self.given = min((span.start for span in self.draws.values()), default=len(self.configs))
        """So many come before the choices of those that draw."""
        self.kinds, self.distinct = _numbered(self.configs)
        """The place of each start's configuration in `distinct`."""
        boxes, values = _numbered([config.printed for config in self.distinct])
        self.boxes = np.concatenate([bytes_of(own.box) for own in values])
        if states is None:
            states = rows_of(map(opening_state, self.configs))
        self.records = np.zeros((len(self.configs), START_SIZE), np.int8)
        self.states[:] = states
        self.records.view(np.int32)[:, _BOX_COLUMN] = boxes[self.kinds]
        for place, choices in self.draws.items():
            start = overlay(Start, self.records[place], 0)
            start.first_choice = choices.start
            start.choices = len(choices)
        self.player_counts = np.array([config.players for config in self.distinct])[self.kinds]
        self.players = max(config.players for config in self.distinct)
        self.action_count = max(layout(config).action_count for config in self.distinct)

    @classmethod
    def of(cls, given: Sequence[GameConfig]) -> "Starts":
        """An opening for each of these, and after them the choices of those that draw."""
        configs = [config.choices[0] for config in given]
        choices: dict[GameConfig, range] = {}
        for config in dict.fromkeys(config for config in given if config.is_drawn):
            choices[config] = range(len(configs), len(configs) + len(config.choices))
            configs += config.choices
        draws = {place: choices[config] for place, config in enumerate(given) if config.is_drawn}
        return cls(configs, draws=draws)

    @property
    def states(self) -> Int8s:
        return self.records[:, :STATE_SIZE]

    @cached_property
    def places(self) -> dict[GameConfig, int]:
        """The first start of each configuration."""
        _, firsts = np.unique(self.kinds, return_index=True)
        return dict(zip(self.distinct, firsts.tolist(), strict=True))

    @cached_property
    def example_of(self) -> Int32s:
        """For each start, the first of those that differ from it only in a box of one set."""
        if len(self.distinct) == 1:
            return self.kinds
        games = [(own.with_values(None), kind_of(own.printed)) for own in self.distinct]
        _, firsts, places = np.unique(
            _numbered(games)[0][self.kinds], return_index=True, return_inverse=True
        )
        return np.asarray(firsts[places], np.int32)

    @cached_property
    def openings(self) -> "Starts":
        """One start for each of the `kinds`. Unlike positions, these hold no secret."""
        return Starts(self.distinct)

    def with_openings(self, configs: Sequence[GameConfig]) -> "Starts":
        """These starts, and after them one for each of the configurations that they lack."""
        new = [config for config in dict.fromkeys(configs) if config not in self.places]
        if not new:
            return self
        states = np.concatenate([self.states, Starts(new).states])
        return Starts((*self.configs, *new), states, self.draws)

    def used_by(self, origins: NDArray[np.integer]) -> tuple[GameConfig, ...]:
        """The configurations of these starts, each once."""
        if len(self.distinct) == 1:
            return self.distinct if len(origins) else ()
        return tuple(self.distinct[n] for n in np.unique(self.kinds[origins]))

    def examples_of(self, origins: NDArray[np.integer]) -> tuple[GameConfig, ...]:
        return self.used_by(self.example_of[origins])

    def keys_of_values(self, origins: Int32s) -> Int64s:
        """A key takes milliseconds at first, so only those of these starts are worked out."""
        kinds = self.kinds[origins]
        keys = np.zeros(len(self.distinct), np.int64)
        for kind in np.flatnonzero(np.bincount(kinds)).tolist():
            keys[kind] = self.distinct[kind].printed.key
        return keys[kinds]

    def drawn_from(self, homes: NDArray[np.integer]) -> NDArray[np.integer]:
        """These starts, with all that they hand games on to."""
        if not self.draws:
            return homes
        spans = {self.draws[home] for home in self.draws.keys() & homes.tolist()}
        return np.concatenate([homes, *(np.arange(span.start, span.stop) for span in spans)])


def _numbered(things: Sequence[T]) -> tuple[Int32s, tuple[T, ...]]:
    """The place of each among the distinct ones, and those."""
    places: dict[T, int] = {}
    numbers = [places.setdefault(thing, len(places)) for thing in things]
    return np.array(numbers, np.int32), tuple(places)


_FILTERS = Lock()
"""The filters of warnings are shared by all threads."""


@lru_cache(maxsize=1024)
def without_paths(config: GameConfig) -> GameConfig:
    # `config` warned of its stand-in values when it was made.
    with _FILTERS, warnings.catch_warnings(action="ignore", category=StandInWarning):
        return config.replace(paths=None, leaders=None, evacuations=None)
