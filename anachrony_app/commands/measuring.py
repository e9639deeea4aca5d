"""What `solo`, `arena`, `study` and `export` share: their options, and how they report."""

import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from anachrony_app.commands import options
from anachrony_app.commands.options import option

if TYPE_CHECKING:
    from agents.measuring import Failure, Results
    from anachrony_env import GameConfig

SHOWN_FAILURES = 5
_TO_REPEAT = "add --only {seed}"
LONG_TABLES = ("buildings", "superprojects")


DealLeaders = Annotated[
    bool, typer.Option("--deal-leaders", help="Deal Leaders, so that all eight are played.")
]
Agents = Annotated[
    list[str],
    typer.Argument(
        metavar="AGENT...",
        help="A name such as heuristic, a checkpoint, module:Class or file.py:Class. Options may "
        "follow, as in bot.py:Bot,depth=2,label=Deep.",
    ),
]
Players = Annotated[
    int | None,
    typer.Option("--players", help="By default one for each agent. The last fills spare seats."),
]
BatchSize = Annotated[
    int | None, option("--batch-size", "The most games in a bot's batch. By default 256.", "N")
]
TimeLimit = Annotated[
    float | None,
    option("--time-limit", "A slower move fails the game. By default there is none.", "SECONDS"),
]


@dataclass(frozen=True)
class ScheduleFlags:
    """Which duplicate matches are played."""

    games: Annotated[int, typer.Option("--games", help="Rounded up to finish the last seed.")] = 960
    seed: Annotated[int, typer.Option("--seed", help="The first seed.")] = 0
    players: Players = None


@dataclass(frozen=True)
class OutputFlags:
    """Where results go."""

    markup: Annotated[
        Literal["text", "markdown", "latex"],
        typer.Option("--format", help="How tables are printed."),
    ] = "text"
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the result file, not the tables.")
    ] = False
    save: Annotated[Path | None, option("--save", "Write the result file, as JSON.", "FILE")] = None
    csv: Annotated[Path | None, option("--csv", "Write one row for each game.", "FILE")] = None

    def __post_init__(self) -> None:
        from anachrony_env import AnachronyError

        if self.as_json and self.markup != "text":
            raise AnachronyError("give only one of --json and --format")


@dataclass(frozen=True)
class RunFlags(OutputFlags):
    """How the games are played. Each of its own fields is one of the `RunOptions`."""

    resume: Annotated[
        bool, typer.Option("--resume", help="Play only the games that the run for --save lacks.")
    ] = False
    adjust_luck: Annotated[
        bool, typer.Option("--adjust-luck", help="Add margins and win rates with luck taken out.")
    ] = False
    threads: options.Threads = None
    ray: Annotated[str | None, option("--ray", "Play on this Ray cluster.", "ADDRESS")] = None
    only: Annotated[
        int | None, option("--only", "Play just this seed, to repeat a failure.", "SEED")
    ] = None
    time_limit: TimeLimit = None
    batch_size: BatchSize = None
    records: Annotated[Path | None, option("--records", "Write a record of each game.", "DIR")] = (
        None
    )
    transcripts: Annotated[
        Path | None, option("--transcripts", "Write text agents' prompts and replies.", "DIR")
    ] = None


@dataclass(frozen=True)
class DecidingFlags:
    """Each is one of the `RunOptions`."""

    until_decided: Annotated[
        bool,
        typer.Option("--until-decided", help="Stop once a test has a verdict on two agents."),
    ] = False
    decide_by: Annotated[
        str | None, option("--decide-by", "margin (solo's default) or win_rate.", "MEASURE")
    ] = None
    tolerance: Annotated[
        float | None, option("--tolerance", "A smaller gap is even: 1 VP, or 0.05 wins.", "GAP")
    ] = None


def config_for(
    agents: Sequence[str], players: int | None, game: options.GameOptions
) -> "GameConfig":
    """Without `--players`, a solo option means a solo game, and otherwise each agent has a seat."""
    from agents.matches.schedules import seats_for

    usual = 1 if game.is_solo else seats_for(len(agents))
    return game.config(usual if players is None else players)


