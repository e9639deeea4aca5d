"""The error rates of `--until-decided`, by simulation: `python -m benchmarks.until_decided`."""

from collections import Counter
from statistics import median
from typing import Annotated

import numpy as np
import typer
from numpy.typing import ArrayLike

import agents
from agents.measuring.statistics.sequential import TOLERANCES, SequentialTest
from anachrony_env import GameConfig

PAIR = ("first", "second")
WIN_LEADS: dict[str, tuple[list[float], list[float]]] = {
    "two players, equal": ([1, 0, -1], [0.23, 0.54, 0.23]),
    "one against three, equal": ([1, 0, -1 / 3], [0.2, 0.2, 0.6]),
    "two players, 52.5% wins": ([1, 0, -1], [0.255, 0.54, 0.205]),
    "solo, 100% against 95%": ([1, 0], [0.05, 0.95]),
    "two players, 60% wins": ([1, 0, -1], [0.33, 0.54, 0.13]),
}
"""The leads that a seed can give, and their chances."""


def simulate(
    measure: str, leads: ArrayLike, chances: ArrayLike | None, runs: int, most_seeds: int = 10_000
) -> tuple[Counter[str], float]:
    """How often each verdict came, and the median of the seeds that it took."""
    rng = np.random.default_rng(0)
    verdicts: Counter[str] = Counter()
    lengths = []
    for _ in range(runs):
        test = SequentialTest(PAIR, measure)
        seeds = iter(rng.choice(np.asarray(leads), most_seeds, p=chances).tolist())  # type: ignore[arg-type]
        for lead in seeds:
            test.add(lead)
            if test.verdict.is_decided:
                break
        verdicts[test.verdict.better or ("even" if test.verdict.is_even else "undecided")] += 1
        lengths.append(most_seeds - len(list(seeds)))
    return verdicts, median(lengths)


def _show(title: str, verdicts: Counter[str], seeds: float) -> None:
    names = (*PAIR, "even", "undecided")
    shares = ", ".join(f"{name} {verdicts[name] / verdicts.total():.1%}" for name in names)
    print(f"{title:32} {shares}; median {seeds:,.0f} seeds")


def main(
    runs: int = 4000,
    games: Annotated[int, typer.Option(help="The real seeds whose margins are resampled.")] = 960,
    agent: Annotated[str, typer.Option(help="It plays those beside the heuristic.")] = "champion",
) -> None:
    for title, (leads, chances) in WIN_LEADS.items():
        _show(title, *simulate("win_rate", leads, chances, runs))
    config = GameConfig(players=1, opponent="chronossus")
    results = agents.solo(agent, "heuristic", config=config, games=games, threads=1)
    margins = [game.seats[0].score - game.seats[1].score for game in results.games]
    real = np.subtract(margins[::2], margins[1::2], dtype=np.float64)
    for gap in (0, TOLERANCES["margin"], 3):
        _show(
            f"solo margins, {gap:g} VP apart",
            *simulate("margin", real - real.mean() + gap, None, runs),
        )


if __name__ == "__main__":
    typer.run(main)
