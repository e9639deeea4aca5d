"""The baseline over varied boxes: `python -m benchmarks.generalisation`.

PPO learns the two-player game by self-play in three ways, with the same number of steps. Each
policy then meets agents that look ahead, in the printed box and in each varied set. Run it again
to go on after an interruption.
"""

import warnings
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

import typer
from tabulate import tabulate

import agents
import training
from agents.checkpoint import UnfamiliarGameWarning
from agents.measuring import Results
from anachrony_env import GameConfig, varied
from anachrony_env.components.varied import SPLITS
from training.metrics import read_metrics

OPPONENTS = ("heuristic", "champion")
GAME = GameConfig(players=2)
SETS = ("printed", *SPLITS)
METHODS = {
    "printed": ("printed", "features"),
    "hidden": ("train", "features"),
    "shown": ("train", "features+components"),
}
"""The set that each trains on, and its observation."""
POLICY = "policy"
GAME_SEEDS_APART = 1_000_000


def game_of(boxes: str) -> GameConfig:
    return GAME if boxes == "printed" else varied(GAME, boxes).config


def trained(out: Path, method: str, steps: int, seed: int, threads: int) -> Path:
    folder = out / f"{method}-{seed}"
    boxes, observation = METHODS[method]
    config = training.load_config(
        "ppo-features",
        games=game_of(boxes),
        steps=steps,
        seed=seed,
        threads=threads,
        ppo={"observation": observation},
        evaluation={"further_opponents": [], "games_per_path": 10, "final_games_per_path": 10},
    )
    if not (folder / "results.json").exists():
        training.train(config, folder, resume=(folder / "config.toml").exists())
    return folder


def judged(folder: Path, seed: int, opponent: str, boxes: str, games: int, threads: int) -> Results:
    """The methods meet the same deals and boxes, and each seed others.

    So the spread over the seeds has the luck of the games in it, as well as that of training.
    """
    rival = agents.load(opponent)
    return agents.arena(
        f"{folder},label={POLICY}",
        rival,
        config=game_of(boxes),
        games=games,
        seed=seed * GAME_SEEDS_APART,
        threads=threads,
        save=folder / f"{boxes}-against-{str(rival.checksum)[:12]}.json",
        resume=True,
    )


def summary(figures: list[float], form: str) -> str:
    spread = f" ± {stdev(figures):.1f}" if figures[1:] else ""
    return f"{fmean(figures):{form}}{spread}"


def cell(by_seed: list[Results]) -> str:
    wins = summary([100 * results.win_rate(POLICY).value for results in by_seed], ".1f")
    margins = summary([results.mean_margin(POLICY).value for results in by_seed], "+.1f")
    return f"{wins} ({margins})"


def main(
    steps: int = 45_000_000,
    seeds: int = 3,
    games: int = 1000,
    opponent: list[str] = list(OPPONENTS),  # noqa: B006  # Typer's way to repeat an option
    threads: int = 1,
    out: Path = Path("runs/generalisation"),
) -> None:
    """Each run has `steps` decisions. Each policy plays `games` for each opponent and set."""
    warnings.simplefilter("ignore", UnfamiliarGameWarning)  # that is the experiment
    out /= f"{steps}-steps"
    folders = {
        (method, seed): trained(out, method, steps, seed, threads)
        for seed in range(seeds)
        for method in METHODS
    }
    rows = []
    for rival, method in product(opponent, METHODS):
        cells = [
            cell(
                [judged(folders[method, n], n, rival, boxes, games, threads) for n in range(seeds)]
            )
            for boxes in SETS
        ]
        rows.append((rival, method, *cells))
    print("Wins in percent (the margin in VP): means and standard deviations over the seeds.")
    print("The opponents were tuned on the printed box, so their strength differs between sets.\n")
    print(tabulate(rows, ("Against", "Method", *SETS), tablefmt="github"), end="\n\n")
    for method in METHODS:
        logs = [read_metrics(folders[method, seed]) for seed in range(seeds)]
        seconds = fmean(sum(row["time/cpu"] for row in log) for log in logs)
        print(f"{method}: a run of {steps:,} steps takes {seconds / 60:.1f} CPU minutes")


if __name__ == "__main__":
    typer.run(main)
