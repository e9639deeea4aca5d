"""The teacher's decisions, packed as the student reads them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.networks.mlp import OTHER_OUTCOMES, OUTCOME, SCORES, VP_UNIT
from agents.scores import chances_of
from anachrony_env import GameConfig
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.state import MAX_OPTIONS
from training.collecting.packing import Lists, Packer, Packing, Seen, joined_rows
from training.learner import Snapshot

SEGMENT = 8
LARGEST_REGRET = 30.0
"""In VP. A move that the lookahead skips counts as this."""


class Lessons(NamedTuple):
    """One row for each decision, one segment after another."""

    changes: Lists
    firsts: Int8s
    legal: Lists
    """These three are as in `Seen`."""
    regret_bits: Lists
    """`regrets`, read as integers."""
    targets: Floats
    """For the critic."""

    @property
    def regrets(self) -> Floats:
        """For each legal action, how many VP worse than the best one the teacher finds it."""
        return self.regret_bits.entries.view(np.float32)

    def rows(self, chosen: Int64s) -> "Lessons":
        return Lessons._make(column.take(chosen, axis=0) for column in self)

    def seen(self, packing: Packing) -> Seen:
        owners = np.zeros(len(self.firsts), np.int64)

        def arrays() -> tuple[Int8s, Int8s]:
            observations = packing.observations(self.changes, self.firsts, owners)
            return observations, packing.masks(self.legal)

        return Seen(self.changes, self.firsts, owners, self.legal, arrays)

    @staticmethod
    def joined(parts: "Sequence[Lessons]") -> "Lessons":
        return Lessons._make(map(joined_rows, zip(*parts, strict=True)))

    def snapshot(self) -> Snapshot:
        columns = self._asdict().items()
        return {name: vars(each) if isinstance(each, Lists) else each for name, each in columns}

    @staticmethod
    def from_snapshot(saved: Snapshot) -> "Lessons":
        columns = (saved[name] for name in Lessons._fields)
        return Lessons._make(Lists(**each) if isinstance(each, dict) else each for each in columns)


@dataclass(frozen=True)
class LessonPacker:
    packing: Packing
    spread: Floats
    """The teacher's, for each Era."""

    def __call__(self, game: GameConfig, shown: NDArray[np.void]) -> Lessons:
        """`shown` has one game's `Demonstration` records."""
        order, counts = np.argsort(shown["seat"], kind="stable"), shown["legal_count"]
        observations = np.ascontiguousarray(shown["observation"]["of"])
        packer = Packer(self.packing, MAX_SEATS, SEGMENT)
        changes, firsts = packer.changes(observations, order, shown["seat"][order].astype(np.int64))
        starts = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
        is_legal = np.arange(MAX_OPTIONS) < counts[:, None]
        legal, values = shown["legal"][is_legal].astype(np.int32), shown["values"][is_legal]
        regrets = np.repeat(np.maximum.reduceat(values, starts[:-1]), counts) - values
        bits = np.minimum(regrets, LARGEST_REGRET).view(np.int32)
        actions, regret_bits = (Lists(starts, each).take(order) for each in (legal, bits))
        return Lessons(changes, firsts, actions, regret_bits, self._targets(game, shown)[order])

    def _targets(self, game: GameConfig, shown: NDArray[np.void]) -> Floats:
        """The `win` reward that the teacher expects for each seat, and the VP that came."""
        seats, spread = max(game.players, 2), self.spread[shown["era"] - 1, None]
        rewards = (chances_of(shown["predicted"][:, :seats], spread) * seats - 1) / (seats - 1)
        targets = np.zeros((len(shown), OTHER_OUTCOMES.stop), np.float32)
        targets[:, OUTCOME], targets[:, SCORES] = rewards[:, 0], shown["gains"] / VP_UNIT
        targets[:, OTHER_OUTCOMES][:, : seats - 1] = rewards[:, 1:]
        return targets
