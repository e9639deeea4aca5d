"""Calling a user's own `act`, `act_batch` or `decide`, and checking what it answers."""

import inspect
from typing import Any, SupportsIndex

import numpy as np

from agents.decision import Decision
from anachrony_env import AnachronyError, BatchEnv, IllegalActionError, action_id
from anachrony_env.arguments import as_integer
from anachrony_env.native.record import Int64s


def chosen_id(action: SupportsIndex | str) -> int:
    """A bot may answer with an action's id or with its name."""
    number = action_id(action) if isinstance(action, str) else as_integer(action)
    if number is None:
        raise IllegalActionError(f"{action!r:.60} is not an action id or an action's name")
    return number


def takes_a_batch(bot: Any) -> bool:
    """A bot may have a helper of its own by that name, such as `act_batch(observations, masks)`."""
    signature = inspect.signature(bot.act_batch)
    try:
        signature.bind(None, **{"only": None} if "only" in signature.parameters else {})
    except TypeError:
        return False
    return True


def ask_act_batch(bot: Any, batch: BatchEnv) -> Int64s:
    """Its moves in all of these games. Its method need not take `only`."""
    if "only" in inspect.signature(bot.act_batch).parameters:
        return _checked_actions(bot.act_batch(batch, only=np.ones(batch.num_games, bool)), batch)
    return _checked_actions(bot.act_batch(batch), batch)


def ask_decide(bot: Any, batch: BatchEnv) -> Decision:
    answer = bot.decide(batch)
    if not isinstance(answer, Decision):
        raise AnachronyError(f"decide must return an agents.Decision, not {answer!r:.60}")
    values = np.asarray(answer.action_values, np.float32)
    if values.shape != (shape := (batch.num_games, batch.action_count)):
        raise AnachronyError(f"action_values must have the shape {shape}, not {values.shape}")
    return Decision(_checked_actions(answer.actions, batch), values)


def _checked_actions(answer: Any, batch: BatchEnv) -> Int64s:
    actions = answer.tolist() if hasattr(answer, "tolist") else answer
    if not isinstance(actions, list | tuple) or len(actions) != batch.num_games:
        raise AnachronyError(
            f"a bot must return one action for each of its {batch.num_games} games, "
            f"not {answer!r:.60}"
        )
    return np.array([chosen_id(action) for action in actions], np.int64)
