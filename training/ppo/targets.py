"""What the critic predicts: a seat's outcome, then its final score in each category."""

import numpy as np

from anachrony_env import BatchEnv, Step
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.native.unit import Unit
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import Score
from anachrony_env.rules.scoring import score
from anachrony_env.runtime.backend import ENGINE
from anachrony_env.runtime.batch_loops import game_at
from training.ppo.settings import Settings

OUTCOME = 0
CATEGORIES = len(Score)
TARGETS = 1 + CATEGORIES
VP_UNIT = 20.0
"""This many VP count as 1, which puts scores on the outcome's scale."""


def write_sheets(
    box: Box, states: Int8s, lanes: Int64s, seats: Int64s, count: int, out: Floats
) -> None:
    for row in range(count):
        game = game_at(states, lanes[row])
        for category in range(CATEGORIES):
            out[row * TARGETS + 1 + category] = score(game, box, seats[row], category) / VP_UNIT


SHEETS = Unit("ppo-sheets", [write_sheets], uses=[ENGINE])


def earned(batch: BatchEnv, lanes: Int64s, seats: Int64s) -> Floats:
    """The targets as they stand: no outcome yet, and the VP that each seat holds."""
    out = np.zeros((len(lanes), TARGETS), np.float32)
    box = batch.config.printed.box
    SHEETS.compiled(write_sheets)(box, batch.states, lanes, seats, len(lanes), out)
    return out


def final_results(batch: BatchEnv, out: Step, lanes: Int64s, settings: Settings) -> Floats:
    """The targets of games that have just ended, by game and player."""
    players = batch.config.players
    seats = np.tile(np.arange(players), len(lanes))
    results = earned(batch, np.repeat(lanes, players), seats).reshape(len(lanes), players, TARGETS)
    scores = out.scores[lanes]
    second, first = np.sort(scores)[:, -2:].T[..., None]
    lead = (scores - np.where(scores == first, second, first))[:, :players]
    soft, share = np.tanh(lead / settings.margin_scale), settings.margin_share
    results[..., OUTCOME] = (1 - share) * out.rewards[lanes] + share * soft
    return results
