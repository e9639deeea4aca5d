"""The agents that may sit at the table. No request and no save can add to them."""

from collections.abc import Iterable

from wcwidth import iter_graphemes

import agents
from agents import Agent
from anachrony_env import AnachronyError, GameConfig
from anachrony_env.errors import unknown
from anachrony_env.io.spelling import printable

HUMAN = "human"
"""A person's seat. A record calls it `human`, or `human: NAME`."""
MAX_NAME = 40
DEFAULT_AGENT = "champion"


def human(name: str = "") -> str:
    name = printable(name).strip()
    if (length := len(list(iter_graphemes(name)))) > MAX_NAME:
        raise AnachronyError(f"name: at most {MAX_NAME} characters, not {length}")
    return f"{HUMAN}: {name}" if name else HUMAN


def is_human(player: str) -> bool:
    return player.partition(": ")[0] == HUMAN


def name_of(player: str) -> str:
    """A person's own name. It is empty for an agent, and for a person who gave none."""
    return player.partition(": ")[2] if is_human(player) else ""


class AvailableAgents:
    """Those given on the command line, and the built-in agents, each loaded when first used."""

    def __init__(self, given: Iterable[str] = (), adviser: str | None = None) -> None:
        specs = dict.fromkeys([*given, *filter(None, [adviser])])
        self._agents = {spec: agents.load(spec) for spec in specs}
        self.names = list(dict.fromkeys([*specs, *agents.NAMES]))
        self.adviser = adviser or DEFAULT_AGENT

    def agent(self, name: str, config: GameConfig) -> Agent:
        if name not in self.names:
            raise AnachronyError(
                f"{unknown('agent', name[:200], self.names)} "
                "To use any other, name it on the command line: anachrony play AGENT"
            )
        if name not in self._agents:
            self._agents[name] = agents.load(name)
        self._agents[name].check(config)
        return self._agents[name]
