"""How steady and how true an agent's `win_chances` are: `python -m benchmarks.win_chances`.

The agent, a value network, plays every seat. Steadiness is the largest change in any seat's chance
when the turn passes, or an Era ends. Calibration compares the stated chances at random moves with
how often those seats won. Accuracy compares them with play-outs of the same position.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import typer
from matplotlib.figure import Figure
from numpy.typing import NDArray

import agents
import anachrony_env as an
from agents.measuring.statistics.estimates import Estimate, rate
from agents.value import ValueAgent
from anachrony_env.config import MODULES

BINS = 10
POSITIONS_A_GAME = 3
FIRST_SEED = 10_000
MIDDLE_ERAS = range(2, 5)
GAMES: dict[str, dict[str, Any]] = {
    "2 players": {"players": 2},
    "4 players": {"players": 4},
    "3 players, every module": {"players": 3, "modules": MODULES},
    "The hardest Chronossus": {"players": 1, "opponent": "chronossus", "challenges": "all"},
}


def positions(agent: agents.Agent, config: an.GameConfig, seed: int) -> list[an.Game]:
    """Each decision of one game, and then its end."""
    player, games = agent.with_seed(seed), [an.Game(config, seed, "numba")]
    while not games[-1].is_over:
        games.append(games[-1].clone())
        games[-1].step(player.act(games[-1]))
    return games


def chances(agent: ValueAgent, game: an.Game, playouts: int = 0) -> NDArray[np.float64]:
    return np.array(agent.win_chances(game, playouts))


def changes(agent: ValueAgent, config: an.GameConfig, seed: int) -> list[tuple[str, float]]:
    """Each change of the chances from one decision to the next, with what lies between them."""
    games = positions(agent, config, seed)
    stated = np.array([chances(agent, game) for game in games])
    return [
        ("the game" if after.is_over else "an Era" if after.era > before.era else "a turn", change)
        for (before, after), change in zip(
            pairwise(games), np.abs(np.diff(stated, axis=0)).max(axis=1), strict=True
        )
        if after.era > before.era or after.seat != before.seat
    ]


def squared_error(agent: ValueAgent, config: an.GameConfig, playouts: int, seed: int) -> float:
    """At one move of the middle Eras. The play-outs' own variance is taken off."""
    middle = [game for game in positions(agent, config, seed) if game.era in MIDDLE_ERAS]
    game = middle[np.random.default_rng(seed).integers(len(middle))]
    played = chances(agent, game, playouts)
    return float(
        np.mean((chances(agent, game) - played) ** 2 - played * (1 - played) / (playouts - 1))
    )


def stated(agent: ValueAgent, config: an.GameConfig, seed: int) -> list[tuple[int, float, float]]:
    """For each player at a few moves: the seed, its stated chance, and its share of the win.

    A solo opponent's rows would mirror the player's, and so hide a bias.
    """
    *games, end = positions(agent, config, seed)
    chosen = np.random.default_rng(seed).choice(len(games), POSITIONS_A_GAME, replace=False)
    return [
        (seed, chance, end.win_shares()[seat])
        for index in chosen
        for seat, chance in enumerate(chances(agent, games[index])[: config.players])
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


def draw(curves: dict[str, list[tuple[float, Estimate]]], out: Path) -> None:
    figure = Figure(figsize=(5, 5), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1), xlabel="stated chance", ylabel="win rate")
    axes.fill_between([0, 1], [-0.05, 0.95], [0.05, 1.05], color="0.9", label="Within 5 points")
    for label, points in curves.items():
        value, low, high = np.array([won[:3] for _, won in points], float).T
        bars = value - low, high - value
        axes.errorbar([chance for chance, _ in points], value, bars, marker=".", label=label)
    axes.legend()
    figure.savefig(out)


def main(
    agent: str = "champion",
    games: int = 2000,
    whole_games: int = 50,
    played_out: int = 200,
    playouts: int = 50,
    out: Path = Path("chances.png"),
) -> None:
    """`games` are for the calibration, `whole_games` for the steadiness, and `played_out`
    positions for the accuracy."""
    player = agents.load(agent)
    if not isinstance(player, ValueAgent):
        raise SystemExit(f"{agent} is not a value network")
    curves = {}
    seeds = range(FIRST_SEED, FIRST_SEED + max(games, whole_games, played_out))
    with ThreadPoolExecutor(2) as threads:
        for name, options in GAMES.items():
            config = an.GameConfig(**options)
            print(name)
            found = [*chain(*threads.map(partial(changes, player, config), seeds[:whole_games]))]
            for end in sorted({end for end, _ in found}):
                change = fmean(change for each, change in found if each == end)
                print(f"  at the end of {end}, a chance changes by {change:.1%}")
            error = partial(squared_error, player, config, playouts)
            errors = np.array([*threads.map(error, seeds[:played_out])])
            bounds = errors.mean() + np.array([0, -1.96, 1.96]) * errors.std() / played_out**0.5
            print("  off by {:.1%} ({:.1%} to {:.1%})".format(*np.sqrt(bounds.clip(0))))
            rows = threads.map(partial(stated, player, config), seeds[:games])
            curves[name] = calibration([*chain(*rows)])
            for chance, won in curves[name]:
                print(f"  stated {chance:6.1%}, won {won.value:6.1%} of {won.size:,}", flush=True)
    draw(curves, out)


if __name__ == "__main__":
    typer.run(main)
