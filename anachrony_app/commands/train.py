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
    """Train a policy or a value network, and print how it does as each Path."""
    require_ours("agents", "training")
    import training
    from training.changes import parse_change
    from training.config import changed_config

    options = {"start_from": start_from, "path": path, "steps": steps, "seed": seed}
    changes = dict(map(parse_change, assignments or ()))
    changes |= {k: v for k, v in (options | {"threads": threads}).items() if v is not None}
    run = changed_config(config, changes)
    if seeds is None:
        typer.echo(training.train(run, out, resume, ray))
    else:
        typer.echo(training.train_seeds(run, seeds, out, resume, ray))
