"""The score sheet. Before the end it shows what the holdings would score as they stand."""

from anachrony_env.native.record import Array, Record, array, flag, scratch
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.breakthroughs import count_shape
from anachrony_env.rules.counts import count
from anachrony_env.rules.holdings import board_of, holds_tile, is_building, perk
from anachrony_env.rules.names import (
    CONDITIONS,
    MORALE_SPACES,
    SPOTS,
    Asset,
    Phase,
    Score,
    Shape,
    WarpTile,
)
from anachrony_env.rules.payments import commons
from anachrony_env.rules.seats import is_player
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.time_travel import can_repay
from anachrony_env.rules.vocabulary import Count, Perk


def tile_vp(box: Box, me: Player, buildings: bool) -> int:
    total = 0
    for spot in range(len(SPOTS)):
        if holds_tile(me, spot) and is_building(me.spots[spot].tile) == buildings:
            total += box.cards[me.spots[spot].tile].vp
    return total


def breakthrough_vp(box: Box, me: Player) -> int:
    circles = count_shape(me, Shape.CIRCLE)
    triangles = count_shape(me, Shape.TRIANGLE)
    squares = count_shape(me, Shape.SQUARE)
    singles = (circles + triangles + squares) * box.main.breakthrough_vp
    return singles + min(circles, triangles, squares) * box.main.shape_set_vp


def morale_vp(game: State, box: Box, me: Player) -> int:
    vp = board_of(game, box, me).morale_vp[me.morale]
    if me.morale == MORALE_SPACES - 1:
        vp += perk(me, Perk.TOP_MORALE_VP)
    return max(0, vp) if perk(me, Perk.ENDORPHINS) > 0 else vp


def timeline_vp(box: Box, me: Player) -> int:
    total = 0
    for tile in range(len(WarpTile)):
        if me.warps[tile] != 0 and not can_repay(box, me, tile):
            total += box.main.warp_vp
    return total


def leads_in(game: State, box: Box, seat: int, kind: int) -> bool:
    mine = count(game, box, seat, kind)
    for other in range(game.player_count):
        if other != seat and count(game, box, other, kind) > mine:
            return False
    return True


class Majorities(Record):
    """The Endgame Conditions in play that one seat leads in."""

    led: Array[bool] = array(CONDITIONS, flag())


def endgame_vp(game: State, box: Box, seat: int, majorities: Majorities) -> int:
    total = hooks.SCORE_OBJECTIVES(game.options, game, box)
    for condition, is_led in enumerate(majorities.led):
        total += box.conditions[condition].vp * is_led
    has_missed = sum(majorities.led) < sum(game.conditions)
    return total + (perk(game.players[seat], Perk.SPARE_CONDITION) if has_missed else 0)


def condition_vp(game: State, box: Box, seat: int) -> int:
    majorities = scratch(Majorities)
    for condition, in_play in enumerate(game.conditions):
        if in_play:
            majorities.led[condition] = leads_in(game, box, seat, box.conditions[condition].count)
    return endgame_vp(game, box, seat, majorities)


def score(game: State, box: Box, seat: int, category: int) -> int:
    me = game.players[seat]
    if game.phase == Phase.SETUP:
        return 0
    if not is_player(game, seat):
        return hooks.OPPONENT_SCORE(game.options, game, box, category)
    match category:
        case Score.BUILDINGS:
            return tile_vp(box, me, buildings=True)
        case Score.SUPERPROJECTS:
            bonus = count(game, box, seat, Count.SUPERPROJECTS) * perk(me, Perk.SUPERPROJECT_VP)
            return tile_vp(box, me, buildings=False) + bonus
        case Score.ANOMALIES:
            each = box.main.anomaly_vp + perk(me, Perk.ANOMALY_VP)
            return count(game, box, seat, Count.ANOMALIES) * each
        case Score.TIME_TRAVEL:
            bonus = me.time_travel * perk(me, Perk.TIME_TRAVEL_VP)
            return board_of(game, box, me).time_travel_vp[me.time_travel] + bonus
        case Score.MORALE:
            return morale_vp(game, box, me)
        case Score.VP_TOKENS:
            return me.vp
        case Score.EVACUATION:
            return me.evacuation_vp
        case Score.BREAKTHROUGHS:
            return breakthrough_vp(box, me)
        case Score.TIMELINE:
            return timeline_vp(box, me)
    return condition_vp(game, box, seat)


def total_score(game: State, box: Box, seat: int) -> int:
    total = 0
    for category in range(len(Score)):
        total += score(game, box, seat, category)
    return total


def wins_tie(me: Player, other: Player) -> bool:
    """Water breaks a tie on VP, and then Resources do."""
    if me.stock[Asset.WATER] != other.stock[Asset.WATER]:
        return me.stock[Asset.WATER] > other.stock[Asset.WATER]
    return resources(me) > resources(other)


def resources(me: Player) -> int:
    return commons(me) + me.stock[Asset.NEUTRONIUM]
