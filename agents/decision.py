"""What an agent answers when it is asked for moves."""

from enum import Enum, auto
from typing import NamedTuple, Self

import numpy as np

from anachrony_env import BatchEnv
from anachrony_env.native.record import Floats, Int64s

VP_PER_LOGIT = 0.25
"""A move that is this many VP better is taken to be e times as likely."""
VP_FOR_WINNING = 100.0
"""What a `win` reward of 1 is worth as the game ends, so that the lead only breaks ties."""


class Decision(NamedTuple):
    """An agent's moves in the games of a batch, and its opinion of the alternatives."""

    actions: Int64s
    """Shape `(games,)`: the action's id, or 0 where the game is over."""
    action_values: Floats
    """Shape `(games, actions)`: higher is better, and NaN where the agent has no value."""

    @classmethod
    def blank(cls, batch: BatchEnv) -> Self:
        """No moves and no values, in the shapes of this batch."""
        return cls(
            actions=np.zeros(batch.num_games, np.int64),
            action_values=np.full((batch.num_games, batch.action_count), np.nan, np.float32),
        )

    def values_in(self, row: int) -> dict[int, float]:
        """The values of the actions of the game in `row`, by id."""
        values = self.action_values[row]
        (actions,) = np.nonzero(~np.isnan(values))
        return dict(zip(actions.tolist(), values[actions].tolist(), strict=True))


class ValueKind(Enum):
    """What an agent's action values mean."""

    LEAD = auto()
    """The final lead in VP over the mean of the other seats."""
    VP = auto()
    """VP, of which only the gaps between the moves mean anything."""
    PROBABILITY = auto()
    RATING = auto()
    """Higher is better, on a scale of the agent's own. A logit is one."""


def regrets(action_values: Floats, kind: ValueKind) -> Floats:
    """About how many VP each action is worse than the best one of its row. NaN stays NaN."""
    values = action_values
    if kind is ValueKind.PROBABILITY:
        values = np.log(np.maximum(values, np.finfo(np.float32).tiny))
    if kind in (ValueKind.PROBABILITY, ValueKind.RATING):
        values = values * np.float32(VP_PER_LOGIT)
    return np.asarray(np.fmax.reduce(values, axis=1, keepdims=True) - values, np.float32)
