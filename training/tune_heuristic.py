"""Tune the weights of `heuristic` with CMA-ES: `python -m training.tune_heuristic`.

A candidate's fitness is its mean lead over the Normal Chronobot, plus its mean score in games
against itself. All candidates of a generation play the same deals.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cma
import numpy as np
import typer
from numpy.typing import NDArray

from agents.base import Agent
from agents.baselines import HEURISTIC_FILE, WEIGHT_NAMES, heuristic, read_weights
from anachrony_env import BatchEnv, GameConfig
from anachrony_env.files import write_atomically
from anachrony_env.native.record import Floats

GUESSES = Path(__file__).with_name("heuristic_guesses.toml")
TRIALS = (  # the game, how many of it, and its share of the fitness
    (GameConfig(players=1), 48, 0.4),
    (GameConfig(players=1, board_side="B"), 16, 0.1),
    (GameConfig(players=4), 10, 0.35),
    (GameConfig(players=4, modules=("doomsday", "pioneers", "guardians")), 4, 0.15),
)


def final_scores(agent: Agent, config: GameConfig, games: int, seed: int) -> NDArray[np.int32]:
    batch = BatchEnv(config, games, seed, auto_reset=False)
    out = batch.observe()
    scores = np.zeros_like(out.scores)
    while (out.seats >= 0).any():
        out = batch.step(agent.act_batch(batch), out)
        scores += out.scores
    return scores


def fitness(seed: int, weights: Floats) -> float:
    total = 0.0
    for config, games, share in TRIALS:
        scores = final_scores(heuristic(seed, weights), config, games, seed)
        total += share * (scores[:, 0] - scores[:, 1] if config.players == 1 else scores).mean()
    return total


def as_toml(weights: Floats) -> str:
    lines = (f"{name} = {weight:.3f}" for name, weight in zip(WEIGHT_NAMES, weights, strict=True))
    heading = (
        "# Written by training/tune_heuristic.py. agents/lookahead/heuristic.py explains each."
    )
    return "\n".join([heading, *lines, ""])


def main(generations: int = 60, threads: int = 2, out: Path = HEURISTIC_FILE) -> None:
    guesses = read_weights(GUESSES)
    scales = 0.1 + 0.3 * np.abs(guesses)
    options = {"popsize": 24, "seed": 1, "CMA_diagonal": True, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.zeros(len(guesses)), 0.6, options)
    with ThreadPoolExecutor(threads) as pool:
        for generation in range(generations):
            steps = strategy.ask()
            candidates = [guesses + scales * step for step in steps]
            results = list(pool.map(partial(fitness, generation), candidates))
            strategy.tell(steps, [-result for result in results])
            write_atomically(out, as_toml(guesses + scales * strategy.mean).encode())
            print(f"generation {generation + 1}: mean fitness {np.mean(results):.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
