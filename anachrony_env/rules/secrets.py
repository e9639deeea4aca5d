"""Redrawing what a seat cannot see: the random streams, sealed Warps and draft hands."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import refresh
from anachrony_env.rules.moves import WARP_SETS
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.streams import draw_secret, redraw_streams
from anachrony_env.rules.warp import can_warp


def random_warp(game: State, box: Box, me: Player) -> int:
    choice = draw_secret(game, len(WARP_SETS))
    while not can_warp(box, me, choice):
        choice = draw_secret(game, len(WARP_SETS))
    return choice


def determinize(game: State, box: Box, seat: int, seed: int) -> None:
    """Afterwards the state depends only on `seed` and on what `seat` knows.

    Only a game that was itself redrawn from `seed` gets another draw, since that one is its own.
    """
    redraw_streams(game, seed)
    for other in range(game.player_count):
        player = game.players[other]
        if other != seat and player.sealed_warp != NONE:
            player.sealed_warp = random_warp(game, box, player)
    hooks.REDRAW_SECRETS(game.options, game, box, seat)
    refresh(game, box)
