"""`BatchEnv` beside other batched engines, on one core: `make peers`.

Each side samples a legal action for every game, steps, restarts the finished games, and makes the
observations and masks. The peers run in a process of their own, and the sides take short turns.
A rate is the median of its turns, and a ratio the median of the rounds' ratios.
"""

import os
import subprocess
import warnings
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
import typer
from rich.console import Console
from rich.table import Table

import anachrony_env as an
from benchmarks import peer_server
from benchmarks.peer_server import PEERS, Work, rate_of
from benchmarks.workloads import MODULES, ratio_of, steps_of

OURS = {"Base game": (), "All modules": MODULES}
LONGER_THAN_A_GAME = 600


def spread_steps(config: an.GameConfig, games: int) -> Work:
    """The games start one after another, so that every turn meets all Eras alike."""
    batch = an.BatchEnv(config, games)
    for step in range(LONGER_THAN_A_GAME):
        batch.step(batch.random_actions(), only=np.arange(games) % LONGER_THAN_A_GAME <= step)
    return steps_of(batch)


def main(
    python: Path = Path(".venvs/peers/bin/python"),
    games: int = 1024,
    rounds: int = 21,
    seconds: float = 0.1,
) -> None:
    if not python.exists():
        raise typer.BadParameter(f"there is no {python}; `make peers` installs the peers")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the peers' process inherits it
    with warnings.catch_warnings(action="ignore"):
        works = {
            name: spread_steps(an.GameConfig(modules=own), games) for name, own in OURS.items()
        }
    ours: dict[str, list[float]] = defaultdict(list)
    theirs: dict[tuple[str, str], list[float]] = {
        (peer, setting): [] for peer, settings in PEERS.items() for setting in settings
    }
    command = [str(python), "-I", peer_server.__file__, str(games), str(seconds)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as own:
        assert own.stdin
        assert own.stdout
        for _ in range(rounds):
            for line, rates in theirs.items():
                print(*line, sep="\t", file=own.stdin, flush=True)
                rates.append(float(own.stdout.readline()))
            for name, work in works.items():
                ours[name].append(rate_of(work, seconds))
    table = Table("Engine", "Setting", "Steps a second", *(f"{name} / it" for name in OURS))
    for name, rates in ours.items():
        table.add_row("Anachrony, four players", name, f"{median(rates):,.0f}")
    for (peer, setting), rates in theirs.items():
        is_fastest = median(rates) == max(median(theirs[peer, other]) for other in PEERS[peer])
        ratios = [f"{ratio_of(each, rates):.2f}" for each in ours.values()] if is_fastest else []
        table.add_row(peer, setting, f"{median(rates):,.0f}", *ratios)
    Console(width=130).print(table)


if __name__ == "__main__":
    typer.run(main)
