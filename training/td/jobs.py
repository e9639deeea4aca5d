"""One game of self-play, for a thread or a Ray actor."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agents.networks.value.weights import ValueWeights, no_weights
from agents.search.lookahead.unit import LOOKAHEAD
from anachrony_env import GameConfig
from anachrony_env.native.record import Int8s
from anachrony_env.native.unit import Unit
from training.td.demonstrations import Demonstration
from training.td.examples import SPARE_EXAMPLES, example_size
from training.td.fit import fit
from training.td.selfplay import SelfPlayOptions, SelfPlayTotals, play_game

TD = Unit("td", [play_game, fit], uses=[LOOKAHEAD])
MOST_DECISIONS_PER_SEAT = 400
DEMONSTRATION = np.dtype(Demonstration)
Pack: TypeAlias = Callable[[GameConfig, NDArray[np.void]], Any]
"""Makes something small of a game's demonstrations, where the game was played."""


@dataclass(frozen=True)
class SelfPlayJob:
    game: GameConfig
    options: SelfPlayOptions
    seed: int
    weights: ValueWeights
    opponent_weights: ValueWeights | None
    pack: Pack | None
    """Without it, no demonstrations are written."""


class SelfPlayGame(NamedTuple):
    examples: Int8s
    totals: SelfPlayTotals
    packed: Any


def play(job: SelfPlayJob) -> SelfPlayGame:
    own, opponent = job.weights.network, (job.opponent_weights or no_weights()).network
    room, totals = job.game.players * MOST_DECISIONS_PER_SEAT, SelfPlayTotals()
    examples = np.empty((room + SPARE_EXAMPLES, example_size(own)), np.int8)
    shown = np.empty(room if job.pack else 0, DEMONSTRATION)
    written = examples, shown.view(np.int8), totals
    TD.compiled(play_game)(job.options, own, opponent, job.game.printed.box, job.seed, *written)
    packed = job.pack and job.pack(job.game, shown[: totals.demonstration_count])
    return SelfPlayGame(examples[: totals.example_count], totals, packed)


def play_all(jobs: list[SelfPlayJob]) -> list[SelfPlayGame]:
    """An actor gets many at once, so that their weights travel once."""
    return list(map(play, jobs))
