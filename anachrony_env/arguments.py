"""Checks of the plain arguments that several interfaces share."""

import operator
import secrets
from collections.abc import Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anachrony_env.errors import AnachronyError, ConfigError, unknown
from anachrony_env.native.record import Int64s, labels
from anachrony_env.native.threads import usable_cores
from anachrony_env.rules.rewards import Reward

MAX_SEED = 2**63 - 1
MAX_THREADS = 1024

Seeds: TypeAlias = int | Sequence[int] | Int64s | None
"""One seed for a whole batch, or one for each of its games."""


def as_integer(value: Any) -> int | None:
    """The value of a Python or NumPy integer. None for anything else, a bool included."""
    try:
        return None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        return None


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if (number := as_integer(value)) is None or not low <= number <= high:
        raise AnachronyError(f"{name} must be an integer from {low} to {high}, not {value!r:.60}")
    return number


def whole_option(key: str, value: Any, low: int, high: int) -> int:
    """The same for an option of a configuration, whose errors all start with the key."""
    if (number := as_integer(value)) is None or not low <= number <= high:
        raise ConfigError(f"{key}: expected a whole number from {low} to {high}, not {value!r:.60}")
    return number


def real_number(name: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise AnachronyError(f"{name} must be from {low:g} to {high:g}, not {value!r:.60}")
    return float(value)


def checked_seeds(seeds: ArrayLike, games: int) -> Int64s:
    given = np.asarray(seeds)
    is_seed = given.dtype.kind in "iu" and ((given >= 0) & (given <= MAX_SEED)).all()
    if given.shape != (games,) or not is_seed:
        raise AnachronyError(
            f"expected one seed, or one from 0 to {MAX_SEED} for each of {games} games, "
            f"not {seeds!r:.60}"
        )
    return np.ascontiguousarray(given, np.int64)


def checked_seed(seed: Any) -> int:
    """The seed itself, or a fresh one for None."""
    return secrets.randbits(62) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def checked_mask(only: ArrayLike, games: int, name: str = "only") -> NDArray[np.bool_]:
    """The `only` of a call on a batch. Indices would silently pick the wrong games."""
    chosen = np.ascontiguousarray(only)
    if chosen.shape != (games,) or chosen.dtype != np.bool_:
        raise AnachronyError(f"{name} must be {games} bools, one for each game")
    return chosen


def thread_count(threads: Any) -> int:
    """The number itself, or for None one for each core that this process may use, up to 8."""
    if threads is None:
        return min(usable_cores(), 8)
    return whole_number("threads", threads, 1, MAX_THREADS)


def row_indices(indices: ArrayLike, games: int) -> Int64s:
    """The rows that a list of indices or a mask picks."""
    given = np.asarray(indices)
    if given.dtype == np.bool_ and given.shape == (games,):
        return np.flatnonzero(given)
    if given.ndim != 1 or (
        given.size and not (given.dtype.kind in "iu" and given.min() >= 0 and given.max() < games)
    ):
        raise AnachronyError(
            f"expected a list of rows from 0 to {games - 1}, or {games} bools, not {indices!r:.60}"
        )
    return given.astype(np.int64)


def reward_kind(name: str) -> Reward:
    if name not in labels(Reward):
        raise ConfigError(unknown("reward", name, labels(Reward)))
    return Reward[name.upper()]
