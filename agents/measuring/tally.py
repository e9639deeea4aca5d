"""Which games count, wherever a run stops.

Short games end first, and they are won less or more often than the others. So the games that count
are always the first rounds of the schedule, from groups that were played to their end.
"""

from collections import deque
from collections.abc import Iterable, Sequence

from agents.matches.groups import Group
from agents.matches.referee import PlayedGame
from agents.measuring.merging import KeptGame


class GroupEnds:
    """Holds games back until their whole group has ended."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self._places: dict[int, tuple[int, list[PlayedGame]]] = {}
        for group in groups:
            self._places |= dict.fromkeys((number for number, _ in group), (len(group), []))

    def add(self, played: PlayedGame) -> list[PlayedGame]:
        """The games of its group, if this was the last of them."""
        size, ended = self._places.pop(played.result.number)
        ended.append(played)
        return ended if len(ended) == size else []


class Tally:
    def __init__(self, rounds: Iterable[Group]) -> None:
        self.counted: list[KeptGame] = []
        self.waiting: dict[int, KeptGame] = {}
        """By number, the games that have ended and do not count yet."""
        self._rounds = deque([number for number, _ in games] for games in rounds)

    def add(self, games: Iterable[KeptGame]) -> None:
        self.waiting |= {game.result.number: game for game in games}

    def count_round(self) -> Sequence[KeptGame]:
        """Count the next round if all its games have ended, and return them."""
        if not self._rounds or not all(number in self.waiting for number in self._rounds[0]):
            return ()
        games = [self.waiting[number] for number in self._rounds.popleft()]
        self.counted += games  # in one step, so that Ctrl-C cannot split a round
        for game in games:
            del self.waiting[game.result.number]
        return games
