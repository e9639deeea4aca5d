"""The agents that may sit at the table. No request and no save can add to them."""

from collections.abc import Iterable
from contextlib import suppress

import agents
from agents import Agent
from anachrony_env import AnachronyError, GameConfig
from anachrony_env.errors import unknown

HUMAN = "human"
"""A person's seat. A record calls it `human`, or `human: NAME`."""
MAX_NAME = 40


def human(name: str = "") -> str:
    if len(name := name.strip()) > MAX_NAME:
        raise AnachronyError(f"name: at most {MAX_NAME} characters, not {len(name)}")
    return f"{HUMAN}: {name}" if name else HUMAN


def is_human(player: str) -> bool:
    return player.partition(": ")[0] == HUMAN


class AvailableAgents:
    """The named agents that load, and those given on the command line."""

    def __init__(self, given: Iterable[str] = (), adviser: str | None = None) -> None:
        specs = dict.fromkeys([*given, *filter(None, [adviser])])
        self._agents = {spec: agents.load(spec) for spec in specs}
        self._adviser = adviser
        for name in agents.NAMES:
            with suppress(AnachronyError):
                self._agents.setdefault(name, agents.load(name))

    @property
    def names(self) -> list[str]:
        return list(self._agents)

    def agent(self, name: str, config: GameConfig) -> Agent:
        if name not in self._agents:
            raise AnachronyError(
                f"{unknown('agent', name[:200], self._agents)} "
                "To use any other, name it on the command line: anachrony play AGENT"
            )
        self._agents[name].check(config)
        return self._agents[name]

    def strongest(self, config: GameConfig) -> str:
        try:
            self.agent("champion", config)
        except AnachronyError:
            return "heuristic"
        return "champion"

    def adviser(self, config: GameConfig) -> str:
        return self._adviser or self.strongest(config)
