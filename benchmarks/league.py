"""A league beside plain self-play, at equal CPU time: `python -m benchmarks.league`.

Both train a value network for two players by TD(λ), from nothing. All the networks then meet in one
arena, and a copy of each learns to beat it. That copy also gains from simply training for longer,
so it plays the method's other seeds too. Run it again to go on after an interruption.
"""

import json
import math
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeAlias

import typer
from tabulate import tabulate

import agents
import training
from anachrony_env import GameConfig
from training.exploiting import Exploitation
from training.folder import BEST
from training.metrics import read_metrics
from training.runner import opened_run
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
PILOT_ROUNDS_PER_MINUTE = 16
ROUGH_GAMES_PER_MINUTE = 12_000
OTHER_SEEDS = 1000
"""The pilots and the exploiters train on none of the runs' deals."""
EXPLOITERS_SHARE = 0.4
"""Its games, as a share of those of a self-play run."""
EXPLOITERS_RATE = 3e-4

Name: TypeAlias = tuple[str, int]
"""A method and a seed."""


class RunFigures(NamedTuple):
    """The last three are win rates in percent."""

    cpu_minutes: float
    against_other_method: float
    exploited: float
    exploited_siblings: float
    """That of its best response against the method's other seeds, which it has never met."""


HEADERS = (
    "Run",
    "Games",
    "CPU minutes",
    "Against the other method",
    "Its best response wins",
    "That wins against the other seeds",
)


def config_of(out: Path, method: str, steps: int, seed: int, threads: int) -> training.RunConfig:
    pool: dict[str, Any] = {}
    if method == "league":
        every = max(-(-steps // (GAMES_PER_ROUND * PAST_SELVES)), 1)
        pool = {"past_share": 0.5, "past_size": PAST_SELVES, "past_every": every, "priority": 2}
    # The settings are stated, since the defaults would follow each method's own budget.
    return training.load_config(
        out / "run.toml",
        steps=steps,
        seed=seed,
        threads=threads,
        td=SHORT_RUN_DEFAULTS,
        pool=pool,
    )


def trained(folder: Path, config: training.RunConfig) -> Path:
    if not (folder / "results.json").exists():
        training.train(config, folder, resume=(folder / "config.toml").exists())
    return folder


def piloted_budgets(out: Path, minutes: float, threads: int) -> dict[str, int]:
    """The games that take so many CPU minutes.

    The methods take turns round by round, since a machine's speed drifts. Only the second half of
    the rounds counts, since the first ones load code and have short games.
    """
    steps = max(round(minutes * ROUGH_GAMES_PER_MINUTE), 1)
    rounds = max(round(minutes * PILOT_ROUNDS_PER_MINUTE), 2)
    with TemporaryDirectory() as scratch, ExitStack() as held:
        pilots = []
        for method in METHODS:
            config = config_of(out, method, steps, OTHER_SEEDS, threads)
            run = opened_run(config, Path(scratch, method), resume=False, ray=None, quiet=True)
            pilots.append(held.enter_context(run))
        seconds = [[pilot.timed_round()["time/cpu"] for pilot in pilots] for _ in range(rounds)]
    return {
        method: max(round(minutes * 60 / fmean(own) * GAMES_PER_ROUND), 1)
        for method, *own in zip(METHODS, *seconds[rounds // 2 :], strict=True)
    }


def exploited(folder: Path, steps: int, seed: int, games: int, threads: int) -> Exploitation:
    out = folder.with_name(f"{folder.name}-exploited")
    changes = {
        "start_from": str(folder),
        "steps": steps,
        "seed": OTHER_SEEDS + seed,
        "threads": threads,
        "td.learning_rate": EXPLOITERS_RATE,
    }
    is_begun = (out / "config.toml").exists()
    return training.exploit(folder, games=games, changes=changes, out=out, resume=is_begun)


def label(name: Name) -> str:
    return "{} {}".format(*name)


def win_rate_against(found: Exploitation, others: list[Path], games: int, threads: int) -> float:
    response = f"{found.folder / BEST},label=response"
    each = max(games // max(len(others), 1), 1)
    matches = [agents.arena(response, other, games=each, threads=threads) for other in others]
    return fmean(match.win_rate("response").value for match in matches) if others else math.nan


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
    file = out / "budgets.json"
    if not file.exists():
        file.write_text(json.dumps(piloted_budgets(out, minutes, threads)))
    budgets = json.loads(file.read_text())
    folders = {
        (method, seed): trained(
            out / f"{method}-{seed}", config_of(out, method, budgets[method], seed, threads)
        )
        for seed in range(seeds)
        for method in METHODS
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

    figures = {}
    rows = []
    for (method, seed), folder in folders.items():
        name = label((method, seed))
        log = read_metrics(folder)
        rivals = [label(other) for other in folders if other[0] != method]
        wins = fmean(results.win_rate(name, opponent=rival).value for rival in rivals)
        found = exploited(folder, steps, seed, games, threads)
        siblings = [folders[method, other] for other in range(seeds) if other != seed]
        figures[method, seed] = own = RunFigures(
            cpu_minutes=sum(row["time/cpu"] for row in log) / 60,
            against_other_method=100 * wins,
            exploited=100 * found.win_rate.value,
            exploited_siblings=100 * win_rate_against(found, siblings, games, threads),
        )
        cells = {key: f"{figure:.1f}" for key, figure in own._asdict().items()}
        interval = f"{found.win_rate.low:.1%} to {found.win_rate.high:.1%}".replace("%", "")
        cells["exploited"] += f" ({interval})"
        rows.append((name, f"{log[-1]['steps']:,}", *cells.values()))
    for method in METHODS if seeds > 1 else ():
        columns = zip(*(figures[method, seed] for seed in range(seeds)), strict=True)
        rows.append((method, "", *(f"{fmean(each):.1f} ± {stdev(each):.1f}" for each in columns)))
    print(results.tables["head_to_head"], end="\n\n")
    print(f"Wins in percent, with standard deviations. Best responses had {steps:,} games.\n")
    print(tabulate(rows, HEADERS, tablefmt="github", disable_numparse=True))


if __name__ == "__main__":
    typer.run(main)
