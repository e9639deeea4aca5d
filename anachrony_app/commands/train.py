"""`anachrony train`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from anachrony_app.commands import options
from anachrony_app.commands.groups import with_groups
from anachrony_app.packages import require_ours


@dataclass(frozen=True)
class TrainingFlags:
    """Where a run goes, and the changes to its configuration."""

    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run folder. By default, a new one in runs/."),
    ] = None
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last save.")] = False
    start_from: Annotated[
        str | None,
        typer.Option(metavar="CHECKPOINT", help="Fine-tune these weights, or a champion."),
    ] = None
    steps: Annotated[
        int | None, typer.Option(help="Replace the budget, or with --resume raise it.")
    ] = None
    keep_every: Annotated[
        int | None, typer.Option(metavar="STEPS", help="Keep a checkpoint every so many steps.")
    ] = None
    seed: Annotated[int | None, typer.Option(help="Replace the seed.")] = None
    threads: options.Threads = None
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Collect games on this Ray cluster.")
    ] = None
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key, such as ppo.clip=0.1."),
    ] = None

    def changes(self) -> dict[str, Any]:
        from training.changes import parse_change

        keys = "start_from", "steps", "keep_every", "seed", "threads"
        given = {key: value for key in keys if (value := getattr(self, key)) is not None}
        return dict(map(parse_change, self.assignments or ())) | given


@with_groups()
def train(
    config: Annotated[str, typer.Argument(help="A TOML file, or a preset such as quick.")],
    *,
    flags: TrainingFlags,
    path: Annotated[str | None, typer.Option(metavar="NAME", help="Learn one Path only.")] = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", help="Train N seeds, and report their spread.")
    ] = None,
) -> None:
    """Train a policy or a value network, and print how it does as each Path."""
    require_ours("agents", "training")
    import training
    from training.config import changed_config

    run = changed_config(config, flags.changes() | ({} if path is None else {"path": path}))
    if seeds is None:
        typer.echo(training.train(run, flags.out, flags.resume, flags.ray))
    else:
        typer.echo(training.train_seeds(run, seeds, flags.out, flags.resume, flags.ray))
