"""The engine's speed and memory beside its peers, on random four-player games.

    python -m benchmarks.engine [--only batch] [--only sizes] [--only single] [--only costs]

Only players' decisions count, each with a full observation and mask. The measures take short
turns. A rate is the median of its turns, and a ratio the median of the rounds' ratios.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Sequence
from enum import StrEnum, auto
from statistics import median

import numpy as np
import pyspiel
import typer
from pettingzoo.classic import connect_four_v3
from rich.console import Console
from rich.table import Table

import anachrony_env as an
from anachrony_env.backend.batch_loops import PLAYERS_BYTES, USUAL_LEGAL_BYTES, USUAL_TABLE_BYTES
from benchmarks.workloads import (
    MODULES,
    Work,
    aec_steps,
    batch_steps,
    batch_under_way,
    clones,
    hanabi_steps,
    rate_of,
    ratio_of,
    steps_of,
)

BASE = an.GameConfig(players=4)
VARIANTS = (
    *("alternate_timeline", "starting_asset_draft", "endgame_condition_draft"),
    *("planned_experiments", "fixed_paradox"),
)
SIZES = (1, 16, 64, 128, 256, 512, 1024, 4096, 16_384, 100_000)
PAUSE = 0.001
"""It stands for a user's network, and is long enough for the other thread to fall asleep."""
READ_BYTES = USUAL_TABLE_BYTES + USUAL_LEGAL_BYTES + PLAYERS_BYTES
WRITTEN_BYTES = an.layout(BASE).size + an.layout(BASE).action_count


class Part(StrEnum):
    BATCH = auto()
    SIZES = auto()
    SINGLE = auto()
    COSTS = auto()


def memory_traffic(games: int) -> Work:
    """A step's limit: read as much as it reads of each state, and fill fresh arrays of its size."""
    states, out = np.ones(games * READ_BYTES, np.int8), np.empty(0, np.int8)

    def work() -> int:
        nonlocal out
        states.max()
        out = np.empty(games * WRITTEN_BYTES, np.int8)
        out.fill(0)
        return games

    return work


def on_core(work: Work, core: int) -> Work:
    def pinned() -> int:
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {core})
        units = sum(work() for _ in range(20))
        os.sched_setaffinity(0, cores)
        return units

    return pinned


def compare(
    works: dict[str, Work], pairs: Sequence[tuple[str, str]], rounds: int, seconds: float
) -> None:
    turns = [{name: rate_of(work, seconds) for name, work in works.items()} for _ in range(rounds)]
    table = Table("Measure", "A second", "Beside", "A second", "Ratio")
    for name, peer in pairs:
        own, other = [turn[name] for turn in turns], [turn[peer] for turn in turns]
        ratio = f"{ratio_of(own, other):.2f}"
        table.add_row(name, f"{median(own):,.0f}", peer, f"{median(other):,.0f}", ratio)
    Console(width=130).print(table)


def compare_batches(rounds: int, seconds: float) -> None:
    with warnings.catch_warnings(action="ignore"):
        everything = BASE.replace(modules=MODULES, variants=VARIANTS)
    works = {
        "Hanabi": hanabi_steps(),
        "1,024 games": batch_steps(BASE),
        "1,024 games, two threads": batch_steps(BASE, threads=2),
        "Memory traffic of 1,024": memory_traffic(1024),
        "1,024 games, features": batch_steps(BASE, observation="features"),
        "1,024 games, everything on": batch_steps(everything),
    }
    # A virtual machine's cores can differ in speed, which limits what a second thread adds.
    first, *_, last = sorted(os.sched_getaffinity(0)) * 2
    works["On the first core"] = on_core(works["1,024 games"], first)
    works["On the last core"] = on_core(works["1,024 games"], last)
    pairs = (
        ("1,024 games", "Hanabi"),
        ("1,024 games, two threads", "1,024 games"),
        ("On the last core", "On the first core"),
        ("1,024 games", "Memory traffic of 1,024"),
        ("1,024 games, features", "1,024 games"),
        ("1,024 games, everything on", "1,024 games"),
    )
    compare(works, pairs, rounds, seconds)
    print(f"A step reads about {READ_BYTES:,} bytes of a game, and writes {WRITTEN_BYTES:,}")


def sweep_sizes(rounds: int, seconds: float) -> None:
    table = Table(
        *("Games", "One thread", "Two threads", "Ratio", "Ratio after a pause"),
        *("Memory traffic", "One thread's share of it"),
    )
    played = batch_under_way(BASE)
    for games in SIZES:
        batch = an.BatchEnv(BASE, games)
        batch.put(np.arange(games), played.take(np.arange(games) % played.num_games))
        work, traffic, turns = steps_of(batch), memory_traffic(games), []
        for _ in range(rounds):
            turn = [rate_of(traffic, seconds)]
            for pause in (0, PAUSE):
                for batch.threads in (1, 2):
                    turn.append(rate_of(work, seconds, pause))
            turns.append(turn)
        limit, one, two, one_paused, two_paused = zip(*turns, strict=True)
        table.add_row(
            *(f"{games:,}", f"{median(one):,.0f}", f"{median(two):,.0f}"),
            *(f"{ratio_of(two, one):.2f}", f"{ratio_of(two_paused, one_paused):.2f}"),
            *(f"{median(limit):,.0f}", f"{ratio_of(one, limit):.0%}"),
        )
    Console(width=130).print(table)


def compare_single_games(rounds: int, seconds: float) -> None:
    hanabi = pyspiel.load_game("hanabi").new_initial_state()
    while hanabi.is_chance_node():
        hanabi.apply_action(hanabi.legal_actions()[0])
    works = {
        "an.env()": aec_steps(an.env(backend="numba")),
        "Connect Four": aec_steps(connect_four_v3.env()),
        "an.env(), interpreted": aec_steps(an.env(backend="python")),
        "Game.clone()": clones(an.Game(BASE, 0)),
        "Hanabi clone()": clones(hanabi),
    }
    pairs = (
        ("an.env()", "Connect Four"),
        ("an.env(), interpreted", "Connect Four"),
        ("Game.clone()", "Hanabi clone()"),
    )
    compare(works, pairs, rounds, seconds)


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


def print_costs() -> None:
    one, two = (batch_under_way(BASE, threads=threads).states for threads in (1, 2))
    print(f"Two threads play the same games as one: {np.array_equal(one, two)}")
    print(f"State: {len(bytes(an.Game(BASE, 0).state)):,} bytes")
    small, large = bytes_per_game(1024), bytes_per_game(100_000)
    print(f"Memory a game, with outputs: {small:,.0f} bytes at 1,024 and {large:,.0f} at 100,000")
    cold, warm = compile_seconds()
    print(f"Compile: {cold:.1f} s cold, {warm:.1f} s warm")


def main(only: list[Part] | None = None, rounds: int = 21, seconds: float = 0.1) -> None:
    parts = only or list(Part)
    if Part.BATCH in parts:
        compare_batches(rounds, seconds)
    if Part.SIZES in parts:
        sweep_sizes(rounds, seconds / 2)
    if Part.SINGLE in parts:
        compare_single_games(rounds, seconds)
    if Part.COSTS in parts:
        print_costs()


if __name__ == "__main__":
    typer.run(main)
