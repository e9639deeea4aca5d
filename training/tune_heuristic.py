"""Tune the weights of `heuristic` with CMA-ES.

    python -m training.tune_heuristic          # the general weights, from first guesses
    python -m training.tune_heuristic --solo   # then the solo weights, from the general ones

All the candidates of a generation play the same deals.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cma
import numpy as np
import typer
from numpy.typing import NDArray

from agents.base import Agent
from agents.baselines import HEURISTIC_FILE, SOLO_FILE, WEIGHT_NAMES, heuristic, read_weights
from anachrony_env import BatchEnv, GameConfig
from anachrony_env.config import PATHS
from anachrony_env.io.writing import write_atomically
from anachrony_env.native.record import Floats

GUESSES = Path(__file__).with_name("heuristic_guesses.toml")
TRIALS = (  # the game, how many of it, and its share of the fitness
    (GameConfig(players=1), 48, 0.4),
    (GameConfig(players=1, board_side="B"), 16, 0.1),
    (GameConfig(players=4), 10, 0.35),
    (GameConfig(players=4, modules=("doomsday", "pioneers", "guardians")), 4, 0.15),
)
SOLO_GAMES = 20
"""As each Path."""


def final_scores(agent: Agent, config: GameConfig, games: int, seed: int) -> NDArray[np.int32]:
    batch = BatchEnv(config, games, seed, auto_reset=False)
    out = batch.observe()
    scores = np.zeros_like(out.scores)
    while (out.seats >= 0).any():
        out = batch.step(agent.act_batch(batch), out)
        scores += out.scores
    return scores


def general_fitness(seed: int, weights: Floats) -> float:
    """The mean lead over the Normal Chronobot, and the mean score in games against itself."""
    total = 0.0
    for config, games, share in TRIALS:
        scores = final_scores(heuristic(seed, weights), config, games, seed)
        total += share * (scores[:, 0] - scores[:, 1] if config.players == 1 else scores).mean()
    return total


def solo_fitness(seed: int, weights: Floats) -> float:
    """A smooth win rate against the Normal Chronobot, in which the weakest Path counts most."""
    rates = []
    for path in PATHS:
        config = GameConfig(players=1, paths=(path,))
        scores = final_scores(heuristic(seed, weights), config, SOLO_GAMES, seed)
        rates.append(50 + 50 * np.tanh((scores[:, 0] - scores[:, 1]) / 12).mean())
    return float(np.mean(rates) + min(rates)) / 2


def as_toml(weights: Floats) -> str:
    lines = (f"{name} = {weight:.3f}" for name, weight in zip(WEIGHT_NAMES, weights, strict=True))
    heading = (
        "# Written by training/tune_heuristic.py. agents/lookahead/heuristic.py explains each."
    )
    return "\n".join([heading, *lines, ""])


def main(solo: bool = False, generations: int = 60, threads: int = 2) -> None:
    fitness, out = (solo_fitness, SOLO_FILE) if solo else (general_fitness, HEURISTIC_FILE)
    start = read_weights(HEURISTIC_FILE if solo else GUESSES)
    scales = 0.1 + 0.3 * np.abs(read_weights(GUESSES))
    options = {"popsize": 24, "seed": 1, "CMA_diagonal": True, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.zeros(len(start)), 0.6, options)
    with ThreadPoolExecutor(threads) as pool:
        for generation in range(generations):
            steps = strategy.ask()
            candidates = [start + scales * step for step in steps]
            results = list(pool.map(partial(fitness, generation), candidates))
            strategy.tell(steps, [-result for result in results])
            write_atomically(out, as_toml(start + scales * strategy.mean))
            print(f"generation {generation + 1}: mean fitness {np.mean(results):.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
