"""`anachrony arena`: duplicate matches between agents."""

from functools import partial

from anachrony_app.commands import measuring, options
from anachrony_app.commands.groups import with_groups
from anachrony_app.commands.review import ReviewFlag, reviewing
from anachrony_app.packages import require_ours


@with_groups(without=options.SOLO_ONLY)
def arena(
    agents: measuring.Agents,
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

    config = measuring.config_for(agents, schedule.players, game)
    measure = partial(
        arena, *agents, config=config, games=schedule.games, seed=schedule.seed, **vars(deciding)
    )
    with reviewing(run, wanted=review) as run:
        measuring.report(measure, run, [*agents, game.components])
