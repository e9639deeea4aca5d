"""The teacher's decisions, packed as the student reads them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.networks.mlp import OTHER_OUTCOMES, OUTCOME, SCORES, VP_UNIT
from agents.scores import chances_in, margins_of
from anachrony_env import GameConfig
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.state import MAX_OPTIONS
from training.collecting.packing import Lists, Packer, Packing, joined_rows
from training.learner import Snapshot

SEGMENT = 8
LARGEST_REGRET = 30.0
"""In VP. A move that the teacher gives no value counts as this."""


class Demonstrations(NamedTuple):
    """One row for each decision, one segment after another."""

    changes: Lists
    firsts: Int8s
    legal: Lists
    """These three are as in `Packed`."""
    regret_bits: Lists
    """`regrets`, read as integers."""
    targets: Floats
    """For the critic."""

    @classmethod
    def of_game(
        cls,
        packing: Packing,
        observations: Int8s,
        seats: Int64s,
        legal: Lists,
        regrets: Floats,
        rewards: Floats,
        gains: Floats,
    ) -> "Demonstrations":
        """From one game's decisions, in the order of play.

        Args:
            packing: What the student reads.
            observations: Shape `(decisions, size)`.
            seats: The seat that made each decision.
            legal: The legal actions of each.
            regrets: One for each entry of `legal`.
            rewards: Shape `(decisions, seats)`: the `win` reward to expect, clockwise.
            gains: Shape `(decisions, lines)`: the VP that the seat went on to gain.
        """
        order = np.argsort(seats, kind="stable")
        changes, firsts = Packer(packing, MAX_SEATS, SEGMENT).changes(
            observations, order, owners=seats[order]
        )
        regret_bits = Lists(legal.starts, np.minimum(regrets, LARGEST_REGRET).view(np.int32))
        targets = np.zeros((len(seats), OTHER_OUTCOMES.stop), np.float32)
        targets[:, OUTCOME] = rewards[:, 0]
        targets[:, SCORES] = gains / VP_UNIT
        targets[:, OTHER_OUTCOMES][:, : rewards.shape[1] - 1] = rewards[:, 1:]
        return cls(changes, firsts, legal.take(order), regret_bits.take(order), targets[order])

    @property
    def regrets(self) -> Floats:
        """For each legal action, how many VP worse than the best one the teacher finds it."""
        return self.regret_bits.entries.view(np.float32)

    def rows(self, chosen: Int64s) -> "Demonstrations":
        return Demonstrations._make(column.take(chosen, axis=0) for column in self)

    @classmethod
    def joined(cls, parts: "Sequence[Demonstrations]") -> "Demonstrations":
        return cls._make(map(joined_rows, zip(*parts, strict=True)))

    def snapshot(self) -> Snapshot:
        columns = self._asdict().items()
        return {name: vars(each) if isinstance(each, Lists) else each for name, each in columns}

    @classmethod
    def from_snapshot(cls, saved: Snapshot) -> "Demonstrations":
        columns = (saved[name] for name in cls._fields)
        return cls._make(Lists(**each) if isinstance(each, dict) else each for each in columns)


def packed_records(
    packing: Packing, game: GameConfig, records: NDArray[np.void], volatility: Floats
) -> Demonstrations:
    """From the `Demonstration` records of one game, and its value network's volatility."""
    counts = records["legal_count"]
    starts = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
    is_legal = np.arange(MAX_OPTIONS) < counts[:, None]
    values = records["values"][is_legal]
    seats = max(game.players, 2)
    predicted, present = records["predicted"][:, :seats], records["present"][:, :seats]
    chances = chances_in(game, predicted, present, volatility[records["era"] - 1])
    return Demonstrations.of_game(
        packing,
        observations=np.ascontiguousarray(records["observation"][:, : packing.layout.size]),
        seats=records["seat"].astype(np.int64),
        legal=Lists(starts, records["legal"][is_legal].astype(np.int32)),
        regrets=np.repeat(np.maximum.reduceat(values, starts[:-1]), counts) - values,
        rewards=margins_of(chances).astype(np.float32),
        gains=records["gains"],
    )
