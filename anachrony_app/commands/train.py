"""`anachrony train`."""

from pathlib import Path
from typing import Annotated

import typer

from anachrony_app.packages import require_ours


def train(
    config: Annotated[str, typer.Argument(help="A TOML file, or a preset such as quick.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run folder. By default, a new one in runs/."),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last save.")] = False,
    start_from: Annotated[
        Path | None, typer.Option(metavar="CHECKPOINT", help="Fine-tune these weights.")
    ] = None,
    path: Annotated[str | None, typer.Option(metavar="NAME", help="Learn one Path only.")] = None,
    steps: Annotated[int | None, typer.Option(help="Replace the budget.")] = None,
    seed: Annotated[int | None, typer.Option(help="Replace the seed.")] = None,
    threads: Annotated[int | None, typer.Option(help="By default, one a core, up to 8.")] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Collect games on this Ray cluster.")
    ] = None,
) -> None:
    """Train a policy by self-play, and print how it does as each Path."""
    require_ours("agents", "training")
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    import training

    changes = {"start_from": start_from, "path": path, "steps": steps, "seed": seed}
    result = training.train(
        training.load_config(config, threads=threads, **changes), out, resume, ray
    )
    figures = ("Games", "Win rate", "Mean score", "Best opponent")
    columns = (Column(title, justify="right") for title in figures)
    table = Table("Game", "Path", "Against", *columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in result.paths:
        table.add_row(
            *(row.game, row.path.title(), row.opponent, f"{row.games:,}", f"{row.win_rate:.1%}"),
            *(f"{row.score:.1f}", f"{row.opponent_score:.1f}"),
        )
    Console(markup=False).print(table)
    typer.echo(
        f"{result.steps:,} steps in {result.seconds:,.0f} s "
        f"({result.steps / result.seconds:,.0f} a second). The weights are in {result.folder}."
    )
