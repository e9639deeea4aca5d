"""Which games of a run count, wherever it stops.

Short games end first, and they are won less or more often than the others. So the games that count
are always the first ones of the schedule, from groups that were played to their end.
"""

from collections import deque
from collections.abc import Iterable

from agents.matches.groups import Group
from agents.matches.referee import PlayedGame


class Tally:
    def __init__(self, rounds: Iterable[Group], groups: Iterable[Group]) -> None:
        """A round is the games that count only together, such as a seed in all its seatings.

        Both come in the order of their first games.
        """
        self._rounds = deque([number for number, _ in games] for games in rounds)
        self._groups = deque(sorted(number for number, _ in games) for games in groups)
        self._ended: dict[int, PlayedGame] = {}

    def add(self, played: PlayedGame) -> list[PlayedGame]:
        """The games that count from now on, in the order of the schedule."""
        self._ended[played.result.number] = played
        while self._groups and all(number in self._ended for number in self._groups[0]):
            self._groups.popleft()
        counted = []
        while self._rounds and not (self._groups and self._groups[0][0] <= self._rounds[0][-1]):
            counted += [self._ended.pop(number) for number in self._rounds.popleft()]
        return counted
