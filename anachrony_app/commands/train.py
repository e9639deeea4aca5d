"""`anachrony train`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from anachrony_app.packages import require_ours

if TYPE_CHECKING:
    from training.evaluation import PathResult
    from training.runner import TrainingResult
    from training.seeds import SeedResults


def train(
    config: Annotated[str, typer.Argument(help="A TOML file, or a preset such as quick.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run folder. By default, a new one in runs/."),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last save.")] = False,
    start_from: Annotated[
        str | None,
        typer.Option(metavar="CHECKPOINT", help="Fine-tune these weights, or a champion."),
    ] = None,
    path: Annotated[str | None, typer.Option(metavar="NAME", help="Learn one Path only.")] = None,
    steps: Annotated[int | None, typer.Option(help="Replace the budget.")] = None,
    seed: Annotated[int | None, typer.Option(help="Replace the seed.")] = None,
    threads: Annotated[int | None, typer.Option(help="By default, one a core, up to 8.")] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Collect games on this Ray cluster.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key, such as ppo.clip=0.1."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="Train N seeds, and report their spread.")
    ] = None,
) -> None:
    """Train a policy by self-play, and print how it does as each Path."""
    require_ours("agents", "training")
    import training
    from training.changes import parse_change
    from training.config import changed_config

    options = {"start_from": start_from, "path": path, "steps": steps, "seed": seed}
    changes = dict(map(parse_change, assignments or ()))
    changes |= {k: v for k, v in (options | {"threads": threads}).items() if v is not None}
    run = changed_config(config, changes)
    if seeds is None:
        _print_run(training.train(run, out, resume, ray))
    else:
        _print_seeds(training.train_seeds(run, seeds, out, resume, ray))


def _print_run(result: "TrainingResult") -> None:
    from training.evaluation import all_paths, matches

    for rows in matches([*result.paths, *result.further]):
        game, opponent, par = rows[0].game, rows[0].opponent, rows[0].par
        typer.echo(f"{game}, against {opponent}" + (f"; par is {par:.0%}" if par else ""))
        rows += [all_paths(rows)] if len(rows) > 1 else []
        figures = ("Games", "Win rate", "95% interval", "Mean score", "Best opponent")
        _print_table(("Path",), figures, map(_cells, rows))
        for caveat in rows[0].caveats:
            typer.echo(f"Caveat: {caveat}.")
    typer.echo(
        f"{result.steps:,} steps in {result.seconds:,.0f} s "
        f"({result.steps / result.seconds:,.0f} a second). The weights are in {result.folder}."
    )


def _cells(row: "PathResult") -> tuple[str, ...]:
    return (
        row.path.title(),
        f"{row.games:,}",
        f"{row.win_rate:.1%}",
        " to ".join(f"{bound:.1%}" for bound in row.interval),
        f"{row.score:.1f}",
        f"{row.opponent_score:.1f}",
    )


def _print_seeds(results: "SeedResults") -> None:
    for run in results.runs.values():
        _print_run(run)
    rows = [(f"Seed {seed}", run.win_rate, run.score) for seed, run in results.runs.items()]
    names = ("Mean", "Standard deviation", "Lowest", "Highest")
    rows += zip(names, results.win_rate, results.score, strict=True)
    cells = [(name, f"{wins:.1%}", f"{score:.1f}") for name, wins, score in rows]
    _print_table(("Run",), ("Win rate", "Mean score"), cells)


def _print_table(
    labels: Sequence[str], figures: Sequence[str], rows: Iterable[Sequence[str]]
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(title, justify="right") for title in figures)
    table = Table(*labels, *columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False).print(table)
