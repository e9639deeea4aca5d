"""The Evacuation Action."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.box import Box, Evacuation
from anachrony_env.rules.counts import count_towards, fills
from anachrony_env.rules.holdings import perk
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.vocabulary import Perk


def meets_evacuation_condition(game: State, box: Box, seat: int) -> bool:
    me = game.players[seat]
    needs = box.evacuations[me.evacuation].needs
    return is_enough_to_evacuate(box, me, count_towards(game, box, seat, needs))


def is_enough_to_evacuate(box: Box, me: Player, held: int) -> bool:
    return perk(me, Perk.RESCUE_PODS) > 0 or fills(box.evacuations[me.evacuation].needs, held)


def can_evacuate(game: State, box: Box, seat: int) -> bool:
    if not game.impacted or game.players[seat].evacuated:
        return False
    return meets_evacuation_condition(game, box, seat)


def evacuation_vp(game: State, box: Box, seat: int) -> int:
    """What the player would score by evacuating now."""
    printed = box.evacuations[game.players[seat].evacuation]
    first = count_towards(game, box, seat, printed.reward_per[0])
    second = count_towards(game, box, seat, printed.reward_per[1])
    return evacuation_vp_with(box, printed, first, second, is_one_left_to_evacuate(game))


def is_one_left_to_evacuate(game: State) -> bool:
    evacuated = 0
    for player in game.players:
        evacuated += player.evacuated
    return evacuated == game.seat_count - 1


def evacuation_vp_with(box: Box, card: Evacuation, first: int, second: int, is_last: bool) -> int:
    """What a card scores for a player who has so many of the two things that it rewards."""
    sets = NONE
    for place, quota in enumerate(card.reward_per):
        if quota.count != NONE:
            held = max(0, second if place else first) // max(1, quota.amount)
            sets = held if sets == NONE else min(sets, held)
    vp = card.vp + max(0, sets) * card.reward_vp - is_last * box.main.evacuation_penalty
    return min(box.main.evacuation_limit, max(0, vp))


def evacuate(game: State, box: Box, seat: int) -> None:
    game.players[seat].evacuation_vp = evacuation_vp(game, box, seat)
    game.players[seat].evacuated = True
