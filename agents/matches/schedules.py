"""Which games are played: the solo suite, and duplicate matches."""

import warnings
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import lru_cache
from itertools import combinations, count, permutations, product
from random import Random
from typing import NamedTuple

from agents.matches.outcomes import DIFFICULTIES
from anachrony_env import GameConfig
from anachrony_env.config import PATHS, StandInWarning
from anachrony_env.rules.names import EVACUATIONS, LEADERS, MAX_SEATS
from anachrony_env.runtime.opening import checked_config

SUITE_VERSION = 1
"""Changes whenever a game of the solo suite does."""
EVALUATION_SEEDS = 2**40
"""Measurements use the seeds below this. Tuning and training use none of them."""
TRAINING_SEEDS = 2**62
GAMES = 960
"""A multiple of every cycle of seats and Paths."""
MAX_GAMES = 10_000_000
CELLS_PER_PATH = 4
"""Two Leaders, each with two Evacuation conditions."""


class Match(NamedTuple):
    """One game to play."""

    config: GameConfig
    seed: int
    lineup: tuple[str, ...]
    """The name of each seat's agent."""
    setup: int = 0


def seats_for(agents: int) -> int:
    """The usual number of players for this many agents. One alone plays three copies of itself."""
    return agents if 2 <= agents <= MAX_SEATS else MAX_SEATS


def config_for(agents: Sized, config: GameConfig | None) -> GameConfig:
    return GameConfig(players=seats_for(len(agents))) if config is None else checked_config(config)


def solo_suite(
    config: GameConfig, paths: Sequence[str], difficulties: Sequence[str]
) -> Iterator[tuple[GameConfig, int]]:
    """The suite's games, without end. A seed fixes its cell, whichever others are left out."""
    cells = list(product(range(2), range(2), DIFFICULTIES, PATHS))
    chosen = {
        place: config.replace(
            leaders=[LEADERS[2 * PATHS.index(path) + leader]],
            evacuations=[EVACUATIONS[2 * PATHS.index(path) + evacuation]],
            paths=[path],
            difficulty=difficulty,
        )
        for place, (leader, evacuation, difficulty, path) in enumerate(cells)
        if path in paths and difficulty in difficulties
    }
    for first in count(0, len(cells)):
        for place, cell in chosen.items():
            yield cell, first + place


class Duplicates:
    """The games of each seed: one deal, in which every agent takes every seat in turn."""

    def __init__(
        self, config: GameConfig, lineup: Sequence[str], setup: int = 0, deal_leaders: bool = False
    ) -> None:
        self._setup, self._deal_leaders = setup, deal_leaders
        self.tables = _path_tables(config)
        filled = [*lineup, *[lineup[-1]] * (config.players - len(lineup))]
        groups = dict.fromkeys(combinations(sorted(filled, key=filled.index), config.players))
        self._orders = [_orders(group) for group in groups]

    def matches(self, seed: int) -> list[Match]:
        cycle, place = divmod(seed, len(self.tables))
        table = self.tables[place]
        if self._deal_leaders:
            # Every second cycle deals the other Leaders, so that all are played equally often.
            coins = Random(seed - cycle % 2 * len(self.tables)).getrandbits(len(PATHS))
            table = _with_leaders(table, ~coins if cycle % 2 else coins)
        # Who sits next to whom changes too, out of step with the Paths.
        turn = seed + cycle
        return [
            Match(table, seed, lineup, self._setup)
            for orders in self._orders
            for lineup in dict.fromkeys(_rotations(orders[turn % len(orders)]))
        ]

    def starting_at(self, seed: int) -> Iterator[Match]:
        for later in count(seed):
            yield from self.matches(later)


def _path_tables(config: GameConfig) -> list[GameConfig]:
    """Every way to seat the Paths that are not fixed. Each Path meets each seat in turn."""
    free = tuple(path for path in PATHS if path not in config.seat_paths)
    if all(config.seat_paths):
        return [config]
    tables = []
    with warnings.catch_warnings():
        # The configuration that these narrow down has already given its warning.
        warnings.simplefilter("ignore", StandInWarning)
        for order in _orders(free):
            for dealt in map(iter, _rotations(order)):
                paths = [path or next(dealt) for path in config.seat_paths]
                tables.append(config.replace(paths=paths))
    return tables


@lru_cache(maxsize=1024)
def _with_leaders(table: GameConfig, coins: int) -> GameConfig:
    """One bit of `coins` for each Path picks its Leader, unless that is fixed."""
    places = [PATHS.index(path) for path in table.seat_paths]
    dealt = [LEADERS[2 * place + (coins >> place & 1)] for place in places]
    fixed = table.leaders or dealt
    return table.replace(leaders=[one or other for one, other in zip(fixed, dealt, strict=True)])


def _orders(names: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The ways to sit round a table, apart from turning it."""
    return [(names[0], *rest) for rest in permutations(names[1:])]


def _rotations(names: tuple[str, ...]) -> Iterable[tuple[str, ...]]:
    return (names[place:] + names[:place] for place in range(len(names)))
