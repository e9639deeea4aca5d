"""The Chronossus's Warp phase, with and without the Alternate Timeline."""

from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box, WarpSlot
from anachrony_env.rules.goods import gain_vp
from anachrony_env.rules.modules.alternate_timeline import take_slot
from anachrony_env.rules.names import Option
from anachrony_env.rules.seats import has_challenge, is_on
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.solo.phases import roll_for_warps
from anachrony_env.rules.solo_names import Challenge
from anachrony_env.rules.state import State

BONUS_SLOTS = (WarpSlot.GAIN_VP, WarpSlot.GAIN_MORALE, WarpSlot.LOSE_PARADOX, WarpSlot.DOUBLE)
HARDER_BONUS_VP = 3


@hooks.OPPONENT_WARP.on(Option.CHRONOSSUS)
def warp(game: State, box: Box) -> None:
    """On the Alternate Timeline it rolls later, once the player has chosen."""
    if not is_on(game, Option.ALTERNATE_TIMELINE):
        roll_for_warps(game, box)


@hooks.OPPONENT_PLACES_WARP.on(Option.ALTERNATE_TIMELINE)
def fill_slot(game: State, box: Box, tile: int) -> None:
    if take_slot(game, box, SEAT, tile) in BONUS_SLOTS:
        is_harder = has_challenge(game, Challenge.WARP_BONUS_3VP)
        gain_vp(game.players[SEAT], HARDER_BONUS_VP if is_harder else box.chronossus.warp_bonus_vp)
