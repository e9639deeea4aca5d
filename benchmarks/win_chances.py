"""How steady and how true an agent's `win_chances` are: `python -m benchmarks.win_chances`.

The agent plays every seat. Steadiness is the largest change in any seat's chance when the turn
passes. Calibration compares the stated chances at random moves with how often those seats won.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
import typer
from matplotlib.figure import Figure

import agents
import anachrony_env as an
from agents.measuring.statistics.estimates import Estimate, rate

BINS = 10
POSITIONS_A_GAME = 3
FIRST_SEED = 10_000
"""The softmax's sharpness was fitted on lower seeds."""


def positions(agent: agents.Agent, config: an.GameConfig, seed: int) -> list[an.Game]:
    """Each decision of one game, and then its end."""
    player, games = agent.with_seed(seed), [an.Game(config, seed, "numba")]
    while not games[-1].is_over:
        games.append(games[-1].clone())
        games[-1].step(player.act(games[-1]))
    return games


def chances(agent: agents.Agent, game: an.Game) -> list[float]:
    if (found := agent.win_chances(game)) is None:
        raise SystemExit(f"{agent.name} does not estimate the chances of winning")
    return found


def steadiness(agent: agents.Agent, config: an.GameConfig, seed: int) -> tuple[list[float], float]:
    """The change at each pass of the turn, and the winners' chance before the last move."""
    *games, end = positions(agent, config, seed)
    player, changes = agent.with_seed(seed), []
    for before, after in pairwise(games):
        if before.seat != after.seat:
            change = np.subtract(chances(player, after), chances(player, before))
            changes.append(float(np.abs(change).max()))
    last = chances(player, games[-1])
    return changes, sum(last[seat] for seat in end.winners())


def stated(agent: agents.Agent, config: an.GameConfig, seed: int) -> list[tuple[int, float, float]]:
    """For each seat at a few moves: the seed, its stated chance, and its share of the win."""
    *games, end = positions(agent, config, seed)
    chosen = np.random.default_rng(seed).choice(len(games), POSITIONS_A_GAME, replace=False)
    return [
        (seed, chance, share)
        for index in chosen
        for chance, share in zip(
            chances(agent.with_seed(seed), games[index]), end.win_shares(), strict=True
        )
    ]


def calibration(rows: list[tuple[int, float, float]]) -> list[tuple[float, Estimate]]:
    """The mean stated chance and the win rate, for each tenth of the range that has any."""
    bins: list[list[tuple[int, float, float]]] = [[] for _ in range(BINS)]
    for row in rows:
        bins[min(int(row[1] * BINS), BINS - 1)].append(row)
    return [
        (fmean(chance for _, chance, _ in each), rate([(seed, won) for seed, _, won in each]))
        for each in bins
        if each
    ]


def draw(curves: dict[int, list[tuple[float, Estimate]]], out: Path) -> None:
    figure = Figure(figsize=(5, 5), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1), xlabel="stated chance", ylabel="win rate")
    axes.fill_between([0, 1], [-0.05, 0.95], [0.05, 1.05], color="0.9", label="Within 5 points")
    for players, points in curves.items():
        value, low, high = np.array([won[:3] for _, won in points], float).T
        bars, label = (value - low, high - value), f"{players} players"
        axes.errorbar([chance for chance, _ in points], value, bars, marker=".", label=label)
    axes.legend()
    figure.savefig(out)


def main(
    agent: str = "champion",
    games: int = 2000,
    whole_games: int = 12,
    out: Path = Path("chances.png"),
) -> None:
    """`games` are for the calibration, and `whole_games` for the steadiness."""
    player, curves = agents.load(agent), {}
    with ThreadPoolExecutor(2) as threads:
        for players in (2, 4):
            config = an.GameConfig(players)
            seeds = range(FIRST_SEED, FIRST_SEED + whole_games)
            whole = [*threads.map(partial(steadiness, player, config), seeds)]
            change = fmean(change for changes, _ in whole for change in changes)
            last = fmean(chance for _, chance in whole)
            print(f"{players} players: {change:.1%} a turn; the winner has {last:.1%} at the end")
            seeds = range(FIRST_SEED, FIRST_SEED + games)
            rows = threads.map(partial(stated, player, config), seeds)
            curves[players] = calibration([row for each in rows for row in each])
            for chance, won in curves[players]:
                print(f"  stated {chance:6.1%}, won {won.value:6.1%} of {won.size:,}", flush=True)
    draw(curves, out)


if __name__ == "__main__":
    typer.run(main)
