"""Which agents gain from being asked for many games' moves at once, and how they are asked."""

from enum import Enum, auto

from agents.base import Agent
from agents.baselines import RandomAgent
from agents.policy import PolicyAgent
from agents.search.evaluator_agents import EvaluatorAgent
from agents.search.planner import Planner
from anachrony_env.runtime.game_log import log_receiver


class Batching(Enum):
    NONE = auto()
    """One move at a time."""
    ACT_EACH = auto()
    """A policy or an evaluator. Each game has its own generator, so the moves are `act`'s."""
    ACT_BATCH = auto()
    """A user's own `act_batch`."""


def batching_of(bot: object) -> Batching:
    """The last class to say how a bot plays decides, so that no override of `act` is bypassed."""
    if log_receiver(bot):
        return Batching.NONE
    single = {"act", "choose"} if isinstance(bot, Agent) else {"act"}
    for owner in (bot, *type(bot).__mro__):
        if owner is PolicyAgent or owner is EvaluatorAgent:
            return Batching.ACT_EACH
        # Their moves cost no more one at a time, and `act_batch` would draw other numbers.
        if owner is Agent or owner is RandomAgent or owner is Planner:
            break
        names = getattr(owner, "__dict__", {})
        if "act_batch" in names and callable(getattr(bot, "act_batch", None)):
            return Batching.ACT_BATCH
        if not single.isdisjoint(names):
            break
    return Batching.NONE
