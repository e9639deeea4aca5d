"""What the seats are trained to get."""

import inspect
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from agents.specs import AgentSpec
from agents.user.code import NamedCode
from anachrony_env import AnachronyError, BatchEnv
from anachrony_env.arguments import reward_kind
from anachrony_env.native.record import Floats, Int64s
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.rewards import Reward

RewardFunction: TypeAlias = Callable[[BatchEnv], ArrayLike]
"""Each seat's total reward so far, in each game of a batch, shaped like `batch.scores()`."""
OUTCOME = "outcome"
"""How a file names the reward of `outcomes`."""
MARGIN_SCALE = 40.0


def outcomes(batch: BatchEnv, share: float = 1.0, scale: float = MARGIN_SCALE) -> Floats:
    """For finished games: the `win` reward, blended with the lead over the best other seat."""
    scores = batch.scores()
    is_seated = np.arange(scores.shape[1]) < batch.seat_counts[:, None]
    second, first = np.sort(np.where(is_seated, scores, scores.min()))[:, -2:].T[..., None]
    lead = scores - np.where(scores == first, second, first)
    margin = np.tanh(lead / scale)
    return np.asarray((1 - share) * batch.rewards("win") + share * margin, np.float32)


def reward_function(reward: str | RewardFunction) -> RewardFunction:
    """`reward` is a function, a kind of reward, or a name such as `mine.py:lead,scale=20`."""
    if callable(reward):
        return reward
    if isinstance(reward, str) and ":" in reward:
        return _named_function(AgentSpec.parse(reward))
    if reward_kind(reward) == Reward.SCORE_DELTA:
        return BatchEnv.scores
    return partial(_at_the_end, reward)


def _named_function(spec: AgentSpec) -> RewardFunction:
    function = NamedCode(spec.name).found_callable
    try:
        inspect.signature(function).bind(None, **spec.options)
    except TypeError as error:
        raise AnachronyError(f"{spec} cannot be called with a batch: {error}") from None
    return update_wrapper(partial(function, **spec.options), function)


def _at_the_end(kind: str, batch: BatchEnv) -> Floats:
    is_over = batch.seats[:, None] < 0
    if not is_over.any():
        return np.zeros((batch.num_games, MAX_SEATS), np.float32)
    return np.where(is_over, batch.rewards(kind), np.float32(0))


def clockwise_totals(
    reward: RewardFunction, batch: BatchEnv, slots: Int64s, seats: Int64s
) -> Floats:
    """The reward so far in each of these games, clockwise from each of these seats."""
    name = getattr(reward, "__name__", "the reward function")
    counts = batch.seat_counts[slots, None]
    totals = np.asarray(reward(batch))
    if (
        totals.dtype.kind not in "biuf"
        or totals.ndim != 2
        or len(totals) != batch.num_games
        or not counts.max(initial=0) <= totals.shape[1] <= MAX_SEATS
    ):
        raise AnachronyError(
            f"{name} must return a number for each seat of each game, in the shape "
            f"{batch.scores().shape}, not {totals.dtype} of the shape {totals.shape}"
        )
    distances = np.arange(MAX_SEATS)
    turned = totals[slots[:, None], (seats[:, None] + distances) % counts]
    if not np.isfinite(turned).all():
        raise AnachronyError(f"{name} returned a reward that is not finite")
    return np.where(distances < counts, turned, 0).astype(np.float32)
