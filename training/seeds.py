"""One configuration trained with several seeds, and how far the results differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from rich.console import Console

from agents.measuring.reports.summaries import WIN_RATE
from agents.measuring.reports.tables import ResultTable, TableColumn
from agents.user.edits import unchanging_code
from anachrony_env import AnachronyError
from anachrony_env.arguments import checked_seed, whole_number
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.writing import write_atomically
from training import folder as files
from training.config import CONFIG, RunConfig, require_loaded
from training.curves import curves_by_seed
from training.evaluation import MEAN_SCORE
from training.metrics import read_metrics
from training.resuming import resumed
from training.runner import TrainingResult, train

MAX_SEEDS = 1000


class Spread(NamedTuple):
    mean: float
    deviation: float
    """The sample standard deviation."""
    lowest: float
    highest: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        return cls(fmean(values), stdev(values), min(values), max(values))


@dataclass(frozen=True)
class SeedResults:
    """The runs of `train_seeds`. Printing it gives each run's tables, and one over all seeds.

    Attributes:
        runs: Each run's result, by seed.
    """

    runs: dict[int, TrainingResult]

    @property
    def win_rate(self) -> Spread:
        """The `mean`, `deviation`, `lowest` and `highest` of the runs' win rates."""
        return Spread.of([run.win_rate for run in self.runs.values()])

    @property
    def score(self) -> Spread:
        """As `win_rate`, for the runs' mean final VP."""
        return Spread.of([run.score for run in self.runs.values()])

    def __str__(self) -> str:
        rows = [(f"Seed {seed}", run.win_rate, run.score) for seed, run in self.runs.items()]
        names = ("Mean", "Standard deviation", "Lowest", "Highest")
        rows += zip(names, self.win_rate, self.score, strict=True)
        columns = TableColumn("run", "Run"), WIN_RATE, MEAN_SCORE
        table = ResultTable("seeds", "All seeds", columns, rows)
        return "\n\n".join(map(str, [*self.runs.values(), table]))


def train_seeds(
    config: RunConfig,
    seeds: int,
    out: FilePath | None = None,
    resume: bool = False,
    ray: str | None = None,
    quiet: bool = False,
) -> SeedResults:
    """Train this many seeds in turn, from the configuration's own, each in `out/seed-N`.

    Args:
        config: What `load_config` gives.
        seeds: How many runs, which is at least 2.
        out: The folder of the runs' folders. By default it is a new one in `runs/`.
        resume: Finish the runs that have begun, and start the others with the same settings.
        ray: The address of a Ray cluster that collects the games.
        quiet: Print no progress.
    """
    require_loaded(config)
    first, count = config.run.seed, whole_number("seeds", seeds, 2, MAX_SEEDS)
    checked_seed(first + count - 1)
    parent = files.default_folder(config.name, resume) if out is None else as_path(out)
    if not resume:
        files.check_folder(parent, config, resume)
    folders = {seed: parent / f"seed-{seed}" for seed in range(first, first + count)}
    begun = [seed for seed, folder in folders.items() if (folder / CONFIG).is_file()]
    if resume and not begun:
        raise AnachronyError(f"{parent} holds no runs of these seeds to resume")
    if begun:  # the seeds that are still to start get the same settings
        config = resumed(folders[begun[0]] / CONFIG, _with_seed(config, begun[0]))
    for seed, folder in folders.items():
        files.check_folder(folder, _with_seed(config, seed), seed in begun)
    with unchanging_code():
        runs = {
            seed: train(_with_seed(config, seed), folder, seed in begun, ray, quiet)
            for seed, folder in folders.items()
        }
    _draw(runs, parent / files.CURVE, quiet)
    return SeedResults(runs)


def _with_seed(config: RunConfig, seed: int) -> RunConfig:
    return replace(config, run=config.run.model_copy(update={"seed": seed}))


def _draw(runs: dict[int, TrainingResult], file: Path, quiet: bool) -> None:
    rows = {seed: read_metrics(run.folder) for seed, run in runs.items()}
    picture = curves_by_seed(rows, next(iter(runs.values())).caveats)
    try:
        write_atomically(file, picture)
    except AnachronyError as error:
        console = Console(stderr=True, quiet=quiet, highlight=False)
        console.out(f"{error}. The runs are complete, and resuming them draws the curve again.")
