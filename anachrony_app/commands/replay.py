"""`anachrony replay`: verify a game record, and tell it as a log or a web page."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from anachrony_app.packages import require_ours

if TYPE_CHECKING:
    from anachrony_env.records import GameRecord


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A game record.")],
    html: Annotated[
        Path | None,
        typer.Option("--html", metavar="OUT", help="Write a web page in place of the log."),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option("--agent", metavar="AGENT", help="Whose estimates the page charts."),
    ] = None,
) -> None:
    """Verify a game record and print it in the game's words."""
    from anachrony_env.errors import AnachronyError
    from anachrony_env.io.paths import as_path
    from anachrony_env.io.writing import write_atomically
    from anachrony_env.records import GameRecord
    from anachrony_env.render.log import log_text

    record = GameRecord.load(file)
    if html is None:
        if agent is not None:
            raise AnachronyError("--agent: only the page has a chart; add --html")
        typer.echo(log_text(record))
        return
    if as_path(html).exists() and as_path(html).samefile(as_path(file)):
        raise AnachronyError(f"--html: {html} is the record itself; choose another file")
    write_atomically(html, _page(record, agent))
    typer.echo(f"Verified {len(record.moves)} moves and wrote {html}")


def _page(record: "GameRecord", spec: str | None) -> str:
    from anachrony_env.errors import AnachronyError
    from anachrony_env.render.replay import replay_html

    try:
        require_ours("agents")
        from agents.matches.luck import JUDGE
        from agents.reviewing.page import replay_page

        return replay_page(record, agent=JUDGE if spec is None else spec)
    except AnachronyError as error:
        if spec is not None:
            raise
        typer.echo(f"The page charts the score, not the chances of winning: {error}", err=True)
        return replay_html(record, note=f"as no agent estimates this game: {error}")
