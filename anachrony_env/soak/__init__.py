"""The soak: many compiled games in every configuration, with the invariants checked."""

import random
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import combinations, groupby, product
from typing import Any

import numpy as np

from anachrony_env.arguments import MAX_SEED, MAX_THREADS, whole_number
from anachrony_env.backend.opening import opening_state
from anachrony_env.components import Components
from anachrony_env.components.sets import ComponentSet, stored
from anachrony_env.config import MODULES, OPPONENTS, VARIANTS, GameConfig, StandInWarning
from anachrony_env.encoding.observation import layout
from anachrony_env.errors import ConfigError
from anachrony_env.native.record import (
    Int8s,
    Int64s,
    Repeated,
    Scalar,
    Spec,
    copy,
    labels,
    offset_of,
    size_of,
)
from anachrony_env.rules.moves import MOVE_NAMES
from anachrony_env.rules.names import MAX_SEATS, Difficulty
from anachrony_env.rules.state import State
from anachrony_env.soak.loop import MAX_MOVES, SOAK, SPAN, SpanBounds, Trial, play_games, style_of
from anachrony_env.soak.players import Style

__all__ = ["SOAK", "Report", "SoakFailure", "SoakInterrupted", "all_configs", "soak"]

GAMES_PER_JOB = 200
"""Ctrl-C waits for the jobs that have begun."""


@dataclass(frozen=True)
class SoakFailure:
    config: GameConfig
    seed: int
    move: int
    problem: str

    def __str__(self) -> str:
        values = {"components": self.config.components and stored(self.config.components)}
        options = ", ".join(f"{k}={v}" for k, v in (self.config.to_dict() | values).items() if v)
        style = Style(style_of(self.seed)).name.lower()
        return f"seed {self.seed} ({style} play; {options}), move {self.move}: {self.problem}"


@dataclass(frozen=True)
class Report:
    games: int
    configurations: int
    played: Int64s
    """How often each action and chance outcome was chosen among others, by id."""
    failures: list[SoakFailure]


