"""`anachrony export`: games as arrays, for imitation and offline learning."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from anachrony_app.commands import measuring, options
from anachrony_app.commands.groups import with_groups
from anachrony_app.packages import require_ours


@dataclass(frozen=True)
class ExportFlags:
    """Each is the argument of `agents.export` that has its name."""

    out: Annotated[Path, typer.Option(metavar="DIR", help="A folder with no data set in it.")]
    games: Annotated[int, typer.Option(help="How many games to play.")] = 960
    seed: Annotated[int, typer.Option(help="Each seed has games of its own.")] = 0
    reward: Annotated[
        str, typer.Option(metavar="KIND", help="For the returns: win, rank, margin or score_delta.")
    ] = "win"
    observation: Annotated[
        str, typer.Option(metavar="KIND", help="raw, features or features+components.")
    ] = "raw"
    deal_leaders: measuring.DealLeaders = False
    action_values: Annotated[
        bool, typer.Option("--action-values", help="Add the agent's value of each action.")
    ] = False
    score_sheets: Annotated[
        bool, typer.Option("--score-sheets", help="Add each seat's final score sheet and reward.")
    ] = False
    resume: Annotated[
        bool, typer.Option("--resume", help="Play the games that --out lacks, failed ones too.")
    ] = False
    chunk_rows: Annotated[int, typer.Option(help="The decisions that fill a chunk.")] = 32_768
    threads: options.Threads = None
    time_limit: measuring.TimeLimit = None
    batch_size: measuring.BatchSize = None


@with_groups()
def export(
    agents: measuring.Agents,
    players: measuring.Players = None,
    *,
    flags: ExportFlags,
    game: options.GameOptions,
) -> None:
    """Write observations, masks, actions and returns, in chunks."""
    require_ours("agents")
    # Not from `agents.measuring`, whose statistics are slow to import.
    from agents.datasets.exporting import export
    from agents.matches.outcomes import FailureWarning

    config = measuring.config_for(agents, players, game)
    with warnings.catch_warnings(action="ignore", category=FailureWarning):
        dataset = export(*agents, config=config, **vars(flags))
    manifest = dataset.manifest
    typer.echo(
        f"Wrote {dataset.rows:,} decisions of {manifest.games:,} games to {flags.out}, "
        f"in {len(dataset):,} chunk{'s' * (len(dataset) != 1)}"
    )
    for name, share in manifest.own_shares.items():
        typer.echo(f"{share:.1%} of the moves of {name} were its own; the others have no rows")
    for caveat in manifest.caveats:
        typer.echo(f"Caveat: {caveat}")
    measuring.show_failures(manifest.failures)
    if manifest.failures:
        raise typer.Exit(1)
