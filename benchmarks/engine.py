"""The engine's speed and memory beside its peers, on random four-player games.

    python -m benchmarks.engine

Only players' decisions count, each with a full observation and mask. The measures take turns, and
each keeps its best rate, so that a busy moment does not fall on one side of a ratio.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel
import typer
from pettingzoo.classic import connect_four_v3
from rich.console import Console
from rich.table import Table

import anachrony_env as an

Work = Callable[[], int]
"""Does a little work, and returns how many units it did."""

BASE = an.GameConfig(players=4)
MODULES = ("doomsday", "pioneers", "guardians")
VARIANTS = (
    *("alternate_timeline", "starting_asset_draft", "endgame_condition_draft"),
    *("planned_experiments", "fixed_paradox"),
)
WARM_UP_STEPS = 300
"""Enough to spread a batch's games over all Eras."""


def batch_steps(config: an.GameConfig, games: int, threads: int = 1) -> Work:
    batch = an.BatchEnv(config, games, threads=threads)
    out = batch.reset()

    def work() -> int:
        batch.step(batch.random_actions(), out)
        return games

    for _ in range(WARM_UP_STEPS):
        work()
    return work


def hanabi_steps() -> Work:
    hanabi, rng = pyspiel.load_game("hanabi"), random.Random(0)

    def work() -> int:
        state, decisions = hanabi.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                state.legal_actions_mask()
                decisions += 1
            state.apply_action(rng.choice(state.legal_actions()))
        return decisions

    return work


def aec_steps(env: Any) -> Work:
    rng = random.Random(0)
    env.reset(seed=0)

    def work() -> int:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                legal = observation["action_mask"].nonzero()[0]
                env.step(int(legal[rng.randrange(len(legal))]))
                decisions += 1
        return decisions

    return work


def clones(state: Any) -> Work:
    def work() -> int:
        for _ in range(1000):
            state.clone()
        return 1000

    return work


def dealt_hanabi() -> Any:
    state = pyspiel.load_game("hanabi").new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    return state


def best_rates(works: dict[str, Work], rounds: int, seconds: float) -> dict[str, float]:
    rates = dict.fromkeys(works, 0.0)
    for _ in range(rounds):
        for name, work in works.items():
            began, units = time.perf_counter(), 0
            while (spent := time.perf_counter() - began) < seconds:
                units += work()
            rates[name] = max(rates[name], units / spent)
    return rates


def bytes_per_game(games: int) -> float:
    tracemalloc.start()
    batch = an.BatchEnv(BASE, games)
    batch.step(batch.random_actions(), batch.reset())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / games


def compile_seconds() -> tuple[float, float]:
    """A whole `anachrony compile`, with an empty cache and then with a full one."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            began = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "anachrony_app", "compile"],
                env=os.environ | {"ANACHRONY_CACHE_DIR": cache},
                check=True,
                capture_output=True,
            )
            seconds.append(time.perf_counter() - began)
    return seconds[0], seconds[1]


def threads_agree() -> bool:
    with an.BatchEnv(BASE, 1024) as one, an.BatchEnv(BASE, 1024, threads=2) as two:
        for _ in range(WARM_UP_STEPS):
            one.step(one.random_actions())
            two.step(two.random_actions())
        return bool(np.array_equal(one.states, two.states))


def main(rounds: int = 5, seconds: float = 0.6) -> None:
    with warnings.catch_warnings(action="ignore"):
        everything = BASE.replace(modules=MODULES, variants=VARIANTS)
    works = {
        "BatchEnv, 1,000 games": batch_steps(BASE, 1000),
        "BatchEnv, 4,096 games": batch_steps(BASE, 4096),
        "BatchEnv, 4,096 games, two threads": batch_steps(BASE, 4096, threads=2),
        "BatchEnv, 100,000 games": batch_steps(BASE, 100_000),
        "BatchEnv, everything on": batch_steps(everything, 1000),
        "Hanabi": hanabi_steps(),
        "an.env()": aec_steps(an.env(backend="numba")),
        "an.env(), interpreted": aec_steps(an.env(backend="python")),
        "Connect Four": aec_steps(connect_four_v3.env()),
        "Game.clone()": clones(an.Game(BASE, 0)),
        "Hanabi clone()": clones(dealt_hanabi()),
    }
    rates = best_rates(works, rounds, seconds)
    table = Table("Measure", "A second", "Peer", "A second", "Ratio", "Target")
    for name, peer, target in (
        ("BatchEnv, 1,000 games", "Hanabi", "20"),
        ("BatchEnv, 4,096 games, two threads", "BatchEnv, 4,096 games", "1.7"),
        ("BatchEnv, 100,000 games", "BatchEnv, 1,000 games", "0.5"),
        ("BatchEnv, everything on", "BatchEnv, 1,000 games", "0.5"),
        ("an.env()", "Connect Four", "5"),
        ("an.env(), interpreted", "Connect Four", ""),
        ("Game.clone()", "Hanabi clone()", "1"),
    ):
        ratio = f"{rates[name] / rates[peer]:.2f}"
        table.add_row(name, f"{rates[name]:,.0f}", peer, f"{rates[peer]:,.0f}", ratio, target)
    Console(width=130).print(table)
    print(f"Two threads play the same games as one: {threads_agree()}")
    print(f"State: {len(bytes(an.Game(BASE, 0).state)):,} bytes (target: 4,096)")
    small, large = bytes_per_game(1000), bytes_per_game(100_000)
    print(f"Memory a game, with outputs: {small:,.0f} bytes at 1,000 and {large:,.0f} at 100,000")
    cold, warm = compile_seconds()
    print(f"Compile: {cold:.1f} s cold (target: 180), {warm:.1f} s warm (target: 2)")


if __name__ == "__main__":
    typer.run(main)
