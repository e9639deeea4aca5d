"""The Evacuation Action."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.box import Box
from anachrony_env.rules.counts import count, meets
from anachrony_env.rules.holdings import perk
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Perk


def meets_evacuation_condition(game: State, box: Box, seat: int) -> bool:
    me = game.players[seat]
    needs = box.evacuations[me.evacuation].needs
    return perk(me, Perk.RESCUE_PODS) > 0 or meets(game, box, seat, needs)


def can_evacuate(game: State, box: Box, seat: int) -> bool:
    if not game.impacted or game.players[seat].evacuated:
        return False
    return meets_evacuation_condition(game, box, seat)


def evacuation_vp(game: State, box: Box, seat: int) -> int:
    """What the player would score by evacuating now."""
    printed = box.evacuations[game.players[seat].evacuation]
    sets = NONE
    for quota in printed.reward_per:
        if quota.count != NONE:
            held = max(0, count(game, box, seat, quota.count)) // max(1, quota.amount)
            sets = held if sets == NONE else min(sets, held)
    vp = printed.vp + max(0, sets) * printed.reward_vp
    evacuated = 0
    for player in game.players:
        evacuated += player.evacuated
    if evacuated == game.seat_count - 1:
        vp -= box.main.evacuation_penalty
    return min(box.main.evacuation_limit, max(0, vp))


def evacuate(game: State, box: Box, seat: int) -> None:
    game.players[seat].evacuation_vp = evacuation_vp(game, box, seat)
    game.players[seat].evacuated = True
