"""From each seat's expected final score to the values of a kind of reward."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anachrony_env import AnachronyError, BatchEnv, GameConfig
from anachrony_env.backend.opening import opening_state
from anachrony_env.native.record import Floats
from anachrony_env.rules import hooks
from anachrony_env.rules.names import MAX_SEATS

FIXED_SEED = 0x2F6B1C93A5D4E807
"""A prediction draws secrets and luck from this, so that it depends on the position alone."""
IN_VP = ("margin", "score_delta")
"""The kinds of reward that follow from the scores alone."""
LOGISTIC_SCALE = 1.81
"""The standard deviation of the logistic distribution."""
LEAST_TO_COME = 2.0
"""In VP. Scores can still move when they are expected to stay as they are."""
_SEATS = np.arange(MAX_SEATS)


def present_scores(batch: BatchEnv) -> Floats:
    """`batch.scores()` for four seats."""
    scores = batch.scores()
    return np.pad(scores, ((0, 0), (0, MAX_SEATS - scores.shape[1]))).astype(np.float32)


def clockwise_values(scores: Floats, batch: BatchEnv, reward: str) -> Floats:
    """Final scores in seat order as four values of this reward, clockwise from the mover."""
    if reward not in IN_VP:
        raise AnachronyError(
            f"reward: expected scores do not give {reward!r}; use 'margin' or 'score_delta'"
        )
    seats = batch.seat_counts[:, None]
    is_seated = seats > _SEATS
    values = np.take_along_axis(scores, (batch.seats[:, None] + _SEATS) % seats, 1) * is_seated
    if reward == "margin":
        values = (values * seats - values.sum(axis=1, keepdims=True)) / (seats - 1) * is_seated
    return np.ascontiguousarray(values, np.float32)


def chances_in(
    config: GameConfig, expected: ArrayLike, present: ArrayLike, volatility: ArrayLike
) -> NDArray[np.float64]:
    """Chances of winning, from scores whose last axis is the seats.

    As in a random walk, how far a lead will still move grows with the root of the VP to come.
    """
    to_come = np.abs(np.subtract(expected, present)).mean(axis=-1)
    spread = np.asarray(np.multiply(volatility, np.sqrt(to_come + LEAST_TO_COME)))[..., None]
    if hooks.OPPONENT_WINS_TIES(config.option_bits, opening_state(config)):
        expected = np.add(expected, [0, 0.5])
    return chances_of(expected, spread)


def chances_of(scores: ArrayLike, spread: ArrayLike) -> NDArray[np.float64]:
    """Chances of winning from expected scores, whose last axis is the seats."""
    behind = np.subtract(scores, np.max(scores, axis=-1, keepdims=True), dtype=np.float64)
    odds = np.exp(behind * LOGISTIC_SCALE / np.maximum(spread, 1.0))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def margins_of(scores: NDArray[np.floating]) -> NDArray[np.float64]:
    """Each seat's lead over the mean of the others, from scores whose last axis is the seats."""
    seats = scores.shape[-1]
    return np.asarray((scores * seats - scores.sum(axis=-1, keepdims=True)) / (seats - 1), float)
