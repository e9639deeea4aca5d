"""What a user's own network offers, and the checks of what it answers."""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from agents.user.torch_modules import acting
from anachrony_env import AnachronyError, BatchEnv, GameConfig, layout
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.rules.names import MAX_SEATS

DENSE = "dense"
"""The `reward` of an evaluator whose values leave out what has been earned so far."""


@runtime_checkable
class Evaluator(Protocol):
    """Judges many positions at once, from what the seat to move observes.

    It may also have `check(config)`, as an `Agent` does, and `reward`, the kind of final reward
    that its values estimate.
    """

    observation: str
    """`"raw"`, `"features"` or `"features+components"`."""

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Any, Any]:
        """The logits in the shape `(games, actions)`, and the values in the shape `(games, 4)`.

        Args:
            observations: Shape `(games, size)`. The values go clockwise from their observer.
            masks: Shape `(games, actions)`, with 1 for a legal action.
        """


@runtime_checkable
class ValueNetwork(Protocol):
    """Judges many positions at once, whoever is to move. It may also have `check(config)`."""

    def values(self, batch: BatchEnv) -> Any:
        """Each seat's expected final score, in the shape `(games, 4)` and in seat order."""


def checked_evaluator(evaluator: object) -> Evaluator:
    if not isinstance(evaluator, Evaluator) or isinstance(evaluator, type):
        raise AnachronyError(
            "an evaluator is an object with the attribute `observation` and the method "
            f"`evaluate(observations, masks)`, which {evaluator!r:.60} is not"
        )
    checked_observation(evaluator.observation)
    return evaluator


def name_of(network: object) -> str:
    return str(getattr(network, "name", type(network).__name__))


def check_game(evaluator: Evaluator, config: GameConfig) -> None:
    layout(config, evaluator.observation)
    if check := getattr(evaluator, "check", None):
        check(config)


def evaluated(evaluator: Evaluator, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
    """Its answer as float32 arrays. Compiled code relies on their shapes."""
    with acting(evaluator):
        answer = evaluator.evaluate(observations, masks)
    try:
        logits, values = answer
        logits = np.ascontiguousarray(logits, np.float32)
        values = np.ascontiguousarray(values, np.float32)
    except (TypeError, ValueError, RuntimeError) as error:
        raise AnachronyError(
            f"{name_of(evaluator)}.evaluate must return two arrays of numbers, logits and values "
            f"({error})"
        ) from None
    if logits.shape != masks.shape or values.shape != (len(masks), MAX_SEATS):
        raise AnachronyError(
            f"{name_of(evaluator)}.evaluate must return the shapes {masks.shape} and "
            f"{(len(masks), MAX_SEATS)}, not {logits.shape} and {values.shape}"
        )
    if np.count_nonzero(np.isfinite(values)) < values.size:  # twice as fast as `all` on one row
        raise AnachronyError(f"{name_of(evaluator)}.evaluate returned a value that is not finite")
    return logits, values