class SoakInterrupted(KeyboardInterrupt):
    """Ctrl-C. `report` covers the games that had finished."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report


def _subsets(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for size in range(len(names) + 1):
        yield from combinations(names, size)


def _allowed(**options: Any) -> Iterator[GameConfig]:
    """Each combination of side, modules and variants that goes with these options."""
    for side, modules, variants in product("AB", _subsets(MODULES), _subsets(VARIANTS)):
        with suppress(ConfigError):
            yield GameConfig(board_side=side, modules=modules, variants=variants, **options)


def _with_challenges(config: GameConfig, rng: random.Random) -> Iterator[GameConfig]:
    """There are too many mixes to play them all: none, the hardest, and two at random."""
    yield config
    yield config.replace(challenges="all")
    for tiles in (None, "random" if config.opponent == "chronossus" else None):
        mixed = config.replace(action_tiles=tiles, handicap=rng.choice((0, 7)))
        possible = list(mixed.possible_challenges)
        for challenge in rng.sample(possible, len(possible) // 2):
            with suppress(ConfigError):
                mixed = mixed.replace(challenges=(*mixed.challenges, challenge))
        yield mixed


@cache
def all_configs(components: Components | ComponentSet | None = None) -> tuple[GameConfig, ...]:
    """Every allowed combination of players, opponent, side, difficulty, modules and variants."""
    configs: list[GameConfig] = []
    rng = random.Random(0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", StandInWarning)
        for level in labels(Difficulty):
            configs += _allowed(players=1, difficulty=level)
        for opponent in OPPONENTS[1:]:
            for config in _allowed(players=1, opponent=opponent):
                configs += _with_challenges(config, rng)
        for players in range(2, MAX_SEATS + 1):
            configs += _allowed(players=players)
        return tuple(
            dict.fromkeys(c.replace(components=components) if components else c for c in configs)
        )


def soak(
    games: int,
    seed: int = 0,
    threads: int = 1,
    configs: Sequence[GameConfig] | None = None,
    check_every: int = 1,
    progress: Callable[[int], object] = lambda games: None,
) -> Report:
    """Play the games with seeds from `seed` on. A seed alone decides its configuration and play.

    The state is checked after every `check_every` moves, and at the end.
    """
    whole_number("games", games, 1, 10**9)
    whole_number("seed", seed, 0, MAX_SEED - games)
    whole_number("threads", threads, 1, MAX_THREADS)
    whole_number("check_every", check_every, 1, MAX_MOVES)
    jobs = list(_jobs(_weighted(configs or all_configs()), seed, games))
    SOAK.load()

    def run(job: tuple[GameConfig, Int64s]) -> Report:
        return _play(*job, check_every)

    played, finished = np.zeros(len(MOVE_NAMES), np.int64), 0
    failures: list[SoakFailure] = []
    seen: set[GameConfig] = set()

    def so_far() -> Report:
        return Report(finished, len(seen), played, sorted(failures, key=lambda each: each.seed))

    pool = ThreadPoolExecutor(threads, thread_name_prefix="anachrony")
    try:
        for (config, _), report in zip(jobs, pool.map(run, jobs), strict=True):
            played += report.played
            failures += report.failures
            finished += report.games
            seen.add(config)
            progress(report.games)
    except KeyboardInterrupt:
        raise SoakInterrupted(so_far()) from None
    finally:
        pool.shutdown(cancel_futures=True)
    return so_far()


def _weighted(configs: Sequence[GameConfig]) -> list[GameConfig]:
    """The Chronobots have few combinations, so each of theirs is played more often."""
    few = [config.players == 1 and config.opponent != "chronossus" for config in configs]
    return [c for c, is_rare in zip(configs, few, strict=True) for _ in range(8 if is_rare else 1)]


def _jobs(
    configs: Sequence[GameConfig], seed: int, games: int
) -> Iterator[tuple[GameConfig, Int64s]]:
    """Consecutive seeds play each Style in one configuration, and then move to the next."""
    period = len(configs) * len(Style)
    stride = period * GAMES_PER_JOB
    for first in range(seed, seed + min(games, period)):
        for start in range(first, seed + games, stride):
            seeds = range(start, min(start + stride, seed + games), period)
            config = configs[first // len(Style) % len(configs)]
            for drawn, own in groupby(seeds, config.drawn):
                yield drawn, np.fromiter(own, np.int64)


def _play(config: GameConfig, seeds: Int64s, check_every: int) -> Report:
    trial, failures = Trial.from_buffer_copy(_trial(config)), []
    trial.check_every = check_every
    space, played = np.zeros(3 * SPAN, np.int8), np.zeros(len(MOVE_NAMES), np.int64)
    left = seeds
    while len(left):
        try:
            SOAK.compiled(play_games)(trial, config.printed.box, left, space, played)
            break
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            failures.append(SoakFailure(config, trial.luck.seed, trial.move, problem))
            left = left[left > trial.luck.seed]
    return Report(len(seeds), 1, played, failures)


def _trial(config: GameConfig) -> Trial:
    trial = Trial()
    copy(trial.opening, opening_state(config))
    copy(trial.state_bounds, _state_bounds())
    copy(trial.observation_bounds, _bounds(layout(config).low, layout(config).high))
    return trial


def _bounds(low: Int8s, high: Int8s) -> SpanBounds:
    limits = np.repeat(np.array([[-128], [127]], np.int8), SPAN, axis=1)
    limits[:, : len(low)] = low, high
    return SpanBounds.from_buffer_copy(limits)


@cache
def _state_bounds() -> SpanBounds:
    """The bounds of the one-byte fields. The invariants cover the wider ones."""
    low, high = np.full(SPAN, -128, np.int8), np.full(SPAN, 127, np.int8)
    for offset, spec in _scalars(State, 0):
        if size_of(spec) == 1:
            low[offset], high[offset] = spec.low, spec.high
    return _bounds(low, high)


def _scalars(spec: Spec, offset: int) -> Iterator[tuple[int, Scalar]]:
    if isinstance(spec, Scalar):
        yield offset, spec
    elif isinstance(spec, Repeated):
        for index in range(spec.length):
            yield from _scalars(spec.item, offset + index * size_of(spec.item))
    else:
        for name, inner in spec.SPECS.items():
            yield from _scalars(inner, offset + offset_of(spec, name))
