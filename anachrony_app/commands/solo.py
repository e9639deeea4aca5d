"""`anachrony solo`: the Chronobot benchmark."""

from functools import partial
from typing import Annotated

import typer

from anachrony_app.commands import measuring, options
from anachrony_app.commands.groups import with_groups
from anachrony_app.packages import require_ours


@with_groups(without=("paths", "leaders", "evacuations", "difficulty"))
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
    path: Annotated[options.Names, options.names("--path", "Only these Paths.")] = None,
    difficulty: Annotated[
        options.Names, options.names("--difficulty", "Of beginner, normal and expert.")
    ] = None,
    *,
    game: options.GameOptions,
    run: measuring.RunFlags,
) -> None:
    """Measure agents against the Chronobot, on a fixed suite of games."""
    require_ours("agents")
    from agents.matches.outcomes import DIFFICULTIES
    from agents.measuring import solo
    from anachrony_env.config import PATHS

    measure = partial(
        solo,
        *agents,
        games=games,
        per_path=per_path,
        per_cell=per_cell,
        paths=options.listed(path) or PATHS,
        difficulties=options.listed(difficulty) or DIFFICULTIES,
        config=game.config(1),
    )
    measuring.report(measure, run, [*agents, game.components])
