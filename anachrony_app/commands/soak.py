"""`anachrony soak`: play many games in every configuration, and check the invariants."""

import time
from typing import Annotated

import typer

from anachrony_app.commands import options

SHOWN_FAILURES = 10


def soak(
    games: Annotated[int, typer.Option(help="How many games to play.")] = 1_000_000,
    seed: Annotated[int, typer.Option(help="The first game's seed.")] = 0,
    threads: options.Threads = None,
    check_every: Annotated[int, typer.Option(help="The moves between two checks.")] = 1,
    components: options.Components = None,
) -> None:
    """Play compiled games in every configuration, checking the invariants as they go."""
    from rich.console import Console
    from rich.progress import Progress

    from anachrony_env import ACTION_NAMES
    from anachrony_env import soak as soaking
    from anachrony_env.components import load_components
    from anachrony_env.runtime.arguments import thread_count

    configs = soaking.all_configs(load_components(components) if components else None)
    soaking.SOAK.load()
    console, started = Console(stderr=True), time.perf_counter()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("soak", total=games)
        report = soaking.soak(
            games,
            seed,
            thread_count(threads),
            configs,
            check_every,
            lambda done: bar.advance(task, done),
        )
    seconds, actions = time.perf_counter() - started, report.played[: len(ACTION_NAMES)]
    missed = [name for name, times in zip(ACTION_NAMES, actions, strict=True) if not times]
    typer.echo(
        f"{report.games:,} games in {report.configurations:,} configurations, "
        f"{actions.sum():,} decisions, {seconds:.0f} s"
    )
    typer.echo(
        f"{len(actions) - len(missed)} of {len(actions)} action ids played"
        + (f"; not: {', '.join(missed)}" if 0 < len(missed) <= 20 else "")
    )
    for failure in report.failures[:SHOWN_FAILURES]:
        typer.echo(f"FAILED {failure}")
    typer.echo(f"{len(report.failures):,} failures")
    if report.failures:
        typer.echo(f"to repeat one: anachrony soak --games 1 --seed {report.failures[0].seed}")
        raise typer.Exit(1)
