"""One game of self-play, for a thread or a Ray actor."""

from dataclasses import dataclass

import numpy as np

from agents.checkpoints.value_weights import ValueWeights, no_weights
from agents.search.unit import LOOKAHEAD
from anachrony_env import GameConfig
from anachrony_env.native.record import Int8s
from anachrony_env.native.unit import Unit
from training.td.fit import fit
from training.td.selfplay import SelfPlayOptions, SelfPlayTotals, example_size, play_game

TD = Unit("td", [play_game, fit], uses=[LOOKAHEAD])
MOST_EXAMPLES_PER_SEAT = 400


@dataclass(frozen=True)
class SelfPlayJob:
    game: GameConfig
    options: SelfPlayOptions
    seed: int
    weights: ValueWeights
    opponent_weights: ValueWeights | None


def play(job: SelfPlayJob) -> tuple[Int8s, SelfPlayTotals]:
    own, opponent = job.weights.network, (job.opponent_weights or no_weights()).network
    room, totals = job.game.players * MOST_EXAMPLES_PER_SEAT, SelfPlayTotals()
    examples, box = np.empty((room, example_size(own)), np.int8), job.game.printed.box
    count = TD.compiled(play_game)(job.options, own, opponent, box, job.seed, examples, totals)
    return examples[:count], totals


def play_all(jobs: list[SelfPlayJob]) -> list[tuple[Int8s, SelfPlayTotals]]:
    """An actor gets many at once, so that their weights travel once."""
    return list(map(play, jobs))
