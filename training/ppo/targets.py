"""What the critic predicts: a seat's outcome, its score in each category, and others' outcomes."""

from functools import partial

import numpy as np

from agents.networks.mlp import OTHER_OUTCOMES, OUTCOME, SCORES, VP_UNIT
from anachrony_env import BatchEnv
from anachrony_env.backend import ENGINE
from anachrony_env.backend.batch_loops import box_at, game_at
from anachrony_env.native.record import Floats, Int8s, Int32s, Int64s
from anachrony_env.native.unit import Unit
from anachrony_env.rules.names import Phase
from anachrony_env.rules.scoring import score
from training.collecting.rewards import clockwise_totals, outcomes, reward_function
from training.ppo.settings import PPOSettings

FIRST_SCORE = SCORES.start
SCORE_COUNT = SCORES.stop - SCORES.start
TARGETS = OTHER_OUTCOMES.stop


def target_count(settings: PPOSettings) -> int:
    """The built-in network on the raw observation predicts no other seat's outcome."""
    is_narrow = settings.network is None and settings.observation == "raw"
    return SCORES.stop if is_narrow else OTHER_OUTCOMES.stop


class Targets:
    def __init__(self, settings: PPOSettings) -> None:
        self._count = target_count(settings)
        self._is_final_only = settings.reward is None
        outcome = partial(outcomes, share=settings.margin_share, scale=settings.margin_scale)
        self._reward = reward_function(settings.reward or outcome)

    def earned(self, batch: BatchEnv, slots: Int64s, seats: Int64s) -> Floats:
        """The part of the targets that is known so far, for these seats of these games."""
        out = np.zeros((len(slots), TARGETS), np.float32)
        is_over = SCORING.compiled(write_scores)(*batch.loop_arguments()[1:], slots, seats, out)
        if is_over or not self._is_final_only:
            totals = clockwise_totals(self._reward, batch, slots, seats)
            out[:, OUTCOME] = totals[:, 0]
            out[:, OTHER_OUTCOMES] = totals[:, 1:]
        return out[:, : self._count]


def write_scores(
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    slots: Int64s,
    seats: Int64s,
    out: Floats,
) -> bool:
    """Returns whether any of the games is over."""
    is_over = False
    for row, slot in enumerate(slots):
        game = game_at(states, slot)
        box = box_at(starts, boxes, origins[slot])
        for line in range(SCORE_COUNT):
            out[row * TARGETS + FIRST_SCORE + line] = score(game, box, seats[row], line) / VP_UNIT
        is_over |= game.phase == Phase.OVER
    return is_over


SCORING = Unit("ppo-targets", [write_scores], uses=[ENGINE])
