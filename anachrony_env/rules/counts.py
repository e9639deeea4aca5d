"""Counting what a player has, for every condition in the game."""

from anachrony_env.native.record import NONE
from anachrony_env.native.vectors import column, sum_of, vector
from anachrony_env.rules.box import Box, Quota
from anachrony_env.rules.breakthroughs import breakthrough_of, count_shape
from anachrony_env.rules.holdings import holds_tile, is_building, is_empty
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


def count_anomalies(me: Player) -> int:
    return sum_of(vector(column(me.spots, "anomaly")))


def counts_tiles(kind: int) -> bool:
    return kind in (Count.BUILDINGS, Count.SUPERPROJECTS, Count.TIME_TRAVEL_RANGE)


def count_of_tile(box: Box, tile: int, kind: int) -> int:
    """What one of a player's tiles adds to such a count."""
    if kind == Count.TIME_TRAVEL_RANGE:
        return box.cards[tile].range
    return is_building(tile) == (kind == Count.BUILDINGS)


def count(game: State, box: Box, seat: int, kind: int) -> int:
    return count_owned(box, game.side, game.players[seat], kind)


def count_owned(box: Box, side: int, me: Player, kind: int) -> int:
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
        case Count.ANOMALIES:
            return count_anomalies(me)
        case Count.OCCUPIED_SPOTS:
            for spot in me.spots:
                total += not is_empty(spot)
            return total
        case Count.BREAKTHROUGHS:
            return sum(me.breakthroughs)
        case Count.MORALE:
            return me.morale
        case Count.MORALE_VP:
            return 0 if me.path == NONE else box.boards[side][me.path].morale_vp[me.morale]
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
    for index in range(len(SPOTS)):
        if holds_tile(me, index):
            total += count_of_tile(box, me.spots[index].tile, kind)
    return total


def count_towards(game: State, box: Box, seat: int, quota: Quota) -> int:
    return 0 if quota.count == NONE else count(game, box, seat, quota.count)


def fills(quota: Quota, held: int) -> bool:
    return quota.count == NONE or held >= quota.amount


def meets(game: State, box: Box, seat: int, quota: Quota) -> bool:
    return fills(quota, count_towards(game, box, seat, quota))
