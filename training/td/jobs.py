"""One job of self-play, for a thread or a Ray actor."""

from dataclasses import dataclass

import numpy as np

from agents.checkpoints.value_weights import ValueWeights, no_weights
from agents.search.unit import LOOKAHEAD
from anachrony_env import GameConfig
from anachrony_env.native.record import Int8s
from anachrony_env.native.unit import Unit
from training.td.fit import fit
from training.td.selfplay import EXAMPLE_SIZE, SelfPlayOptions, SelfPlayTotals, play_games

TD = Unit("td", [play_games, fit], uses=[LOOKAHEAD])
MOST_EXAMPLES_PER_SEAT = 200


@dataclass(frozen=True)
class SelfPlayJob:
    game: GameConfig
    options: SelfPlayOptions
    weights: ValueWeights
    opponent_weights: ValueWeights | None


def play(job: SelfPlayJob) -> tuple[Int8s, SelfPlayTotals]:
    room = job.options.games * job.game.players * MOST_EXAMPLES_PER_SEAT
    examples, totals = np.empty((room, EXAMPLE_SIZE), np.int8), SelfPlayTotals()
    own, opponent = job.weights.network, (job.opponent_weights or no_weights()).network
    box = job.game.printed.box
    count = TD.compiled(play_games)(job.options, own, opponent, box, examples, totals)
    return examples[:count], totals
