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
from training.ppo.settings import PPOSettings

OUTCOME = 0
CATEGORIES = int(Score.ENDGAME_CONDITIONS) + 1
"""Stored networks have an output for each, so this stays as it is when `Score` grows."""
TARGETS = 1 + CATEGORIES
VP_UNIT = 20.0
"""This many VP count as 1, which puts scores on the outcome's scale."""


def write_sheets(
    box: Box, states: Int8s, slots: Int64s, seats: Int64s, count: int, out: Floats
) -> None:
    for row in range(count):
        game = game_at(states, slots[row])
        for category in range(CATEGORIES):
            out[row * TARGETS + 1 + category] = score(game, box, seats[row], category) / VP_UNIT


SHEETS = Unit("ppo-sheets", [write_sheets], uses=[ENGINE])


def earned(batch: BatchEnv, slots: Int64s, seats: Int64s) -> Floats:
    """The part of the targets that is known so far: the VP that each seat holds, and no outcome."""
    out = np.zeros((len(slots), TARGETS), np.float32)
    box = batch.config.printed.box
    SHEETS.compiled(write_sheets)(box, batch.states, slots, seats, len(slots), out)
    return out


def final_results(batch: BatchEnv, out: Step, slots: Int64s, settings: PPOSettings) -> Floats:
    """The targets of games that have just ended, by game and player."""
    players = batch.config.players
    seats = np.tile(np.arange(players), len(slots))
    results = earned(batch, np.repeat(slots, players), seats).reshape(len(slots), players, TARGETS)
    scores = out.scores[slots]
    second, first = np.sort(scores)[:, -2:].T[..., None]
    lead = (scores - np.where(scores == first, second, first))[:, :players]
    margin, share = np.tanh(lead / settings.margin_scale), settings.margin_share
    results[..., OUTCOME] = (1 - share) * out.rewards[slots] + share * margin
    return results
