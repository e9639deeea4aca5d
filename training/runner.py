"""The training loop that every learner shares: rounds, evaluations, saves and the final result."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean
from typing import TextIO, TypeAlias, cast

import numpy as np
from rich import progress
from rich.console import Console

import agents
from agents.base import Agent
from agents.checkpoint import WEIGHTS_FILE, Checkpoint
from agents.storage.tensor_files import CheckpointError
from agents.user.edits import unchanging_code
from anachrony_env import AnachronyError, ConfigError, GameConfig
from anachrony_env.io.paths import FilePath, as_path
from training import folder as files
from training.agent_names import start_checkpoint
from training.config import RunConfig, require_loaded
from training.evaluation import (
    FINAL_SEEDS,
    TUNING_SEEDS,
    PathResult,
    as_metrics,
    caveats_in,
    evaluate,
    final_table,
    matches,
)
from training.games import game_labels
from training.learner import Learner, Setup, learner_module
from training.metrics import MetricsLog, Row
from training.outputs import Messages, Outputs
from training.pool import Pool
from training.snapshots import check_snapshot, load_snapshot, save_snapshot

EVALUATIONS = 10
"""How many periodic evaluations a run has, unless its configuration says how often."""
Callback: TypeAlias = Callable[[Row], object]


@dataclass(frozen=True)
class TrainingResult:
    """How a finished run plays. Printing it gives the final tables.

    Attributes:
        folder: The run's folder, which `agents.load` takes.
        steps: The steps that it took, which can be a little more than its budget, or fewer if
            a callback stopped it.
        seconds: Spent in the learner's rounds, including those before the run was resumed.
        paths: The final evaluation against its `opponent`, with a row for each game and Path.
        further: As `paths`, against the evaluation's `further_opponents`.
        caveats: Those of `paths`, each with the name of its game.
    """

    folder: Path
    steps: int
    seconds: float
    paths: list[PathResult]
    further: list[PathResult] = field(default_factory=list)
    caveats: tuple[str, ...] = ()

    @property
    def win_rate(self) -> float:
        """The mean over `paths`."""
        return fmean(row.win_rate for row in self.paths)

    @property
    def score(self) -> float:
        """The mean final VP over `paths`."""
        return fmean(row.score for row in self.paths)

    def __str__(self) -> str:
        tables = [str(final_table(rows)) for rows in matches([*self.paths, *self.further])]
        speed = f"{self.steps / self.seconds:,.0f} a second"
        total = f"{self.steps:,} steps in {self.seconds:,.0f} s ({speed})."
        return "\n\n".join([*tables, f"{total} The weights are in {self.folder}."])


@unchanging_code()
def train(
    config: RunConfig,
    out: FilePath | None = None,
    resume: bool = False,
    ray: str | None = None,
    quiet: bool = False,
    callback: Callback | None = None,
) -> TrainingResult:
    """Train to the end of the budget. Ctrl-C saves, and then raises `KeyboardInterrupt`.

    Args:
        config: What `load_config` gives.
        out: The run's folder. By default it is a new one in `runs/`.
        resume: Go on from the folder's last save, with the settings that it stored. If `steps`
            was given to `load_config` as a change, it may raise the budget.
        ray: The address of a Ray cluster that collects the games.
        quiet: Print no progress.
        callback: It gets each round's logged numbers, with `"steps"`, as a dict. If it returns
            True, the run ends there. If it raises an error, the run is saved first.
    """
    require_loaded(config)
    if callback is not None and not callable(callback):
        raise AnachronyError(f"callback: expected a function, not {callback!r:.60}")
    with opened_run(config, out, resume, ray, quiet) as trainer:
        trainer.train(callback)
        return trainer.finish()


@contextmanager
def opened_run(
    config: RunConfig, out: FilePath | None, resume: bool, ray: str | None, quiet: bool
) -> Iterator["Trainer"]:
    """A new or restored run, whose folder is locked meanwhile. The arguments are `train`'s."""
    folder = files.default_folder(config.name, resume) if out is None else as_path(out)
    files.check_folder(folder, config, resume)
    begun = files.as_begun(folder, config)
    run = begun.run
    continuing = resume and (folder / files.STATE).exists()
    start = None
    if run.start_from and not continuing:
        start = start_checkpoint(run.start_from, run.learner)
    pool = Pool.of(begun.pool)
    games = begun.training_games
    setup = Setup(games, run.steps, run.seed, begun.threads, run.path, start, ray, pool)
    with closing(learner_module(run.learner).create(begun.settings, setup)) as learner:
        # Whatever can be refused is refused before the folder is made.
        console = Console(file=cast(TextIO, Messages()), quiet=quiet)
        trainer = Trainer(begun, learner, pool, folder, console)
        if not continuing:  # a fine-tuned network has its shape only after `restore`
            trainer.check_learner()
        with files.locked(folder, config, resume):
            if continuing:
                trainer.restore()
            yield trainer


