"""The agents of a measurement, each under a name of its own."""

import os
from collections.abc import Sequence
from itertools import count
from typing import Any, Protocol, TypeAlias

from agents.base import Agent, Bot
from agents.custom import BotAgent, has_method
from agents.evaluator import Evaluator
from agents.loading import load
from agents.matches.outcomes import MAX_AGENTS
from agents.search.evaluator_agents import EvaluatorAgent
from anachrony_env import AnachronyError, BatchEnv
from anachrony_env.io.paths import FilePath
from anachrony_env.io.spelling import printable


class BatchBot(Protocol):
    def act_batch(self, batch: BatchEnv) -> Any: ...


Entrant: TypeAlias = FilePath | Agent | Bot | BatchBot | Evaluator | type[Evaluator]
"""Whatever `agents.load` takes, an evaluator, or an object with `act` or `act_batch`."""


def enter(entrants: Sequence[Entrant]) -> tuple[dict[str, Agent], list[str]]:
    """The agents by name, and each entrant's name. One that is given twice is the same agent."""
    if not 1 <= len(entrants) <= MAX_AGENTS:
        raise AnachronyError(f"name from 1 to {MAX_AGENTS} agents, not {len(entrants)}")
    agents: dict[str, Agent] = {}
    known: dict[str | int, str] = {}
    lineup = []
    for entrant in entrants:
        key = os.fspath(entrant) if isinstance(entrant, str | os.PathLike) else id(entrant)
        if key not in known:
            agent = _agent(entrant)
            stem = printable(agent.name[-200:])
            choices = (stem if number == 1 else f"{stem} #{number}" for number in count(1))
            known[key] = next(name for name in choices if name not in agents)
            agents[known[key]] = agent
        lineup.append(known[key])
    return agents, lineup


def _agent(entrant: Entrant) -> Agent:
    if isinstance(entrant, Agent):
        return entrant
    if isinstance(entrant, str | os.PathLike):
        return load(entrant)
    # A network often keeps its activation function as the attribute `act`.
    is_network = isinstance(entrant, Evaluator) and not isinstance(entrant, type)
    plays = has_method(type(entrant) if is_network else entrant, "act", "act_batch")
    if plays and not isinstance(entrant, type):
        return BotAgent(entrant)
    if plays or not has_method(entrant, "evaluate"):
        raise AnachronyError(
            "an agent is a name, a path, an Evaluator, or an object with a method act(game) or "
            f"act_batch(batch), not {entrant!r:.60}"
        )
    evaluator: Any = entrant
    return EvaluatorAgent(evaluator() if isinstance(evaluator, type) else evaluator)
