"""Which games are played side by side. That follows from the schedule, and never from threads."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from math import ceil
from typing import TypeAlias

from agents.matches.schedules import ScheduledGame, private_seed

Group: TypeAlias = Sequence[tuple[int, ScheduledGame]]
"""Numbered games of the same agents, whose configurations differ only in who plays what Path."""


def grouped(
    schedule: Iterable[tuple[int, ScheduledGame]],
    size_for: Callable[[frozenset[str]], int],
    copies: int = 1,
) -> list[Group]:
    """No group has two games of one seed, since one would show the other's cards and dice.

    If so many `copies` of the agents take the seeds in turn, a group has the seeds of one.
    """
    groups: list[Group] = []
    size_for = cache(size_for)
    alike: dict[tuple[frozenset[str], int, str, int], dict[int, list[tuple[int, ScheduledGame]]]]
    alike = defaultdict(lambda: defaultdict(list))
    for number, game in schedule:
        if size_for(names := frozenset(game.lineup)) == 1:
            groups.append([(number, game)])
        else:
            kind = names, game.setup, game.config.difficulty, game.seed % copies
            alike[kind][game.seed].append((number, game))
    for (names, *_), by_seed in alike.items():
        deals = list(by_seed.values())
        size = ceil(len(deals) / ceil(len(deals) / size_for(names)))
        for first in range(0, len(deals), size):
            groups += _one_of_each(deals[first : first + size])
    return sorted(groups, key=lambda group: min(number for number, _ in group))


def _one_of_each(deals: Sequence[Group]) -> Iterator[Group]:
    """Shuffled, so that no row tells its seed, and a run that stops early favours no seat."""
    drawn = sorted((private_seed(games[0][1].seed, -2), n) for n, games in enumerate(deals))
    for turn in range(max(map(len, deals))):
        yield [
            deals[n][(turn + shift) % len(deals[n])] for shift, n in drawn if turn < len(deals[n])
        ]