def _caveats_of(rows: Sequence[PathResult]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"{row.game}: {caveat}" for row in rows for caveat in row.caveats))


class Trainer:
    """Takes a run from its start, or from its last save, to its end or an interruption."""

    def __init__(
        self, config: RunConfig, learner: Learner, pool: Pool, folder: Path, console: Console
    ) -> None:
        self.config = config
        self.learner = learner
        self.pool = pool
        self.folder = folder
        self.console = console
        self.seconds = 0.0
        self.best = [-1.0, 0.0]
        """The best evaluation so far: its win rate, then its score."""
        self.saved_best = self.best
        """That of the weights in the folder, which lags while their file cannot be written."""
        self.outputs = Outputs(self.say)
        self.opponent = agents.load(config.evaluation.opponent)
        self.further_opponents = [*map(agents.load, config.evaluation.further_opponents)]
        for game in config.evaluation_games:
            for opponent in (self.opponent, *self.further_opponents) if game.players > 1 else ():
                opponent.check(game)

    def check_learner(self) -> None:
        check_snapshot(self.learner.snapshot())
        checkpoint = self.learner.checkpoint()
        for game in self.config.evaluation_games:
            checkpoint.check(game)

    @cached_property
    def logged_caveats(self) -> tuple[str, ...]:
        """Those of the periodic evaluations that are known before any game."""
        agent = self.learner.agent()
        checkpoint = self.learner.checkpoint()
        return tuple(
            f"{label}: {caveat}"
            for game, label in game_labels(self.config.evaluation_games).items()
            for caveat in caveats_in(game, agent, self.opponent, checkpoint)
        )

    def restore(self) -> None:
        file = self.folder / files.STATE
        try:
            snapshot = load_snapshot(file)
            self.seconds = float(snapshot["seconds"])
            self.saved_best = self.best = list(snapshot["best"])
            self.learner.restore(snapshot["learner"])
            self.pool.restore(snapshot["pool"])
        except CheckpointError:
            raise
        except (LookupError, TypeError, ValueError, RuntimeError) as error:
            raise CheckpointError(f"{file} does not fit this run or release: {error!r}") from None

    def save(self) -> None:
        self.outputs.write(WEIGHTS_FILE, self.save_weights)
        self.outputs.write(files.STATE, self.save_state)

    def save_weights(self) -> None:
        self.checkpoint().save(self.folder / WEIGHTS_FILE)

    def save_state(self) -> None:
        so_far = {"seconds": self.seconds, "best": self.saved_best, "pool": self.pool.snapshot()}
        save_snapshot(self.folder / files.STATE, {"learner": self.learner.snapshot(), **so_far})

    def save_best(self, checkpoint: Checkpoint) -> None:
        checkpoint.save(self.folder / files.BEST)
        self.saved_best = self.best

    def checkpoint(self) -> Checkpoint:
        checkpoint = self.learner.checkpoint()
        run = self.config.run
        origin = {"learner": run.learner, "steps": self.learner.steps, "path": run.path}
        return replace(checkpoint, extras={**origin, **checkpoint.extras})

    def train(self, callback: Callback | None = None) -> None:
        learner = self.learner
        run = self.config.run
        self.say(f"Training in {self.folder}, from step {learner.steps:,} of {run.steps:,}.")
        log = MetricsLog(self.folder, learner.steps, self.outputs, self.logged_caveats)
        log.add_settings(self.config.by_dotted_key())
        files.note_changes(self.folder, self.config)
        with _deferred_interrupt() as interrupted, self.progress_bar() as bar:
            task = bar.add_task(self.config.name, total=run.steps, completed=learner.steps)
            saved_at = -math.inf  # a first save shows at once whether saving works
            if self.config.evaluation.at_start and not learner.steps:
                log.add(0, self.periodic_evaluation())
            while learner.steps < run.steps and not interrupted.is_set():
                row = self.logged_round(log)
                if time.monotonic() - saved_at >= run.save_seconds:
                    self.save()
                    saved_at = time.monotonic()
                bar.update(task, completed=learner.steps)
                if callback is not None and self.is_stopped_by(callback, row):
                    break
            self.last_save()
        if interrupted.is_set():
            self.say(f"Saved step {learner.steps:,} in {self.folder}; continue with --resume.")
            raise KeyboardInterrupt

    def logged_round(self, log: MetricsLog) -> Row:
        run = self.config.run
        before = self.learner.steps
        numbers = self.timed_round() | self.pool.take_numbers()
        if self.pool.settings.share and not self.pool.rounds:
            raise ConfigError(f"[pool] has no effect, because {run.learner} never uses setup.pool")
        steps = self.learner.steps
        self.outputs.retry()
        if run.keep_every and steps // run.keep_every > before // run.keep_every:
            name = f"{files.KEPT}/step-{steps:012}.safetensors"
            self.outputs.write(name, partial(self.keep, self.checkpoint(), self.folder / name))
        every = self.config.evaluation.every or max(run.steps // EVALUATIONS, 1)
        is_due = steps // every > before // every or steps >= run.steps
        row = log.add(steps, numbers | (self.periodic_evaluation() if is_due else {}))
        if is_due:
            log.draw()
        return row

    @staticmethod
    def keep(checkpoint: Checkpoint, file: Path) -> None:
        file.parent.mkdir(exist_ok=True)
        checkpoint.save(file)

    def is_stopped_by(self, callback: Callback, row: Row) -> bool:
        try:
            answer = callback(row)
        except BaseException:
            self.save()
            raise
        return answer is True or answer is np.True_  # a logger may return how much it wrote

    def last_save(self) -> None:
        """Now a failure to write the state or the weights is an error."""
        self.outputs.retry()
        self.save()
        for name in (files.STATE, WEIGHTS_FILE):
            if last_try := self.outputs.waiting.get(name):
                try:
                    last_try()
                except AnachronyError as error:
                    raise AnachronyError(f"{error}; free it, and go on with --resume") from None

    def timed_round(self) -> dict[str, float]:
        before = self.learner.steps
        began = time.perf_counter()
        used = time.process_time()
        numbers = self.learner.advance()
        seconds = time.perf_counter() - began
        self.seconds += seconds
        return numbers | {
            "time/seconds": self.seconds,
            "time/steps_per_second": (self.learner.steps - before) / seconds,
            "time/cpu": time.process_time() - used,
        }

    def evaluate(
        self, opponent: Agent, games: Sequence[GameConfig], count: int, first_seed: int
    ) -> list[PathResult]:
        agent = self.learner.agent()
        checkpoint = self.learner.checkpoint()
        return evaluate(agent, opponent, games, self.config.run.path, count, first_seed, checkpoint)

    def periodic_evaluation(self) -> dict[str, float]:
        count = self.config.evaluation.games_per_path
        try:
            rows = self.evaluate(self.opponent, self.config.evaluation_games, count, TUNING_SEEDS)
        except Exception:
            self.save()  # an opponent's failure does not spoil what has been learned
            raise
        numbers = as_metrics(rows)
        result = wins, score = [numbers["evaluation/win_rate"], numbers["evaluation/score"]]
        self.say(f"step {self.learner.steps:,}: wins {wins:.1%}, mean score {score:.1f}")
        for caveat in _caveats_of(rows):
            if caveat not in self.logged_caveats:
                self.say(f"Caveat: {caveat}.")
        if result > self.best:
            self.best = result
            self.outputs.write(files.BEST, partial(self.save_best, self.checkpoint()))
        return numbers

    def finish(self) -> TrainingResult:
        config = self.config
        steps = self.learner.steps
        further = []
        games = [game for game in config.evaluation_games if game.players > 1]
        count = config.evaluation.final_games_per_path
        with self.console.status("Playing the final games"):
            paths = self.evaluate(self.opponent, config.evaluation_games, count, FINAL_SEEDS)
            for opponent in self.further_opponents:
                further += self.evaluate(opponent, games, count, FINAL_SEEDS)
        summary = {
            "steps": steps,
            "seconds": self.seconds,
            "paths": [row.to_dict() for row in paths],
            "further": [row.to_dict() for row in further],
        }
        write = partial(
            files.write_json, self.folder / files.RESULTS, files.RESULTS_FORMAT, summary
        )
        self.outputs.write(files.RESULTS, write)
        self.outputs.retry()
        return TrainingResult(self.folder, steps, self.seconds, paths, further, _caveats_of(paths))

    def say(self, text: str) -> None:
        self.console.print(text, markup=False, highlight=False, soft_wrap=True)

    def progress_bar(self) -> progress.Progress:
        return progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=self.console,
            refresh_per_second=2,
        )


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Note the first Ctrl-C or SIGTERM, so that the round can end. A second one acts at once."""
    noted = threading.Event()
    in_main = threading.current_thread() is threading.main_thread()
    usual = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM) if in_main}

    def put_back() -> None:
        for number, handler in usual.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def note(*_: object) -> None:
        noted.set()
        put_back()

    for number in usual:
        signal.signal(number, note)
    try:
        yield noted
    finally:
        put_back()
