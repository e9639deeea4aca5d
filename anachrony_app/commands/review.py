"""`anachrony review`, and the `--review` of `solo` and `arena`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from anachrony_app.commands import measuring, options
from anachrony_app.commands.groups import with_groups
from anachrony_app.commands.options import option
from anachrony_app.packages import require_ours

if TYPE_CHECKING:
    from agents import Review

SAMPLED_GAMES = 24
SAMPLED_ROLLOUTS = 8
"""Habits show better in more games than in more rollouts."""

ReviewFlag = Annotated[
    bool, typer.Option("--review", help=f"Then review up to {SAMPLED_GAMES} games of each agent.")
]


@with_groups(without=("csv",))
def review(
    records: Annotated[
        list[Path], typer.Argument(metavar="RECORD...", help="A game record, or a folder of them.")
    ],
    agent: Annotated[
        str | None, option("--agent", "The judge: a value network, or a search over one.", "AGENT")
    ] = None,
    player: Annotated[
        list[str] | None, option("--player", "Only this player. It may be repeated.", "NAME")
    ] = None,
    games: Annotated[
        int | None, option("--games", "Only a sample of so many games of each player.", "N")
    ] = None,
    rollouts: Annotated[
        int | None, option("--rollouts", "For each decision. By default 16.", "N")
    ] = None,
    seed: Annotated[int, typer.Option("--seed", help="Of the rollouts and the sample.")] = 0,
    threads: options.Threads = None,
    ray: Annotated[str | None, option("--ray", "Review on this Ray cluster.", "ADDRESS")] = None,
    every_move: Annotated[
        bool, typer.Option("--every-move", help="List all decisions, not only the mistakes.")
    ] = False,
    html: Annotated[
        Path | None, option("--html", "Write one game's replay, with its mistakes.", "FILE")
    ] = None,
    *,
    output: measuring.OutputFlags,
) -> None:
    """Find the mistakes, the costliest habits and the luck in recorded games."""
    require_ours("agents")
    import agents
    from agents.matches.luck import JUDGE
    from agents.reviewing.page import replay_page
    from agents.reviewing.run import ROLLOUTS, by_name
    from anachrony_env import AnachronyError
    from anachrony_env.io.paths import as_path, unused
    from anachrony_env.io.writing import write_atomically

    named = by_name(records)
    if html and len(named) > 1:
        raise AnachronyError("--html: a page shows one game, so give one record")
    measuring.check_writable([path for path in (output.save, html) if path], [*named, agent])
    judge = agents.load(JUDGE if agent is None else agent)

    def show(found: "Review") -> None:
        typer.echo(
            found.to_json() if output.as_json else found.written_as(output.markup, every_move)
        )

    try:
        found = agents.review(
            named,
            judge,
            players=player,
            games=games,
            rollouts=ROLLOUTS if rollouts is None else rollouts,
            seed=seed,
            threads=threads,
            ray=ray,
        )
    except BaseException as stop:
        if part := getattr(stop, "review", None):
            show(part)
            _save(part, output.save and unused(as_path(output.save)))  # a part replaces no file
        raise
    show(found)
    _save(found, output.save)
    if html:
        (record,) = named.values()
        write_atomically(html, replay_page(record, found, judge))
        typer.echo(f"Wrote {html}", err=True)


def _save(found: "Review", path: Path | None) -> None:
    if path:
        found.save(path)
        typer.echo(f"Wrote {path}", err=True)


@contextmanager
def reviewing(run: measuring.RunFlags, wanted: bool) -> Iterator[measuring.RunFlags]:
    """Yields the flags of a run that keeps its records, and then reviews a sample of them."""
    if not wanted:
        yield run
        return
    with TemporaryDirectory(prefix="anachrony-") as spare:
        folder = run.records or Path(spare)
        try:
            yield replace(run, records=folder)
        except typer.Exit:  # some games failed, and the others still count
            _review_sample(folder, run)
            raise
        _review_sample(folder, run)


def _review_sample(folder: Path, run: measuring.RunFlags) -> None:
    import agents

    if not any(folder.glob("*.json")):
        advice = "to review all games of a resumed run, give it --records from the start"
        typer.echo(f"anachrony: no game was played now, so none is reviewed; {advice}", err=True)
        return
    found = agents.review(
        folder, games=SAMPLED_GAMES, rollouts=SAMPLED_ROLLOUTS, threads=run.threads, ray=run.ray
    )
    # Standard output holds one JSON document or none.
    typer.echo(f"\n{found.written_as(run.markup)}", err=run.as_json)
    if run.records is None:
        advice = "add --records DIR, and run anachrony review on that folder or on one game"
        typer.echo(f"anachrony: to see more, {advice}", err=True)
