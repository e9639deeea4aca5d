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
) -> None:
    """Verify a game record and print it in the game's words."""
    from anachrony_env.errors import AnachronyError
    from anachrony_env.io.paths import as_path
    from anachrony_env.io.writing import write_atomically
    from anachrony_env.records import GameRecord
    from anachrony_env.render.log import log_text

    record = GameRecord.load(file)
    if html is None:
        typer.echo(log_text(record))
        return
    if as_path(html).exists() and as_path(html).samefile(as_path(file)):
        raise AnachronyError(f"--html: {html} is the record itself; choose another file")
    write_atomically(html, _page(record))
    typer.echo(f"Verified {len(record.moves)} moves and wrote {html}")


def _page(record: "GameRecord") -> str:
    from anachrony_env.errors import AnachronyError
    from anachrony_env.render.replay import replay_html

    try:
        require_ours("agents")
        import agents

        champion = agents.load("champion")
        champion.check(record.config)
    except AnachronyError as error:
        note = f"No chart of the chances of winning: {error}"
        typer.echo(note, err=True)
        return replay_html(record, note=note)
    return replay_html(record, champion.win_chances, "The champion's estimate of who wins")
