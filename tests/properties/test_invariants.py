"""The checks must be able to fail, compiled as well as interpreted."""

import pytest

from anachrony_env.native.record import NONE
from anachrony_env.rules.invariants import InvariantError, check_game
from anachrony_env.rules.vocabulary import Do
from anachrony_env.soak import SOAK
from tests.games import EVERYTHING, quiet_config, stops


@pytest.fixture(scope="module")
def midgame():
    games = stops(quiet_config(players=3, **EVERYTHING), seed=2)
    return next(g for g, _ in games if g.state.era == 2 and g.state.task.kind == Do.TURN).clone()


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("players.1.stock.0", -1, "stock"),
        ("players.1.tired.0", -1, "Workers"),
        ("players.0.powered.0", 7, "powered"),
        ("players.0.suits.0", 5, "six Exosuits"),
        ("players.2.suits.1", 6, "Guardians"),
        ("players.2.paradoxes", 9, "paradoxes"),
        ("players.2.warps.0", 3, "warps"),
        ("players.2.experiments", 15, "doomsday.drawn"),
        ("players.2.adventures", 30, "Adventures"),
        ("players.2.sealed_warp", 0, "sealed_warp"),
        ("breakthrough_supply.3", 9, "Breakthroughs"),
        ("stacks.0.primary", NONE, "exactly one place"),
        ("stacks.0.primary", 20, "own type"),
        ("hexes.2.closed", False, "four players"),
        ("impacted", True, "impacted"),
        ("legal_count", 0, "live game"),
        ("legal.1", 0, "offered once"),
        ("task.seat", 3, "belongs to a player"),
    ],
)
def test_a_broken_state_is_noticed(midgame, compiled, place, value, message):
    game, check = midgame.clone(), SOAK.compiled(check_game) if compiled else check_game
    check(game.state, game.box)
    target, (*parents, last) = game.state, place.split(".")
    for part in parents:
        target = target[int(part)] if part.isdigit() else getattr(target, part)
    if last.isdigit():
        target[int(last)] = value
    else:
        setattr(target, last, value)
    with pytest.raises(InvariantError, match=message):
        check(game.state, game.box)
