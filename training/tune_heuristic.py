"""Tune the weights of `heuristic` with CMA-ES.

    python -m training.tune_heuristic                         # the general weights, from guesses
    python -m training.tune_heuristic --opponent chronossus   # then an opponent's, from those

All the candidates of a generation play the same deals, and no measurement plays any of them.
"""

import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated

import cma
import numpy as np
import typer
from numpy.typing import NDArray

from agents.baselines import WEIGHT_FILES, WEIGHT_NAMES, heuristic, read_weights
from agents.matches.schedules import EVALUATION_SEEDS, ScheduledGame
from agents.measuring import Results
from agents.measuring.run import measure_for_training
from agents.search.lookahead.heuristic import WeightSet
from anachrony_env import AnachronyError, GameConfig, StandInWarning
from anachrony_env.config import PATHS
from anachrony_env.io.writing import write_atomically
from anachrony_env.native.record import Floats

GUESSES = Path(__file__).with_name("heuristic_guesses.toml")
_REVISED = GameConfig(players=1, opponent="revised_chronobot")
_CHRONOSSUS = GameConfig(players=1, opponent="chronossus")
with warnings.catch_warnings(action="ignore", category=StandInWarning):
    TRIALS = {  # the game, how many of it, and its share of the fitness
        WeightSet.GENERAL: (
            (GameConfig(players=1), 48, 0.4),
            (GameConfig(players=1, board_side="B"), 16, 0.1),
            (GameConfig(players=4), 10, 0.35),
            (GameConfig(players=4, modules=("doomsday", "pioneers", "guardians")), 4, 0.15),
        ),
        WeightSet.REVISED_CHRONOBOT: (
            (_REVISED, 24, 0.45),
            (_REVISED.replace(challenges="all"), 24, 0.45),
            (_REVISED.replace(board_side="B"), 8, 0.1),
        ),
        WeightSet.CHRONOSSUS: (
            (_CHRONOSSUS, 32, 0.45),
            (_CHRONOSSUS.replace(challenges="all"), 12, 0.15),
            (_CHRONOSSUS.replace(board_side="B", variants="alternate_timeline"), 8, 0.1),
            (_CHRONOSSUS.replace(modules="doomsday"), 8, 0.1),
            (_CHRONOSSUS.replace(modules="guardians"), 8, 0.1),
            (_CHRONOSSUS.replace(modules=("pioneers", "guardians")), 8, 0.1),
        ),
    }
SOLO_GAMES = 20
"""As each Path."""
FIRST_SEED = 2 * EVALUATION_SEEDS
"""Above those of the measurements, and of training's evaluations."""


def play(weights: Floats, config: GameConfig, games: int, generation: int) -> Results:
    first = FIRST_SEED + generation * games
    lineup = ("heuristic",) * config.players
    schedule = [ScheduledGame(config, seed, lineup) for seed in range(first, first + games)]
    return measure_for_training({"heuristic": heuristic(weights=weights)}, config, schedule)


def fitness(weight_set: WeightSet, generation: int, weights: Floats) -> float:
    """The mean margin over a solo opponent, and the mean score in games against itself."""
    if weight_set == WeightSet.CHRONOBOT:
        return chronobot_fitness(generation, weights)
    total = 0.0
    for config, games, share in TRIALS[weight_set]:
        results = play(weights, config, games, generation)
        mean = results.mean_margin() if config.players == 1 else results.mean_score()
        total += share * mean.value
    return total


def chronobot_fitness(generation: int, weights: Floats) -> float:
    """A smooth win rate against the Normal Chronobot, in which the weakest Path counts most."""
    rates = []
    for path in PATHS:
        results = play(weights, GameConfig(players=1, paths=(path,)), SOLO_GAMES, generation)
        margins = np.array([game.seats[0].score - game.seats[1].score for game in results.games])
        rates.append(50 + 50 * np.tanh(margins / 12).mean())
    return float(np.mean(rates) + min(rates)) / 2


def as_toml(weights: Floats) -> str:
    lines = (f"{name} = {weight:.3f}" for name, weight in zip(WEIGHT_NAMES, weights, strict=True))
    heading = "# Tuned by CMA-ES. agents/search/lookahead/heuristic.py explains each."
    return "\n".join([heading, *lines, ""])


def chosen_set(opponent: str | None) -> WeightSet:
    if opponent is None:
        return WeightSet.GENERAL
    try:
        return WeightSet[GameConfig(players=1, opponent=opponent).opponent.upper()]
    except AnachronyError as error:
        raise typer.BadParameter(str(error)) from None


def main(
    opponent: Annotated[str | None, typer.Option(help="Tune this solo opponent's set.")] = None,
    generations: int = 60,
    threads: int = 2,
) -> None:
    weight_set = chosen_set(opponent)
    guesses = read_weights(GUESSES)
    start = read_weights(WEIGHT_FILES[WeightSet.GENERAL]) if opponent else guesses
    # Only games against the Chronossus have Objectives.
    for_objectives = np.char.startswith(WEIGHT_NAMES, "objective_")
    start = np.where(for_objectives, guesses * (weight_set == WeightSet.CHRONOSSUS), start)
    tuned = ~for_objectives | (weight_set == WeightSet.CHRONOSSUS)

    def weights_at(step: NDArray[np.float64]) -> Floats:
        weights = start.astype(np.float64)
        weights[tuned] += (0.1 + 0.3 * np.abs(guesses[tuned])) * step
        return weights.astype(np.float32)

    options = {"popsize": 24, "seed": 1, "CMA_diagonal": True, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.zeros(tuned.sum()), 0.6, options)
    with ThreadPoolExecutor(threads) as pool:
        for generation in range(generations):
            steps = strategy.ask()
            candidates = map(weights_at, steps)
            results = list(pool.map(partial(fitness, weight_set, generation), candidates))
            strategy.tell(steps, [-result for result in results])
            write_atomically(WEIGHT_FILES[weight_set], as_toml(weights_at(strategy.mean)))
            print(f"generation {generation + 1}: mean fitness {np.mean(results):.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
