"""What the text, the picture and the log can ask about a solo opponent."""

from collections.abc import Iterator
from dataclasses import dataclass

from anachrony_env.config import GameConfig
from anachrony_env.game import Game
from anachrony_env.render.steps import TaskStep

Rows = Iterator[tuple[str, str]]
"""Lines of the table's text, each with its label. An empty label continues the one above."""


@dataclass(frozen=True)
class Objective:
    """A Solo Objective, and how far the player has come."""

    name: str
    progress: int
    vp: int
    levels: dict[int, int]
    """The VP for each amount that the card asks for."""

    def __str__(self) -> str:
        levels = ", ".join(f"{vp} VP at {needed}" for needed, vp in self.levels.items())
        return f"{self.name}: {self.progress}, for {self.vp} VP ({levels})"


class OpponentWords:
    """The answers of this class itself are those for a game without a solo opponent."""

    title = ""
    description = ""
    goals = "Endgame Conditions"
    """What the last line of the score sheet is called."""

    def level(self, config: GameConfig) -> str:
        """How hard it is set to be, in a few words."""
        return ""

    def challenges(self) -> dict[str, tuple[str, str]]:
        """The title and the description of each of its harder options."""
        return {}

    def rows(self, game: Game) -> Rows:
        """Its own tracks, tokens and boards."""
        yield from ()

    def objectives(self, game: Game) -> list[Objective]:
        return []

    def marked_eras(self, game: Game) -> list[int]:
        """The Eras whose Experiment carries its marker."""
        return []

    def tell(self, step: TaskStep) -> str:
        """What it does in a step, if that deserves a line of the log."""
        return ""

    def cause(self, step: TaskStep) -> str:
        """What to call a lesser step that a roll has parted from its Action."""
        return ""

    def deeds(self, step: TaskStep) -> Iterator[str]:
        """What a step changes among the pieces that only this opponent has."""
        yield from ()
