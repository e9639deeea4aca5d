"""A league beside plain self-play, at equal CPU time: `python -m benchmarks.league`.

Both train a value network for two players by TD(λ), from nothing. All the networks then meet in one
arena, and a copy of each learns to beat it. Run it again to go on after an interruption.
"""

from pathlib import Path
from statistics import fmean, stdev
from typing import Any, TypeAlias

import typer
from tabulate import tabulate

import agents
import training
from agents.measuring import Results
from anachrony_env import GameConfig
from training.exploiting import Exploitation
from training.metrics import read_metrics
from training.td.settings import SHORT_RUN_DEFAULTS

RECIPE = """
learner = "td"
steps = 1
game = { players = 2 }
evaluation = { games_per_path = 10, final_games_per_path = 10 }
"""
METHODS = ("self-play", "league")
PAST_SELVES = 32
"""They are spread evenly over the whole run."""
GAMES_PER_ROUND = int(SHORT_RUN_DEFAULTS["seats_per_round"]) // 2
PILOT_GAMES_PER_MINUTE = 600
EXPLOITERS_SHARE = 0.4
"""Its games, as a share of those of a self-play run."""
EXPLOITERS_RATE = 3e-4

Name: TypeAlias = tuple[str, int]
"""A method and a seed."""


def trained(folder: Path, method: str, steps: int, seed: int, threads: int) -> Path:
    pool: dict[str, Any] = {}
    if method == "league":
        every = max(-(-steps // (GAMES_PER_ROUND * PAST_SELVES)), 1)
        pool = {"past_share": 0.5, "past_size": PAST_SELVES, "past_every": every, "priority": 2}
    # The settings are stated, since the defaults would follow each method's own budget.
    config = training.load_config(
        folder.with_name("run.toml"),
        steps=steps,
        seed=seed,
        threads=threads,
        td=SHORT_RUN_DEFAULTS,
        pool=pool,
    )
    if not (folder / "results.json").exists():
        training.train(config, folder, resume=(folder / "config.toml").exists())
    return folder


def cost_of(folder: Path) -> tuple[int, float]:
    """The games of a run, and the CPU seconds of its rounds."""
    rows = read_metrics(folder)
    return int(rows[-1]["steps"]), sum(row["time/cpu"] for row in rows)


def budget_of(out: Path, method: str, minutes: float, threads: int) -> int:
    """The games that take so many CPU minutes, as a short run shows."""
    steps = max(round(minutes * PILOT_GAMES_PER_MINUTE), 1)
    games, seconds = cost_of(trained(out / f"pilot-{method}", method, steps, 1000, threads))
    return max(round(games / seconds * minutes * 60), 1)


def exploited(folder: Path, steps: int, games: int, threads: int) -> Exploitation:
    """A copy starts from the network itself, so all that it gains is from knowing its opponent."""
    out = folder.with_name(f"{folder.name}-exploited")
    changes = {
        "start_from": str(folder),
        "steps": steps,
        "threads": threads,
        "td.learning_rate": EXPLOITERS_RATE,
    }
    is_begun = (out / "config.toml").exists()
    return training.exploit(folder, games=games, changes=changes, out=out, resume=is_begun)


def label(name: Name) -> str:
    return "{} {}".format(*name)


def win_rate_against_other_method(results: Results, name: Name, names: list[Name]) -> float:
    others = [other for other in names if other[0] != name[0]]
    return fmean(results.win_rate(label(name), opponent=label(other)).value for other in others)


def main(
    minutes: float = 8,
    seeds: int = 3,
    games: int = 2000,
    threads: int = 1,
    out: Path = Path("runs/league"),
) -> None:
    """Each run has `minutes` of CPU time. Each pair of networks, and each exploit, has `games`."""
    out /= f"{minutes:g}-minutes"
    out.mkdir(parents=True, exist_ok=True)
    (out / "run.toml").write_text(RECIPE)
    budgets = {method: budget_of(out, method, minutes, threads) for method in METHODS}
    folders = {
        (method, seed): trained(out / f"{method}-{seed}", method, budgets[method], seed, threads)
        for method in METHODS
        for seed in range(seeds)
    }
    results = agents.arena(
        *(f"{folder},label={label(name)}" for name, folder in folders.items()),
        config=GameConfig(players=2),
        games=games * len(folders) * (len(folders) - 1) // 2,
        threads=threads,
        save=out / "arena.json",
        resume=True,
    )
    results.save_picture(out / "head-to-head.svg")
    steps = max(round(budgets["self-play"] * EXPLOITERS_SHARE), 1)
    exploits = {name: exploited(folder, steps, games, threads) for name, folder in folders.items()}

    rows = []
    for name, folder in folders.items():
        played, seconds = cost_of(folder)
        wins = win_rate_against_other_method(results, name, [*folders])
        beaten = exploits[name].win_rate
        interval = f"{beaten.value:.1%} ({beaten.low:.1%} to {beaten.high:.1%})"
        rows.append((label(name), f"{played:,}", f"{seconds / 60:.2f}", f"{wins:.1%}", interval))
    headers = "Run", "Games", "CPU minutes", "Against the other method", "Its best response wins"
    print(results.tables["head_to_head"], end="\n\n")
    print(tabulate(rows, headers, tablefmt="github", disable_numparse=True), end="\n\n")
    for method in METHODS if seeds > 1 else ():
        rates = [exploits[method, seed].win_rate.value for seed in range(seeds)]
        print(
            f"{method}: best responses of {steps:,} games win {fmean(rates):.1%}, "
            f"with a standard deviation of {stdev(rates):.1%} over the seeds"
        )


if __name__ == "__main__":
    typer.run(main)
