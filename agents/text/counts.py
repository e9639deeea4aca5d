"""How much a text agent asked, and how well its replies could be read."""

import threading
from dataclasses import dataclass
from typing import Any, Self

_COUNTING = threading.Lock()


class ReplyWarning(UserWarning):
    """Some replies of a text agent named no legal move, or several."""


@dataclass
class ReplyCounts:
    """All the copies of an agent add to the same counts, since each game is played by a copy."""

    moves: int = 0
    """The moves that it was asked for."""
    replies: int = 0
    failures: int = 0
    """The replies that did not name exactly one legal move."""
    unanswered: int = 0
    """The moves for which every try failed."""
    calls: int = 0
    """The calls of `ask`, with those that raised an error."""
    prompt_characters: int = 0
    reply_characters: int = 0

    def add(self, **amounts: int) -> None:
        with _COUNTING:
            for name, amount in amounts.items():
                setattr(self, name, getattr(self, name) + amount)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __str__(self) -> str:
        return (
            f"{self.failures:,} of {self.replies:,} replies could not be read, "
            f"and {self.unanswered:,} of {self.moves:,} moves went unanswered"
        )
