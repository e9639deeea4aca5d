"""`anachrony solo`: the Chronobot benchmark."""

from functools import partial
from typing import Annotated

import typer

from anachrony_app import measuring, options


def solo(
    agents: measuring.Agents,
    games: Annotated[int | None, typer.Option(help="Games for each agent.")] = None,
    per_path: Annotated[
        int | None, typer.Option(help="Or: games as each Path at each difficulty.")
    ] = None,
    per_cell: Annotated[
        int | None,
        typer.Option(help="Or: games for each Leader, Evacuation and difficulty. [default: 20]"),
    ] = None,
    path: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Only these Paths.")
    ] = None,
    difficulty: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Of beginner, normal and expert.")
    ] = None,
    side: options.Side = "A",
    variants: options.Variants = None,
    components: options.Components = None,
    threads: measuring.Threads = None,
    ray: measuring.Ray = None,
    only: measuring.Only = None,
    as_json: measuring.Json = False,
    save: measuring.Save = None,
    csv: measuring.Csv = None,
    records: measuring.Records = None,
) -> None:
    """Measure agents against the Chronobot, on a fixed suite of games."""
    from agents.measuring import solo
    from agents.measuring.outcomes import DIFFICULTIES
    from anachrony_env.config import PATHS

    run = partial(
        solo,
        *agents,
        games=games,
        per_path=per_path,
        per_cell=per_cell,
        paths=options.listed(path) or PATHS,
        difficulties=options.listed(difficulty) or DIFFICULTIES,
        config=options.game_config(1, side=side, variants=variants, components=components),
    )
    measuring.report(
        partial(run, threads=threads, ray=ray, only=only, records=records), as_json, save, csv
    )
