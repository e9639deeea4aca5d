"""How often the 95% intervals hold the truth: `python -m benchmarks.interval_coverage`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, product
from math import inf, log
from statistics import fmean
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

import agents
from agents.measuring import Estimate, GameResult
from agents.measuring.statistics import estimates
from agents.measuring.statistics.ratings import rate_anchored
from agents.measuring.statistics.samples import MARGIN, entries_of
from anachrony_env import GameConfig

RUNS = 1000
SEEDS = (5, 20, 100)
ALIKE = (0.0, 0.5, 1.0)
"""The chance that all the games of a seed go the same way."""

Trial: TypeAlias = Callable[[Generator], tuple[Estimate, float]]
"""One simulated run: what it reports, and the truth."""


def coverage(trial: Trial, runs: int) -> float:
    """Among the runs that report an interval or a bound."""
    rng = np.random.default_rng(0)
    return fmean(
        (-inf if low is None else low) <= truth <= (inf if high is None else high)
        for (_, low, high, _), truth in (trial(rng) for _ in range(runs))
        if (low, high) != (None, None)
    )


def _luck(rng: Generator, sizes: Sequence[int], alike: float) -> list[tuple[int, float]]:
    """A seed and a number from 0 to 1 for each game."""
    return [
        (seed, luck)
        for seed, size in enumerate(sizes)
        for luck in ([rng.random()] * size if rng.random() < alike else rng.random(size).tolist())
    ]


def win_rate(
    rng: Generator, seeds: int, alike: float, games: tuple[int, int], chance: float
) -> tuple[Estimate, float]:
    """Each seed has from `games[0]` to `games[1]` games."""
    luck = _luck(rng, rng.integers(*games, seeds, endpoint=True).tolist(), alike)
    return estimates.rate([(seed, float(x < chance)) for seed, x in luck]), chance


def win_difference(
    rng: Generator, seeds: int, alike: float, pairing: str, chances: tuple[float, float]
) -> tuple[Estimate, float]:
    """The two `meet`, play the `same` deals alone, or have `uneven` numbers of games."""
    ours = _luck(rng, [2] * seeds, alike)
    if pairing == "meet":
        theirs = [(seed, 1 - x) for seed, x in ours]
    elif pairing == "same":
        theirs = [(seed, x if rng.random() < 0.8 else rng.random()) for seed, x in ours]
    else:
        theirs = _luck(rng, [1, *rng.integers(0, 3, seeds - 1).tolist()], alike)
    first = [(seed, float(x < chances[0])) for seed, x in ours]
    second = [(seed, float(x < chances[1])) for seed, x in theirs]
    return estimates.rate_difference(first, second), chances[0] - chances[1]


def mean_of(rng: Generator, seeds: int, deals: Sequence[Sequence[float]]) -> tuple[Estimate, float]:
    """The seeds are drawn from these deals. A paired difference is the mean of such values too."""
    drawn = rng.integers(len(deals), size=seeds)
    sample = [(seed, value) for seed, deal in enumerate(drawn) for value in deals[deal]]
    return estimates.mean(sample), float(np.mean(deals))


@cache
def _any_game() -> GameResult:
    return agents.arena("random", "greedy", games=1).games[0]


def rating(
    rng: Generator, seeds: int, alike: float, players: int, ratings: Sequence[int]
) -> tuple[Estimate, float]:
    """Of the second agent, with the first held. Every group meets twice on each seed."""
    game, games = _any_game(), []
    strengths = np.array(ratings) * log(10) / 400
    for seed in range(seeds):
        is_alike, form = rng.random() < alike, rng.gumbel(strengths)
        for group in [*combinations(range(len(ratings)), players)] * 2:
            form = form if is_alike else rng.gumbel(strengths)
            seats = [replace(game.seats[0], agent=str(n), score=form[n]) for n in group]
            games.append(replace(game, seed=seed, seats=tuple(seats)))
    return rate_anchored(games, {"0": ratings[0]})["1"], ratings[1]


def _values_by_seed(games: Sequence[GameResult], agent: str, count: str = "") -> list[list[float]]:
    """An agent's margins, or one of its counts."""
    deals: dict[int, list[float]] = {}
    for entry in entries_of(games):
        if entry.seat.agent == agent:
            value = entry.seat.counts[count] if count else MARGIN.value(*entry)
            deals.setdefault(entry.game.seed, []).append(value or 0)
    return list(deals.values())


def _real_deals() -> Iterator[tuple[str, list[list[float]]]]:
    solo = agents.solo("heuristic", "greedy", config=GameConfig(1, opponent="chronossus")).games
    margins = _values_by_seed(solo, "heuristic")
    yield "solo margin", margins
    yield "paired margin", (np.array(margins) - _values_by_seed(solo, "greedy")).tolist()
    arena = agents.arena("heuristic", "greedy", games=1000).games
    yield "arena margin", _values_by_seed(arena, "heuristic")
    yield "Anomalies sealed", _values_by_seed(solo, "heuristic", "anomalies_sealed")
    yield "solo margin, 5% forfeits", margins + [[-350.0]] * (len(margins) // 19)


def _cases(seeds: int) -> Iterator[tuple[str, list[Trial]]]:
    rates = product(ALIKE, [(1, 1), (4, 4), (1, 4)], [0.002, 0.02, 0.1, 0.25, 0.5, 0.9, 0.99])
    yield (
        "win rate",
        [partial(win_rate, seeds=seeds, alike=a, games=g, chance=c) for a, g, c in rates],
    )
    pairs = product(ALIKE, ["meet", "same", "uneven"], [(0.5, 0.5), (0.3, 0.2), (0.98, 0.02)])
    yield (
        "difference of win rates",
        [partial(win_difference, seeds=seeds, alike=a, pairing=p, chances=c) for a, p, c in pairs],
    )


def main() -> None:
    real = list(_real_deals())
    fields = [(2, (0, 700)), (2, (0, 600, 650)), (4, (0, 0, 0, 0)), (4, (0, 50, 100, 200, 900))]
    for seeds in SEEDS:
        cases = [*_cases(seeds)]
        cases += [(name, [partial(mean_of, seeds=seeds, deals=deals)]) for name, deals in real]
        ratings: list[Trial] = [
            partial(rating, seeds=seeds, alike=alike, players=players, ratings=field)
            for alike, (players, field) in product((0.0, 1.0), fields)
        ]
        for name, trials in [*cases, ("rating", ratings)]:
            runs = {"rating": RUNS // 2}.get(name, RUNS if len(trials) > 1 else 4 * RUNS)
            shares = [coverage(trial, runs) for trial in trials]
            print(f"{name}, {seeds} seeds: {min(shares):.1%} to {max(shares):.1%}", flush=True)


if __name__ == "__main__":
    main()
