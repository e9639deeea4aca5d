"""The states that a batch's games start from, with their configurations and component values."""

import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from anachrony_env.backend.batch_loops import START_SIZE, STATE_SIZE, Start
from anachrony_env.backend.opening import opening_state
from anachrony_env.config import GameConfig, StandInWarning
from anachrony_env.encoding.observation import layout
from anachrony_env.native.record import Int8s, offset_of
from anachrony_env.rules.state import State
from anachrony_env.storage.columns import field_of

_BOX_COLUMN = offset_of(Start, "box") // np.dtype(np.int32).itemsize


def rows_of(states: Iterable[State]) -> Int8s:
    """Copies of the states, one to a row, which roll their own dice."""
    rows = np.frombuffer(bytearray().join(states), np.int8).reshape(-1, STATE_SIZE)
    field_of(rows, "manual_chance")[:] = False
    return rows


class Starts:
    """They never change, so batches that are made from one another share them."""

    def __init__(self, configs: Sequence[GameConfig], states: Int8s | None = None):
        """One start for each configuration: its opening, or else the state in its row."""
        self.configs = tuple(configs)
        kinds: dict[GameConfig, int] = {}
        self.kinds = np.array([kinds.setdefault(own, len(kinds)) for own in configs], np.int32)
        """The place of each start's configuration in `distinct`."""
        self.distinct = tuple(kinds)
        values = list(dict.fromkeys(config.printed for config in self.distinct))
        self.boxes = np.frombuffer(bytearray().join(own.box for own in values), np.int8)
        places = {components: place for place, components in enumerate(values)}
        boxes = np.array([places[config.printed] for config in self.distinct])
        if states is None:
            states = rows_of(map(opening_state, self.configs))
        self.records = np.empty((len(self.configs), START_SIZE), np.int8)
        self.states[:] = states
        self.records.view(np.int32)[:, _BOX_COLUMN] = boxes[self.kinds]
        self.player_counts = np.array([config.players for config in self.distinct])[self.kinds]
        self.players = max(config.players for config in self.distinct)
        self.action_count = max(layout(config).action_count for config in self.distinct)

    @property
    def states(self) -> Int8s:
        return self.records[:, :STATE_SIZE]

    @cached_property
    def openings(self) -> "Starts":
        """One start for each of the `kinds`. Unlike positions, these hold no secret."""
        return Starts(self.distinct)

    def with_openings(self, configs: Sequence[GameConfig]) -> "Starts":
        """These starts, and after them one for each of the configurations that they lack."""
        known = set(self.distinct)
        new = [config for config in dict.fromkeys(configs) if config not in known]
        if not new:
            return self
        return Starts((*self.configs, *new), np.concatenate([self.states, Starts(new).states]))

    def used_by(self, *origins: NDArray[np.integer]) -> tuple[GameConfig, ...]:
        """The configurations of these starts, each once."""
        if len(self.distinct) == 1:
            return self.distinct if any(map(len, origins)) else ()
        return tuple(self.distinct[n] for n in np.unique(self.kinds[np.concatenate(origins)]))


_FILTERS = Lock()
"""The filters of warnings are shared by all threads."""


@lru_cache(maxsize=1024)
def without_paths(config: GameConfig) -> GameConfig:
    # `config` warned of its stand-in values when it was made.
    with _FILTERS, warnings.catch_warnings(action="ignore", category=StandInWarning):
        return config.replace(paths=None, leaders=None, evacuations=None)
