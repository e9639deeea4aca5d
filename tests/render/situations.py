"""Positions for the tests of words and logs."""

import anachrony_env as an
from anachrony_env.render import words
from anachrony_env.rules.vocabulary import Do


def first_turn(players=2, manual_chance=False, **options):
    """Seat 0's first turn, with one Exosuit. Edit its state and then call `refresh`."""
    leaders = ["zaida", "cornella", "samira", "amena"][:players]
    game = an.Game(an.GameConfig(players, leaders=leaders, **options), seed=0)
    while game.state.task.kind != Do.TURN or game.seat != 0:
        if game.state.task.kind == Do.WARP:
            game.step("warp nothing")
        else:
            is_powered = any(game.state.players[game.seat].powered)
            game.step("finish powering up" if is_powered else "power up exosuit")
    game.state.manual_chance = manual_chance
    return game, game.state.players[0]


def text_of(game, name):
    game.refresh()
    return words.move_text(game, an.action_id(name))
