"""`anachrony solo`: the solo benchmark, against one opponent or the whole ladder."""

from functools import partial
from typing import Annotated

import typer

from anachrony_app.commands import measuring, options
from anachrony_app.commands.groups import with_groups
from anachrony_app.commands.review import ReviewFlag, reviewing
from anachrony_app.packages import require_ours


@with_groups(without=("paths", "leaders", "evacuations", "difficulty"))
def solo(
    agents: measuring.Agents,
    games: Annotated[
        int | None, typer.Option(help="Games for each agent, on each rung of a ladder.")
    ] = None,
    per_path: Annotated[
        int | None, typer.Option(help="Or: games as each Path at each difficulty.")
    ] = None,
    per_cell: Annotated[
        int | None,
        typer.Option(help="Or: games for each Leader, Evacuation and difficulty."),
    ] = None,
    seed: Annotated[
        int, typer.Option(help="The first seed. Tune on others than the suite's, which start at 0.")
    ] = 0,
    path: Annotated[options.Names, options.names("--path", "Only these Paths.")] = None,
    difficulty: Annotated[
        options.Names,
        options.names("--difficulty", "The original Chronobot: of beginner, normal and expert."),
    ] = None,
    ladder: Annotated[
        bool, typer.Option("--ladder", help="Play all eight rungs of the ladder.")
    ] = False,
    rungs: Annotated[
        options.Names, options.option("--rungs", "Only these rungs of the ladder.", "NUMBER,...")
    ] = None,
    *,
    game: options.GameOptions,
    run: measuring.RunFlags,
    deciding: measuring.DecidingFlags,
    review: ReviewFlag = False,
) -> None:
    """Measure agents against a solo opponent, on a fixed suite of games."""
    require_ours("agents")
    from agents.matches.outcomes import DIFFICULTIES
    from agents.measuring import measurements
    from anachrony_env import AnachronyError
    from anachrony_env.config import PATHS

    if ladder:
        if difficulty or game != options.GameOptions(handicap=game.handicap):
            raise AnachronyError(
                "--ladder sets the opponents, and takes no option of the game but --handicap"
            )
        numbers = [_rung(text) for text in options.listed(rungs)] or None
        suite = partial(measurements.ladder, rungs=numbers, handicap=game.handicap)
    elif rungs:
        raise AnachronyError("--rungs needs --ladder")
    else:
        difficulties = options.listed(difficulty) or DIFFICULTIES
        suite = partial(measurements.solo, difficulties=difficulties, config=game.config(1))
    paths = options.listed(path) or PATHS
    measure = partial(
        suite,
        *agents,
        games=games,
        per_path=per_path,
        per_cell=per_cell,
        paths=paths,
        seed=seed,
        **vars(deciding),
    )
    with reviewing(run, wanted=review) as run:
        measuring.report(measure, run, [*agents, game.components])


def _rung(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a number", param_hint="--rungs") from None
