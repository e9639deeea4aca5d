"""Seeded games in every configuration, for the tests that hold a property over all of them."""

import random
import warnings

import anachrony_env as an
from anachrony_env.rules.names import Phase
from anachrony_env.soak import SOAK, all_configs
from anachrony_env.soak.players import Luck, Style, choose, enrich

EVERYTHING = {
    "modules": ("doomsday", "pioneers", "guardians"),
    "variants": (
        "alternate_timeline",
        "starting_asset_draft",
        "endgame_condition_draft",
        "planned_experiments",
    ),
}


def quiet_config(**options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return an.GameConfig(**options)


def spread(count, seed=0):
    """The plainest and the fullest game for each number of players, then others at random."""
    corners = [quiet_config(players=players) for players in (1, 2, 3, 4)]
    corners += [quiet_config(players=1, board_side="B", difficulty="expert")]
    corners += [quiet_config(players=n, board_side="B", **EVERYTHING) for n in (2, 3, 4)]
    return (corners + random.Random(seed).sample(all_configs(), count))[:count]


def play_on(game, seed, style=Style.EAGER):
    """Yield the game at every stop, the last included, with the move that follows or None."""
    luck, poor = Luck(seed=seed), style == Style.RICH
    while not game.is_over:
        if poor and game.state.phase >= Phase.POWER_UP:
            SOAK.compiled(enrich)(game.state, game.box, luck)
            poor = False
        move = SOAK.compiled(choose)(game.state, luck, style)
        yield game, move
        game.step(move)
    yield game, None


def stops(config, seed, manual_chance=False):
    """The stops of one compiled game. The seed also picks the style of play."""
    return play_on(an.Game(config, seed, "numba", manual_chance), seed, seed % len(Style))


def finished(players=2, seed=0):
    game = an.Game(an.GameConfig(players), seed)
    while not game.is_over:
        game.step(game.legal_actions()[-1])
    return game


def sample(games, every, manual_chance=False):
    """Copies of every so many stops, over a spread of configurations."""
    for seed, config in enumerate(spread(games)):
        for count, (game, _) in enumerate(stops(config, seed, manual_chance)):
            if (count + seed) % every == 0:
                yield game.clone()


def settled(game):
    """The state's bytes, without the stale entries after the end of its list of moves."""
    copy = game.clone()
    copy.refresh()
    return bytes(copy.state)
