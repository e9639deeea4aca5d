"""`anachrony merge`: the games of several result files, as one result."""

from pathlib import Path
from typing import Annotated

import typer

from anachrony_app.commands import measuring
from anachrony_app.commands.groups import with_groups
from anachrony_app.commands.options import option
from anachrony_app.packages import require_ours


@with_groups()
def merge(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Result files.")],
    html: Annotated[Path | None, option("--html", "Write a report.", "FILE")] = None,
    picture: Annotated[
        Path | None, option("--picture", "Draw an arena's head-to-head matrix.", "FILE.svg")
    ] = None,
    *,
    output: measuring.OutputFlags,
) -> None:
    """Put together results that have other agents or other seeds, and print their tables."""
    require_ours("agents")
    from agents.measuring import Results

    reporter = measuring.Reporter(output, files, html, picture)
    if not reporter.show(Results.merged(files)):
        raise typer.Exit(1)