class Reporter:
    """Prints and writes results. It refuses bad output files before any game is played."""

    def __init__(
        self,
        output: OutputFlags,
        inputs: Iterable[str | Path | None],
        html: Path | None = None,
        picture: Path | None = None,
    ) -> None:
        from agents.measuring import Results

        writers = (
            (output.save, Results.save),
            (output.csv, Results.save_csv),
            (html, Results.save_html),
            (picture, Results.save_picture),
        )
        self._output = output
        self._writers = [(path, write) for path, write in writers if path]
        check_writable([path for path, _ in self._writers], inputs)

    def show(self, results: "Results", saved: Path | None = None) -> bool:
        """Whether every file was written. One that fails does not keep the others from it."""
        from anachrony_env import AnachronyError

        errors = []
        for path, write in self._writers:
            try:
                typer.echo(f"Wrote {path if path == saved else write(results, path)}", err=True)
            except AnachronyError as error:
                errors.append(error)
        markup = self._output.markup
        if self._output.as_json:
            typer.echo(results.to_json().rstrip())
        else:
            typer.echo(results.written_as(markup, LONG_TABLES if markup == "text" else ()))
        for unwritten in errors:
            typer.echo(f"anachrony: error: {unwritten}", err=True)
        return not errors


def report(
    measure: Callable[..., "Results"],
    run: RunFlags,
    inputs: Iterable[str | Path | None],
    html: Path | None = None,
    picture: Path | None = None,
) -> None:
    """Run a measurement, and print and write what it found, even if it was cut short."""
    from agents.measuring import FailureWarning, Interrupted, UnfinishedError

    reporter = Reporter(run, inputs, html, picture)
    saved = run.save if run.only is None else None  # one seed goes beside the file of its run
    given = {key: getattr(run, key) for key in RunFlags.__annotations__}
    try:
        # Whatever a user's bot prints must not end up among the results.
        with redirect_stdout(sys.stderr), warnings.catch_warnings():
            warnings.simplefilter("ignore", FailureWarning)
            results = measure(save=saved, **given)
    except (Interrupted, UnfinishedError) as stop:
        if stop.results.games or stop.results.failures:
            reporter.show(stop.results)
            show_failures(stop.results.failures, _TO_REPEAT)
        else:
            typer.echo("anachrony: no game counts yet, so nothing is reported", err=True)
        if saved:
            typer.echo("anachrony: to go on, run the same command with --resume", err=True)
        raise
    is_written = reporter.show(results, saved)
    show_failures(results.failures, _TO_REPEAT)
    if not is_written or results.failures:
        raise typer.Exit(1)


def show_failures(failures: Sequence["Failure"], advice: str = "") -> None:
    for failure in failures[:SHOWN_FAILURES]:
        typer.echo(f"anachrony: error: {failure}", err=True)
    if len(failures) > SHOWN_FAILURES:
        typer.echo(f"anachrony: and {len(failures) - SHOWN_FAILURES:,} more", err=True)
    if failures and advice:
        how = advice.format(seed=failures[0].seed)
        typer.echo(f"anachrony: to repeat the first, {how}", err=True)


def check_writable(paths: Sequence[Path], inputs: Iterable[str | Path | None]) -> None:
    """Refuse bad output files before any game is played for nothing."""
    from agents.specs import AgentSpec, file_of
    from anachrony_env import AnachronyError
    from anachrony_env.io.paths import as_path

    targets = [as_path(path).resolve() for path in paths]
    specs = [AgentSpec.parse(str(name)) for name in inputs if name]
    names = [spec.name for spec in specs]
    names += [spec.text(key) for spec in specs for key in spec.written.keys() - {"label"}]
    read = {file.resolve() for name in names for file in (as_path(name), file_of(name))}
    for path, target in zip(paths, targets, strict=True):
        if targets.count(target) > 1:
            raise AnachronyError(f"{path}: named for two different outputs")
        if target.exists() and target in read:
            raise AnachronyError(f"{path}: this run reads it; choose another file for the output")
        if target.exists() and not target.is_file():
            raise AnachronyError(f"{path}: cannot be written: it is not an ordinary file")
        try:
            TemporaryFile(dir=target.parent).close()
        except OSError as error:
            raise AnachronyError(f"{path}: cannot be written: {error.strerror}") from None
