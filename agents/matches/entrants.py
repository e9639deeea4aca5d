"""The agents of a measurement, each under a name of its own."""

import copy
import os
from collections.abc import Sequence
from itertools import count
from typing import Self, TypeAlias

from agents.base import Agent, Bot
from agents.loading import load
from agents.matches.outcomes import MAX_AGENTS, printable
from anachrony_env import AnachronyError, Game
from anachrony_env.io.paths import FilePath
from anachrony_env.runtime.game_log import log_receiver

Entrant: TypeAlias = FilePath | Agent | Bot
"""Whatever `agents.load` takes, or an object with a method `act(game)`."""


class _BotAgent(Agent):
    """Each game gets a copy of the user's object, so that no game affects another."""

    def __init__(self, bot: Bot) -> None:
        super().__init__()
        self.name = type(bot).__name__
        self._bot = bot
        self.receive_log = log_receiver(bot)

    def with_seed(self, seed: int) -> Self:
        return type(self)(copy.deepcopy(self._bot))

    def choose(self, game: Game) -> int:
        return self._bot.act(game)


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
    if isinstance(entrant, type) or not callable(getattr(entrant, "act", None)):
        raise AnachronyError(
            f"an agent is a name, a path or an object with a method act(game), not {entrant!r:.60}"
        )
    return _BotAgent(entrant)
