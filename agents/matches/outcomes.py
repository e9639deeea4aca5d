"""What is kept of a game once it has been played."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple, TypeAlias

from pydantic import AfterValidator, Field

from anachrony_env.arguments import MAX_SEED
from anachrony_env.config import PATHS
from anachrony_env.io.spelling import lookup, printable
from anachrony_env.native.record import Names, labels
from anachrony_env.records import MAX_NAME
from anachrony_env.rules import names

MAX_AGENTS = 32
MAX_SETUPS = 64
CATEGORIES = labels(names.Score)
DIFFICULTIES = labels(names.Difficulty)
ON_A_BATCH = "failed on a batch of games, and was asked for each alone"


def _one_of(kind: str, choices: Names) -> AfterValidator:
    return AfterValidator(lambda name: lookup(kind, name, choices))


# These limits apply when a result file is read.
Text: TypeAlias = Annotated[str, AfterValidator(lambda text: printable(text[:MAX_NAME]))]
Seed: TypeAlias = Annotated[int, Field(ge=0, le=MAX_SEED)]
Count: TypeAlias = Annotated[int, Field(ge=0, le=2**40)]
Points: TypeAlias = Annotated[int, Field(ge=-(2**20), le=2**20)]
Seat: TypeAlias = Annotated[int, Field(ge=0, lt=names.MAX_SEATS)]
Tiles: TypeAlias = tuple[Annotated[str, _one_of("tile", names.TILES)], ...]


@dataclass(frozen=True, slots=True)
class SeatResult:
    """How one seat did. A solo opponent has no Path, Leader or Evacuation condition."""

    seat: Seat
    agent: Text
    """The name of its agent, or of the solo opponent."""
    win: Annotated[float, Field(ge=0, le=1)]
    """A shared win counts as its share."""
    score: Points
    """Its final VP."""
    categories: dict[Annotated[str, _one_of("category", CATEGORIES)], Points]
    """Those VP by the lines of its score sheet."""
    path: Annotated[str, _one_of("Path", PATHS)] | None = None
    leader: Annotated[str, _one_of("Leader", names.LEADERS)] | None = None
    evacuation: Annotated[str, _one_of("Evacuation", names.EVACUATIONS)] | None = None
    built: Tiles = ()
    """The buildings and Superprojects on its board at the end."""
    counts: dict[Text, Count] = field(default_factory=dict)
    """How often it did each thing that a study counts, and its agent's `fallbacks`."""

    @property
    def own_moves(self) -> float | None:
        """The share of its moves that were its agent's choice. None if all must be."""
        if "fallbacks" not in self.counts or not (moves := self.counts.get("moves")):
            return None
        return max(moves - self.counts["fallbacks"], 0) / moves


class SeatLuck(NamedTuple):
    """What the rolls and draws of one game gave a seat, beyond what they were expected to."""

    margin: Annotated[float, Field(ge=-(2**20), le=2**20)]
    """In VP."""
    win: Annotated[float, Field(ge=-(2**20), le=2**20)]
    """In wins."""


@dataclass(frozen=True, slots=True)
class GameResult:
    """One finished game."""

    number: Count
    """Its place in the schedule."""
    seed: Seed
    """The seed that dealt it."""
    setup: Annotated[int, Field(ge=0, lt=MAX_SETUPS)]
    """Which of the results' `setups` it used. A comparison has two, and a ladder one a rung."""
    difficulty: Annotated[str, _one_of("difficulty", DIFFICULTIES)] | None
    """The configuration's `difficulty`. None unless it is a solo game."""
    eras: Annotated[int, Field(ge=1, le=names.ERAS)]
    """The Era in which it ended."""
    moves: Count
    """How many moves the agents made in all."""
    revealed: Tiles
    """The buildings and Superprojects that came into view."""
    seats: Annotated[tuple[SeatResult, ...], Field(min_length=2, max_length=names.MAX_SEATS)]
    """In seat order. A solo opponent has the second."""
    opponent_actions: Count | None = None
    """How many Actions the solo opponent of a finished game took."""
    forfeited: bool = False
    """Whether this stands for a failed game."""


@dataclass(frozen=True, slots=True)
class Failure:
    """A game that stopped because an agent raised an error, chose an illegal action or hung.

    A game also fails, at its end, if too many of a seat's moves were fallbacks.
    """

    number: Count
    """The game's place in the schedule."""
    seed: Seed
    """The seed that dealt the game."""
    agent: Text
    """The name of the agent that failed."""
    seat: Seat
    """That agent's seat."""
    error: Text
    """What went wrong, in words."""
    config: dict[str, Any]
    """The game's configuration, as `GameConfig.to_dict` writes it."""
    actions: tuple[Text, ...]
    """Played in `Game(GameConfig.from_dict(config), seed)`, these lead to the position."""
    forfeit: GameResult | None = None
    """The loss that it counts as. Files of version 1 left failed games out, and have none."""

    @property
    def move(self) -> int:
        """The number of the move that failed, counting from 1."""
        return len(self.actions) + 1

    def __str__(self) -> str:
        place = f"game {self.number}, seed {self.seed}, move {self.move}"
        return f"{self.agent} in seat {self.seat} failed in {place}: {self.error}"


class FailureWarning(UserWarning):
    """Some games failed. A measurement counts them as losses, and an export leaves them out."""


class BatchWarning(UserWarning):
    """An agent raised an error on a batch of games, though on none of them alone."""


def batch_remarks(errors: Mapping[str, str]) -> list[str]:
    return [f"{name} {ON_A_BATCH}: {cause}" for name, cause in errors.items()]


def warn_of(
    failures: Sequence[Failure], games: int, batch_errors: Mapping[str, str], stacklevel: int
) -> None:
    if failures:
        played = f"{games:,} game{'s' * (games != 1)}"
        message = f"{len(failures):,} of {played} failed. The first: {failures[0]}"
        warnings.warn(message, FailureWarning, stacklevel=stacklevel + 1)
    for remark in batch_remarks(batch_errors):
        warnings.warn(remark, BatchWarning, stacklevel=stacklevel + 1)
