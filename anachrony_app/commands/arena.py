"""`anachrony arena`: duplicate matches between agents."""

from functools import partial

from anachrony_app.commands import measuring, options
from anachrony_app.commands.groups import with_groups


@with_groups(without=("difficulty",))
def arena(
    agents: measuring.Agents,
    games: measuring.Games = 960,
    seed: measuring.FirstSeed = 0,
    players: measuring.Players = None,
    *,
    game: options.GameOptions,
    run: measuring.RunOptions,
) -> None:
    """Play agents against each other on the same seeds, with seats and Paths rotated."""
    from agents.measuring import arena

    config = game.config(measuring.seats(agents, players))
    measure = partial(arena, *agents, config=config, games=games, seed=seed)
    measuring.report(measure, run, [*agents, game.components])
