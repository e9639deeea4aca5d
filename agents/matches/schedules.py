"""Which games are played: the solo suites, and duplicate matches."""

import hashlib
import warnings
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import lru_cache
from itertools import combinations, count, permutations, product
from random import Random
from typing import NamedTuple

from agents.matches.outcomes import DIFFICULTIES
from anachrony_env import GameConfig
from anachrony_env.config import PATHS, ConfigLike, StandInWarning, checked_config
from anachrony_env.rules.names import EVACUATIONS, LEADERS, MAX_SEATS

SUITE_VERSIONS = {"chronobot": 1, "revised_chronobot": 1, "chronossus": 1}
"""Each opponent's changes whenever a game of its suite does."""
EVALUATION_SEEDS = 2**40
"""Measurements use the seeds below this. Tuning and training use none of them."""
TRAINING_SEEDS = 2**62
GAMES = 960
"""The default. It lets any number of players take every seat and Path equally often."""
MAX_GAMES = 10_000_000
CELLS_PER_PATH = 4
"""Two Leaders, each with two Evacuation conditions."""
MAX_CELLS = CELLS_PER_PATH * len(PATHS) * len(DIFFICULTIES)


class GameKey(NamedTuple):
    """What tells a game from the others, in any run with the same setups."""

    setup: int
    seed: int
    lineup: tuple[str, ...]


class ScheduledGame(NamedTuple):
    """One game to play."""

    config: GameConfig
    seed: int
    lineup: tuple[str, ...]
    """The name of each seat's agent."""
    setup: int = 0

    @property
    def key(self) -> GameKey:
        return GameKey(self.setup, self.seed, self.lineup)


def private_seed(seed: int, purpose: int) -> int:
    """A seed that is derived from the game's, and from which its dice cannot be worked out."""
    digest = hashlib.blake2b(f"{seed} {purpose}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 2


def seats_for(agents: int) -> int:
    """The usual number of players for this many agents. One alone plays three copies of itself."""
    return agents if 2 <= agents <= MAX_SEATS else MAX_SEATS


def config_for(agents: Sized, config: ConfigLike) -> GameConfig:
    return GameConfig(players=seats_for(len(agents))) if config is None else checked_config(config)


def difficulties_of(config: GameConfig) -> Sequence[str]:
    """Only the original Chronobot has more than one."""
    return DIFFICULTIES if config.opponent == "chronobot" else (config.difficulty,)


def solo_suite(
    config: GameConfig, paths: Sequence[str], difficulties: Sequence[str], first_seed: int = 0
) -> Iterator[tuple[GameConfig, int]]:
    """An opponent's games, without end. A seed has the same cell whichever cells are chosen."""
    cells = list(product(range(2), range(2), difficulties_of(config), PATHS))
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
    for seed in count(first_seed):
        if cell := chosen.get(seed % len(cells)):
            yield cell, seed


class DuplicateSchedule:
    """The games of each seed: one deal, in which every agent takes every seat in turn."""

    def __init__(
        self, config: GameConfig, lineup: Sequence[str], setup: int = 0, deal_leaders: bool = False
    ) -> None:
        self._setup = setup
        self._deal_leaders = deal_leaders
        self.configs = _path_configs(config)
        filled = [*lineup, *[lineup[-1]] * (config.players - len(lineup))]
        groups = dict.fromkeys(combinations(sorted(filled, key=filled.index), config.players))
        self._orders = [_orders(group) for group in groups]

    def matches(self, seed: int) -> list[ScheduledGame]:
        cycle, place = divmod(seed, len(self.configs))
        config = self.configs[place]
        if self._deal_leaders:
            # Every second cycle deals the other Leaders, so that all are played equally often.
            bits = Random(seed - cycle % 2 * len(self.configs)).getrandbits(len(PATHS))
            config = _with_leaders(config, ~bits if cycle % 2 else bits)
        # Adding the cycle pairs each order of the agents with each seating of the Paths in time.
        turn = seed + cycle
        return [
            ScheduledGame(config, seed, lineup, self._setup)
            for orders in self._orders
            for lineup in dict.fromkeys(_rotations(orders[turn % len(orders)]))
        ]

    def starting_at(self, seed: int) -> Iterator[ScheduledGame]:
        for later in count(seed):
            yield from self.matches(later)


def _path_configs(config: GameConfig) -> list[GameConfig]:
    """Every way to seat the Paths that are not fixed. Each Path meets each seat in turn."""
    if all(config.seat_paths):
        return [config]
    configs: list[GameConfig] = []
    with warnings.catch_warnings():
        # `config` warned of its stand-in values when it was made.
        warnings.simplefilter("ignore", StandInWarning)
        for orders in zip(*map(_completed, config.path_choices), strict=True):
            configs += (config.replace(paths=paths) for paths in orders)
    return configs


def _completed(seating: Sequence[str | None]) -> Iterator[list[str | None]]:
    if all(seating):
        yield list(seating)
        return
    for order in _orders(tuple(path for path in PATHS if path not in seating)):
        for dealt in map(iter, _rotations(order)):
            yield [path or next(dealt) for path in seating]


@lru_cache(maxsize=1024)
def _with_leaders(config: GameConfig, bits: int) -> GameConfig:
    """One bit of `bits` for each Path picks its Leader, unless that is fixed."""
    places = [PATHS.index(path) for path in config.seat_paths]
    dealt = [LEADERS[2 * place + (bits >> place & 1)] for place in places]
    fixed = config.leaders or dealt
    return config.replace(leaders=[one or other for one, other in zip(fixed, dealt, strict=True)])


def _orders(names: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The ways to sit round a table, counting those that differ by a rotation once."""
    return [(names[0], *rest) for rest in permutations(names[1:])]


def _rotations(names: tuple[str, ...]) -> Iterable[tuple[str, ...]]:
    return (names[place:] + names[:place] for place in range(len(names)))
