"""The score sheet. Before the end it shows what the holdings would score as they stand."""

from anachrony_env.rules import hooks
from anachrony_env.rules.box import Board, Box
from anachrony_env.rules.breakthroughs import count_shape
from anachrony_env.rules.counts import count, count_anomalies
from anachrony_env.rules.holdings import board_of, holds_tile, is_building, perk
from anachrony_env.rules.names import (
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
from anachrony_env.rules.vocabulary import Perk


def vp_of_tile(box: Box, me: Player, tile: int, category: int) -> int:
    """What one of a seat's tiles adds to the line for buildings, or to that for Superprojects."""
    if category == Score.BUILDINGS:
        return is_building(tile) * box.cards[tile].vp
    return (not is_building(tile)) * (box.cards[tile].vp + perk(me, Perk.SUPERPROJECT_VP))


def tiles_vp(box: Box, me: Player, category: int) -> int:
    total = 0
    for spot in range(len(SPOTS)):
        if holds_tile(me, spot):
            total += vp_of_tile(box, me, me.spots[spot].tile, category)
    return total


def breakthrough_vp(box: Box, me: Player) -> int:
    circles = count_shape(me, Shape.CIRCLE)
    triangles = count_shape(me, Shape.TRIANGLE)
    squares = count_shape(me, Shape.SQUARE)
    singles = (circles + triangles + squares) * box.main.breakthrough_vp
    return singles + min(circles, triangles, squares) * box.main.shape_set_vp


def morale_vp(board: Board, me: Player) -> int:
    vp = board.morale_vp[me.morale]
    if me.morale == MORALE_SPACES - 1:
        vp += perk(me, Perk.TOP_MORALE_VP)
    return max(0, vp) if perk(me, Perk.ENDORPHINS) > 0 else vp


def count_unpayable_warps(box: Box, me: Player) -> int:
    total = 0
    for tile in range(len(WarpTile)):
        total += me.warps[tile] != 0 and not can_repay(box, me, tile)
    return total


def timeline_vp(box: Box, unpayable_warps: int) -> int:
    return unpayable_warps * box.main.warp_vp


def leads_in(game: State, box: Box, seat: int, kind: int) -> bool:
    mine = count(game, box, seat, kind)
    for other in range(game.player_count):
        if other != seat and count(game, box, other, kind) > mine:
            return False
    return True


def majorities_vp(me: Player, won: int, has_missed: bool) -> int:
    """What a player scores, given the VP of the Endgame Conditions that it leads in."""
    return won + has_missed * perk(me, Perk.SPARE_CONDITION)


def condition_vp(game: State, box: Box, seat: int) -> int:
    won, has_missed = 0, False
    for condition, in_play in enumerate(game.conditions):
        if in_play and leads_in(game, box, seat, box.conditions[condition].count):
            won += box.conditions[condition].vp
        elif in_play:
            has_missed = True
    objectives = hooks.SCORE_OBJECTIVES(game.options, game, box)
    return majorities_vp(game.players[seat], won, has_missed) + objectives


def own_vp(box: Box, board: Board, me: Player, category: int) -> int:
    """A line that no other seat has a say in, which is any but the Endgame Conditions."""
    match category:
        case Score.ANOMALIES:
            return count_anomalies(me) * (box.main.anomaly_vp + perk(me, Perk.ANOMALY_VP))
        case Score.TIME_TRAVEL:
            bonus = me.time_travel * perk(me, Perk.TIME_TRAVEL_VP)
            return board.time_travel_vp[me.time_travel] + bonus
        case Score.MORALE:
            return morale_vp(board, me)
        case Score.VP_TOKENS:
            return me.vp
        case Score.EVACUATION:
            return me.evacuation_vp
        case Score.BREAKTHROUGHS:
            return breakthrough_vp(box, me)
        case Score.TIMELINE:
            return timeline_vp(box, count_unpayable_warps(box, me))
    return tiles_vp(box, me, category)


def score(game: State, box: Box, seat: int, category: int) -> int:
    me = game.players[seat]
    if game.phase == Phase.SETUP:
        return 0
    if not is_player(game, seat):
        return hooks.OPPONENT_SCORE(game.options, game, box, category)
    if category == Score.ENDGAME_CONDITIONS:
        return condition_vp(game, box, seat)
    return own_vp(box, board_of(game, box, me), me, category)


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
