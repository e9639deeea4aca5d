"""The states that a batch's games start from, with their configurations and component values."""

import warnings
from collections.abc import Sequence
from functools import lru_cache
from threading import Lock
from typing import Self

import numpy as np
from numpy.typing import NDArray

from anachrony_env.config import GameConfig, StandInWarning
from anachrony_env.encoding.observation import layout
from anachrony_env.native.record import Int8s, copy
from anachrony_env.rules.state import State
from anachrony_env.runtime.batch_loops import START_SIZE, STATE_SIZE, Start
from anachrony_env.runtime.opening import opening_state


class Starts:
    """They never change, so batches that are made from one another share them."""

    def __init__(self, configs: Sequence[GameConfig], states: Sequence[State] | None = None):
        """One start for each configuration: its opening, or else the state that is given."""
        self.configs = tuple(configs)
        self.distinct = tuple(dict.fromkeys(self.configs))
        values = {config.printed: config.printed.box for config in self.distinct}
        places = {components: place for place, components in enumerate(values)}
        self.boxes = np.frombuffer(bytearray(b"".join(map(bytes, values.values()))), np.int8)
        self.records = np.empty((len(self.configs), START_SIZE), np.int8)
        for place, config in enumerate(self.configs):
            start = Start.from_buffer(self.records[place])
            copy(start.state, opening_state(config) if states is None else states[place])
            start.state.manual_chance = False
            start.box = places[config.printed]
        self.player_counts = np.array([config.players for config in self.configs])
        self.players = int(self.player_counts.max())
        self.action_count = max(layout(config).action_count for config in self.distinct)

    @property
    def states(self) -> Int8s:
        return self.records[:, :STATE_SIZE]

    @classmethod
    def of_rows(cls, configs: Sequence[GameConfig], states: Int8s) -> Self:
        return cls(configs, [State.from_buffer_copy(np.ascontiguousarray(row)) for row in states])

    def with_openings(self, configs: Sequence[GameConfig]) -> "Starts":
        """These starts, and after them one for each of the configurations that they lack."""
        new = [config for config in dict.fromkeys(configs) if config not in self.distinct]
        if not new:
            return self
        states = np.concatenate([self.states, Starts(new).states])
        return Starts.of_rows((*self.configs, *new), states)

    def used_by(self, *origins: NDArray[np.integer]) -> tuple[GameConfig, ...]:
        """The configurations of these starts, each once."""
        return tuple(dict.fromkeys(self.configs[n] for n in np.unique(np.concatenate(origins))))


_FILTERS = Lock()
"""The filters of warnings are shared by all threads."""


@lru_cache(maxsize=1024)
def without_paths(config: GameConfig) -> GameConfig:
    # `config` warned of its stand-in values when it was made.
    with _FILTERS, warnings.catch_warnings(action="ignore", category=StandInWarning):
        return config.replace(paths=None, leaders=None, evacuations=None)
