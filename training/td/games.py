"""One job of self-play, for a thread or a Ray actor."""

from dataclasses import dataclass

import numpy as np

from agents.checkpoints.value_weights import ValueWeights, no_weights
from agents.search.unit import LOOKAHEAD
from anachrony_env import GameConfig
from anachrony_env.native.record import Int8s
from anachrony_env.native.unit import Unit
from training.td.fit import fit
from training.td.selfplay import EXAMPLE_SIZE, Report, Session, play_games

TD = Unit("td", [play_games, fit], uses=[LOOKAHEAD])
MOST_EXAMPLES_PER_SEAT = 200


@dataclass(frozen=True)
class Job:
    game: GameConfig
    session: Session
    weights: ValueWeights
    opponent_weights: ValueWeights | None


def play(job: Job) -> tuple[Int8s, Report]:
    room = job.session.games * job.game.players * MOST_EXAMPLES_PER_SEAT
    examples, report = np.empty((room, EXAMPLE_SIZE), np.int8), Report()
    own, opponent = job.weights.network, (job.opponent_weights or no_weights()).network
    box = job.game.printed.box
    count = TD.compiled(play_games)(job.session, own, opponent, box, examples, report)
    return examples[:count], report
