"""How often a study of nothing has a mark: `python -m benchmarks.false_marks`."""

from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import TypeAlias

import typer

import agents
from agents.measuring import Results
from anachrony_env import GameConfig

Trial: TypeAlias = Callable[[Random], Results]
"""Makes a study of real games in which nothing really differs."""


def has_marks(results: Results) -> bool:
    return any(each.is_marked for table in results.tables.values() for each in table.findings)


def runs_with_marks(trial: Trial, runs: int) -> int:
    rng = Random(0)
    return sum(has_marks(trial(rng)) for _ in range(runs))


def swapping_setups(agent: str, config: GameConfig, games: int) -> Trial:
    """On each seed a coin says which of its two games counts as B's."""
    versus = {"main.purify_water": 4, "buildings.101.vp": 5}
    study = agents.study(agent, config=config, versus=versus, games=games, threads=1)
    pairs = list(zip(study.games[::2], study.games[1::2], strict=True))

    def trial(rng: Random) -> Results:
        drawn = [
            replace(game, setup=setup)
            for pair in pairs
            for setup, game in enumerate(rng.sample(pair, 2))
        ]
        return replace(study, games=tuple(drawn))

    return trial


def drawing_winners(agent: str, config: GameConfig, games: int, chance: float) -> Trial:
    """Whatever happened in a solo game, it counts as won with this chance."""
    study = agents.study(agent, config=config, games=games, threads=1)

    def trial(rng: Random) -> Results:
        drawn = []
        for game in study.games:
            player = replace(game.seats[0], win=float(rng.random() < chance))
            drawn.append(replace(game, seats=(player, game.seats[1])))
        return replace(study, games=tuple(drawn))

    return trial


def main(agent: str = "heuristic", runs: int = 400, games: int = 960) -> None:
    solo = GameConfig(1, opponent="chronossus")
    trials = {
        "solo, 99% won by lot": drawing_winners(agent, solo, games, chance=0.99),
        "solo, 50% won by lot": drawing_winners(agent, solo, games, chance=0.5),
        "solo, setups by lot": swapping_setups(agent, solo, games),
        "four players, setups by lot": swapping_setups(agent, GameConfig(4), games),
    }
    for name, trial in trials.items():
        print(f"{name}: {runs_with_marks(trial, runs)} of {runs} have a mark", flush=True)


if __name__ == "__main__":
    typer.run(main)
