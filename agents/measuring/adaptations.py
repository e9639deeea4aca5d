"""Agents that are fine-tuned for each setup of a study. `training.Adapter` does the training."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, TypeAlias

from pydantic import Field

from agents.base import Agent
from agents.matches.outcomes import Count, Text
from anachrony_env import GameConfig

_Checksums: TypeAlias = Annotated[tuple[Text, ...], Field(min_length=1)]


@dataclass(frozen=True)
class Adaptation:
    """How one agent was fine-tuned for the setups of a study."""

    method: Text
    """The learners, in words."""
    games: Count
    """The budget of each copy."""
    checksums: Annotated[tuple[_Checksums, ...], Field(min_length=1)]
    """For each setup, those of its copies' weights. The copies take the seeds in turn."""


class AdaptedAgent(NamedTuple):
    adaptation: Adaptation
    copies: Sequence[Sequence[Agent]]
    """A game is played by `copies[setup][seed % len(copies[setup])]`."""


Adapt: TypeAlias = Callable[
    [Mapping[str, Agent], Sequence[GameConfig]], Mapping[str, AdaptedAgent | None]
]
"""From the agents and the setups, each agent's copies, or None for one that cannot learn.

It is empty if no adapting is called for.
"""
