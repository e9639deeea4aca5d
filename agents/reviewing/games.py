"""What a review finds in one game."""

from collections.abc import Iterable
from dataclasses import dataclass

from agents.matches.outcomes import Seat, Text

NOTABLE_LUCK = 0.5
"""In VP."""


@dataclass(frozen=True, slots=True)
class ReviewedMove:
    """One decision. Its loss is in VP of the final margin, the lead over the mean of the others."""

    game: Text
    """The `name` of its game."""
    number: int
    """As in the log."""
    seat: Seat
    player: Text
    era: int
    kind: Text
    """Of the decision, such as `"Warp"`."""
    played: Text
    """The action's name."""
    best: Text
    """The name of the judge's own move."""
    rest_of_turn: tuple[Text, ...]
    """The judge's choices after `best`, up to the turn's end or to a roll or a draw."""
    loss: float
    """How much better `best` did. It is negative if the move played did better."""
    low: float
    """With `high`, the loss's 95% interval."""
    high: float
    standard_error: float
    rollouts: int
    """Of each of the two moves. It is 0 if they are the same, or lead to the same position."""
    is_mistake: bool
    """Whether it lost at least 1 VP, and the rollouts leave no doubt that it is a loss."""
    habit: Text | None
    """How the move differs from `best`, such as `"Evacuating too early"`."""
    played_text: Text
    """The move in the game's words."""
    best_text: Text
    """Likewise `best` and the rest of its turn."""


@dataclass(frozen=True, slots=True)
class LuckyEvent:
    """A roll or a draw."""

    number: int
    """As in the log."""
    outcome: Text
    """Its name in the record."""
    text: Text
    luck: tuple[float, ...]
    """By seat, the VP of margin that it gave beyond the mean of all its outcomes."""

    @property
    def seat(self) -> int:
        """The player to whom it mattered most."""
        return max(range(len(self.luck)), key=lambda seat: (abs(self.luck[seat]), self.luck[seat]))


@dataclass(frozen=True, slots=True)
class ReviewedGame:
    """One record. A solo opponent makes no choices, so it has no place in these lists."""

    name: Text
    """Its file, or its place in the list of records."""
    players: tuple[Text, ...]
    seats: tuple[Seat, ...]
    """Those that were reviewed."""
    margins: tuple[float, ...] | None
    """By seat. An unfinished game has none."""
    moves: tuple[ReviewedMove, ...]
    events: tuple[LuckyEvent, ...]


def luck_of(events: Iterable[LuckyEvent], seat: int) -> float:
    return sum(event.luck[seat] for event in events)


def luckiest(events: Iterable[LuckyEvent], most: int) -> list[LuckyEvent]:
    """For better or for worse."""
    notable = [event for event in events if abs(event.luck[event.seat]) >= NOTABLE_LUCK]
    return sorted(notable, key=lambda event: -abs(event.luck[event.seat]))[:most]
