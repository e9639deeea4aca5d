"""`anachrony arena`: duplicate matches between agents."""

from functools import partial
from pathlib import Path
from typing import Annotated

from anachrony_app.commands import measuring, options
from anachrony_app.commands.groups import with_groups
from anachrony_app.commands.review import ReviewFlag, reviewing
from anachrony_app.packages import require_ours


@with_groups(without=options.SOLO_ONLY)
def arena(
    agents: measuring.Agents,
    html: Annotated[Path | None, options.option("--html", "Write a report.", "FILE")] = None,
    picture: Annotated[
        Path | None, options.option("--picture", "Draw the head-to-head matrix.", "FILE.svg")
    ] = None,
    *,
    schedule: measuring.ScheduleFlags,
    game: options.GameOptions,
    run: measuring.RunFlags,
    deciding: measuring.DecidingFlags,
    review: ReviewFlag = False,
) -> None:
    """Play agents against each other on the same seeds, with seats and Paths rotated."""
    require_ours("agents")
    from agents.measuring import arena
    from agents.measuring.reports.head_to_head import check_picture

    if picture:
        check_picture(picture, has_matrix=len({*agents}) > 1)
    config = measuring.config_for(agents, schedule.players, game)
    measure = partial(
        arena, *agents, config=config, games=schedule.games, seed=schedule.seed, **vars(deciding)
    )
    with reviewing(run, wanted=review) as run:
        measuring.report(measure, run, [*agents, game.components], html, picture)
