"""Counting what a player has, for every condition in the game."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.box import Box, Quota
from anachrony_env.rules.breakthroughs import breakthrough_of, count_shape
from anachrony_env.rules.holdings import board_of, holds_tile, is_building, is_empty
from anachrony_env.rules.names import COLUMNS, SPOTS, Row, Shape, Suit, Worker
from anachrony_env.rules.paradox import warps_on
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.vocabulary import Count


def count_workers(me: Player, worker: int) -> int:
    """Active, Tired and busy ones."""
    total = me.active[worker] + me.tired[worker]
    for busy in me.busy:
        total += busy[worker]
    return total


def count_row(me: Player, row: int) -> int:
    total = 0
    for spot in range(row * COLUMNS, (row + 1) * COLUMNS):
        total += is_building(me.spots[spot].tile)
    return total


def count_on_spots(box: Box, me: Player, kind: int) -> int:
    total = 0
    for index in range(len(SPOTS)):
        spot = me.spots[index]
        if kind == Count.ANOMALIES:
            total += spot.anomaly
        elif kind == Count.OCCUPIED_SPOTS:
            total += not is_empty(spot)
        elif kind == Count.BUILDINGS:
            total += is_building(spot.tile)
        elif holds_tile(me, index):
            if kind == Count.SUPERPROJECTS:
                total += not is_building(spot.tile)
            else:
                total += box.cards[spot.tile].range
    return total


def count(game: State, box: Box, seat: int, kind: int) -> int:
    me = game.players[seat]
    total = 0
    if kind <= Count.ENERGY_CORES:
        return me.stock[kind]
    if kind <= Count.GENIUSES:
        return count_workers(me, kind - Count.SCIENTISTS)
    if kind <= Count.LABS:
        return count_row(me, kind - Count.POWER_PLANTS)
    if kind <= Count.SOCIETY_ICONS:
        for shape in range(len(Shape)):
            total += me.breakthroughs[breakthrough_of(shape, kind - Count.TIME_TRAVEL_ICONS)]
        return total
    match kind:
        case Count.WORKERS:
            for worker in range(len(Worker)):
                total += count_workers(me, worker)
            return total
        case Count.BREAKTHROUGHS:
            return sum(me.breakthroughs)
        case Count.MORALE:
            return me.morale
        case Count.MORALE_VP:
            return board_of(game, box, me).morale_vp[me.morale]
        case Count.TIME_TRAVELS:
            return me.time_travel
        case Count.UNUSED_WARP_TILES:
            return warps_on(me, 0)
        case Count.POWERED_EXOSUITS:
            return sum(me.powered)
        case Count.EXPERIMENTS:
            return me.experiments
        case Count.ADVENTURES:
            return me.adventures
        case Count.GUARDIANS:
            return me.suits[Suit.GUARDIAN]
        case Count.CIRCLES | Count.TRIANGLES | Count.SQUARES:
            return count_shape(me, kind - Count.CIRCLES)
        case Count.BUILDINGS_OF_ONE_TYPE:
            for row in range(len(Row)):
                total = max(total, count_row(me, row))
            return total
    return count_on_spots(box, me, kind)


def meets(game: State, box: Box, seat: int, quota: Quota) -> bool:
    return quota.count == NONE or count(game, box, seat, quota.count) >= quota.amount
