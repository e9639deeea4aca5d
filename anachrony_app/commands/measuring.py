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
class RunFlags:
    """Where the games are played, and where their results go."""

    threads: options.Threads = None
    ray: Annotated[str | None, option("--ray", "Play on this Ray cluster.", "ADDRESS")] = None
    only: Annotated[
        int | None, option("--only", "Play just this seed, to repeat a failure.", "SEED")
    ] = None
    time_limit: TimeLimit = None
    batch_size: BatchSize = None
    markup: Annotated[
        Literal["text", "markdown", "latex"],
        typer.Option("--format", help="How tables are printed."),
    ] = "text"
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the result file, not the tables.")
    ] = False
    save: Annotated[Path | None, option("--save", "Write the result file, as JSON.", "FILE")] = None
    csv: Annotated[Path | None, option("--csv", "Write one row for each game.", "FILE")] = None
    records: Annotated[Path | None, option("--records", "Write a record of each game.", "DIR")] = (
        None
    )


def config_for(
    agents: Sequence[str], players: int | None, game: options.GameOptions
) -> "GameConfig":
    """Without `--players`, a solo option means a solo game, and otherwise each agent has a seat."""
    from agents.matches.schedules import seats_for

    usual = 1 if game.is_solo else seats_for(len(agents))
    return game.config(usual if players is None else players)


def report(
    measure: Callable[..., "Results"],
    run: RunFlags,
    inputs: Iterable[str | Path | None],
    html: Path | None = None,
) -> None:
    """Run a measurement, and print and write what it found, even if it was cut short."""
    from agents.measuring import FailureWarning, Interrupted, Results, UnfinishedError
    from anachrony_env import AnachronyError

    writers = (run.save, Results.save), (run.csv, Results.save_csv), (html, Results.save_html)
    _check_writable([path for path, _ in writers if path], inputs)
    if run.as_json and run.markup != "text":
        raise AnachronyError("give only one of --json and --format")
    left_out = LONG_TABLES if run.markup == "text" else ()

    def show(results: Results) -> bool:
        """Whether every file was written. One that fails does not keep the others from it."""
        errors = []
        for path, write in writers:
            try:
                if path:
                    typer.echo(f"Wrote {write(results, path)}", err=True)
            except AnachronyError as error:
                errors.append(error)
        if run.as_json:
            typer.echo(results.to_json().rstrip())
        else:
            typer.echo(results.written_as(run.markup, left_out))
        show_failures(results.failures, "add --only {seed}")
        for unwritten in errors:
            typer.echo(f"anachrony: error: {unwritten}", err=True)
        return not errors

    try:
        # Whatever a user's bot prints must not end up among the results.
        with redirect_stdout(sys.stderr), warnings.catch_warnings():
            warnings.simplefilter("ignore", FailureWarning)
            results = measure(
                threads=run.threads,
                ray=run.ray,
                only=run.only,
                records=run.records,
                time_limit=run.time_limit,
                batch_size=run.batch_size,
            )
    except (Interrupted, UnfinishedError) as stop:
        if stop.results.games or stop.results.failures:
            show(stop.results)
        else:
            typer.echo("anachrony: no game counts yet, so nothing is reported", err=True)
        raise
    if not show(results) or results.failures:
        raise typer.Exit(1)


def show_failures(failures: Sequence["Failure"], advice: str = "") -> None:
    for failure in failures[:SHOWN_FAILURES]:
        typer.echo(f"anachrony: error: {failure}", err=True)
    if len(failures) > SHOWN_FAILURES:
        typer.echo(f"anachrony: and {len(failures) - SHOWN_FAILURES:,} more", err=True)
    if failures and advice:
        how = advice.format(seed=failures[0].seed)
        typer.echo(f"anachrony: to repeat the first, {how}", err=True)


def _check_writable(paths: Sequence[Path], inputs: Iterable[str | Path | None]) -> None:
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
