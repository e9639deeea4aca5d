"""What a network must offer to guide a search, and the checks of what it answers."""

import warnings
from typing import Any, Protocol, runtime_checkable

import numpy as np

from anachrony_env import AnachronyError, GameConfig, layout
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.runtime.arguments import reward_kind

DENSE = "dense"
"""The `reward` of an evaluator whose values leave out what has been earned so far."""


class DenseRewardWarning(UserWarning):
    """A search was given values that count only the reward which is still to come."""


@runtime_checkable
class Evaluator(Protocol):
    """Judges many positions at once.

    It may also have `check(config)`, as an `Agent` does, and `reward`, the kind of final reward
    that its values estimate.
    """

    observation: str
    """`"features"` or `"raw"`."""

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Any, Any]:
        """A logit for each action, and a value for four seats, clockwise from the observer."""


def checked_evaluator(evaluator: object) -> Evaluator:
    if not isinstance(evaluator, Evaluator) or isinstance(evaluator, type):
        raise AnachronyError(
            "an evaluator is an object with the attribute `observation` and the method "
            f"`evaluate(observations, masks)`, which {evaluator!r:.60} is not"
        )
    checked_observation(evaluator.observation)
    return evaluator


def name_of(evaluator: Evaluator) -> str:
    return str(getattr(evaluator, "name", type(evaluator).__name__))


def reward_for_search(evaluator: Evaluator, wanted: str | None) -> str:
    """What a finished game is worth: the `wanted` kind, or else the evaluator's own, or a win."""
    own = getattr(evaluator, "reward", None)
    own = own if isinstance(own, str) else None
    if own == DENSE:
        own = None
        message = (
            f"{name_of(evaluator)} will mislead a search: it was trained on a dense reward, so its "
            "values leave out what a move earns. For search, train on win, rank or margin"
        )
        warnings.warn(message, DenseRewardWarning, stacklevel=3)
    return reward_kind((own or "win") if wanted is None else wanted).name.lower()


def check_game(evaluator: Evaluator, config: GameConfig) -> None:
    layout(config, evaluator.observation)
    if check := getattr(evaluator, "check", None):
        check(config)


def evaluated(evaluator: Evaluator, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
    """Its answer as float32 arrays. Compiled code relies on their shapes."""
    name, answer = name_of(evaluator), evaluator.evaluate(observations, masks)
    try:
        logits, values = (np.ascontiguousarray(part, np.float32) for part in answer)
    except (TypeError, ValueError, RuntimeError) as error:
        raise AnachronyError(
            f"{name}.evaluate must return two arrays of numbers, logits and values ({error})"
        ) from None
    if logits.shape != masks.shape or values.shape != (len(masks), MAX_SEATS):
        raise AnachronyError(
            f"{name}.evaluate must return the shapes {masks.shape} and {(len(masks), MAX_SEATS)}, "
            f"not {logits.shape} and {values.shape}"
        )
    if not np.isfinite(values).all():
        raise AnachronyError(f"{name}.evaluate returned a value that is not finite")
    return logits, values
