"""What `solo`, `arena`, `study` and `export` share: their options, and how they report."""

import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from agents.measuring import Failure, Results

SHOWN_FAILURES = 5
LONG_TABLES = ("buildings", "superprojects")


def _file(flag: str, text: str, metavar: str = "FILE") -> Any:
    return typer.Option(flag, metavar=metavar, help=text)


Agents = Annotated[
    list[str],
    typer.Argument(
        metavar="AGENT...", help="A name such as heuristic, a checkpoint or module:Class."
    ),
]
Players = Annotated[
    int | None,
    typer.Option("--players", help="By default one for each agent. The last fills spare seats."),
]
Games = Annotated[int, typer.Option("--games", help="Rounded up to finish the last seed.")]
FirstSeed = Annotated[int, typer.Option("--seed", help="The first seed.")]
Threads = Annotated[int | None, typer.Option("--threads", help="By default one a core, up to 8.")]
Ray = Annotated[str | None, _file("--ray", "Play on this Ray cluster.", "ADDRESS")]
Only = Annotated[int | None, _file("--only", "Play just this seed, to repeat a failure.", "SEED")]
Json = Annotated[bool, typer.Option("--json", help="Print the result file, not the tables.")]
Save = Annotated[Path | None, _file("--save", "Write the result file, as JSON.")]
Csv = Annotated[Path | None, _file("--csv", "Write one row for each game.")]
Records = Annotated[Path | None, _file("--records", "Write a record of each game.", "DIR")]


def seats(agents: Sequence[str], players: int | None) -> int:
    from agents.measuring.measurements import seats_for

    return seats_for(len(agents)) if players is None else players


def report(
    run: Callable[[], "Results"],
    as_json: bool,
    save: Path | None,
    csv: Path | None,
    html: Path | None = None,
) -> None:
    """Run a measurement, and print and write what it found, even if it was cut short."""
    from agents.measuring import FailureWarning, Interrupted, Results, UnfinishedError

    writers = (save, Results.save), (csv, Results.save_csv), (html, Results.save_html)
    _check_writable([path for path, _ in writers if path])

    def show(results: Results) -> None:
        try:
            for path, write in writers:
                if path:
                    write(results, path)
                    typer.echo(f"Wrote {path}", err=True)
        finally:
            typer.echo(results.to_json().rstrip() if as_json else results.to_text(LONG_TABLES))
        show_failures(results.failures, "add --only {seed} and leave out any output files")

    try:
        # Whatever a user's bot prints must not end up among the results.
        with redirect_stdout(sys.stderr), warnings.catch_warnings():
            warnings.simplefilter("ignore", FailureWarning)
            results = run()
    except (Interrupted, UnfinishedError) as stop:
        if stop.results.games or stop.results.failures:
            show(stop.results)
        raise
    show(results)
    if results.failures:
        raise typer.Exit(1)


def show_failures(failures: Sequence["Failure"], advice: str = "") -> None:
    for failure in failures[:SHOWN_FAILURES]:
        typer.echo(f"anachrony: error: {failure}", err=True)
    if len(failures) > SHOWN_FAILURES:
        typer.echo(f"anachrony: and {len(failures) - SHOWN_FAILURES:,} more", err=True)
    if failures and advice:
        how = advice.format(seed=failures[0].seed)
        typer.echo(f"anachrony: to repeat the first, {how}", err=True)


def _check_writable(paths: Sequence[Path]) -> None:
    """Before the games, so that none is played for nothing."""
    from anachrony_env import AnachronyError
    from anachrony_env.files import as_path

    targets = [as_path(path).resolve() for path in paths]
    for path, target in zip(paths, targets, strict=True):
        if targets.count(target) > 1:
            raise AnachronyError(f"{path}: named for two different outputs")
        if target.exists() and not target.is_file():
            raise AnachronyError(f"{path}: cannot be written: it is not an ordinary file")
        try:
            TemporaryFile(dir=target.parent).close()
        except OSError as error:
            raise AnachronyError(f"{path}: cannot be written: {error.strerror}") from None
