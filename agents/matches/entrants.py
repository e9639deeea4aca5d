"""The agents of a measurement, each under a name of its own."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count

from agents.base import Agent
from agents.loading import AgentLike, load
from agents.matches.outcomes import MAX_AGENTS
from anachrony_env import AnachronyError, GameConfig
from anachrony_env.io.spelling import printable


def enter(entrants: Sequence[AgentLike]) -> tuple[dict[str, Agent], list[str]]:
    """The agents by name, and each entrant's name. One that is given twice is the same agent."""
    if not 1 <= len(entrants) <= MAX_AGENTS:
        raise AnachronyError(f"name from 1 to {MAX_AGENTS} agents, not {len(entrants)}")
    agents: dict[str, Agent] = {}
    known: dict[str | int, str] = {}
    lineup = []
    for entrant in entrants:
        key = os.fspath(entrant) if isinstance(entrant, str | os.PathLike) else id(entrant)
        if key not in known:
            agent = load(entrant)
            stem = printable(agent.name[-200:])
            choices = (stem if number == 1 else f"{stem} #{number}" for number in count(1))
            known[key] = next(name for name in choices if name not in agents)
            agents[known[key]] = agent
        lineup.append(known[key])
    return agents, lineup


def caveats_of(agents: Mapping[str, Agent], config: GameConfig) -> Iterator[tuple[str, str]]:
    """Each caveat with its agent's name. Raises an error if one of them cannot play the game."""
    for name, agent in agents.items():
        agent.check(config)
        yield from ((name, caveat) for caveat in agent.caveats(config))


def built_in_names(agents: Mapping[str, Agent]) -> dict[str, str]:
    return {name: agent.built_in for name, agent in agents.items() if agent.built_in}


def checksums_of(agents: Mapping[str, Agent]) -> dict[str, str | None]:
    """Each is followed by the agent's `move_options`, since a label would hide them."""
    checksums: dict[str, str | None] = dict.fromkeys(agents)
    for name, agent in agents.items():
        options = [f"{key}={value}" for key in agent.move_options if (value := getattr(agent, key))]
        # A user's bot may hold anything, such as a torch layer that has no weights yet.
        with suppress(Exception):
            checksum = agent.checksum
            checksums[name] = checksum and " ".join([checksum, *options])
    return checksums
