"""Writing the features of the Main board, the tiles and the Timeline, as the observer sees them."""

import numpy as np

from anachrony_env.encoding.features.board_summaries import (
    WITHIN_REACH,
    HexSummary,
    OfferSummary,
    TimelineSummary,
)
from anachrony_env.encoding.features.cache import FeatureCache
from anachrony_env.encoding.features.fields import Features, TableFeatures
from anachrony_env.native.record import NONE, copy
from anachrony_env.native.vectors import column, places_of, store, sum_of, vector
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import board_of
from anachrony_env.rules.modules import adventures, alternate_timeline, doomsday, guardians
from anachrony_env.rules.names import COLUMNS, ERAS, Asset, Option, Tracker
from anachrony_env.rules.payments import spendable_water
from anachrony_env.rules.seats import has_opponent, is_on, is_player
from anachrony_env.rules.state import Player, State


def write_board(game: State, box: Box, seat: int, cache: FeatureCache, view: Features) -> None:
    me = game.players[seat]
    write_hexes(seat, cache.hexes, view)
    write_table(game, cache.hexes, view.table)
    write_offers(game, box, me, cache.offers, view)
    write_timeline(me, cache.timeline, view)
    store(column(view.eras, "has_breakthroughs"), vector(cache.research[seat].is_enough))
    write_tiles(game, seat, cache, view)
    if game.options != 0:
        write_experiments(game, box, seat, view)
        write_modules(game, box, seat, view.table)


def write_hexes(seat: int, summary: HexSummary, view: Features) -> None:
    copy(view.hexes, summary.shown)
    store(column(view.hexes, "own"), vector(column(summary.hexes, "occupant")) == seat)


def write_table(game: State, hexes: HexSummary, view: TableFeatures) -> None:
    view.era = game.era
    view.phase[game.phase] = True
    view.eras_to_impact = (not game.impacted) * (game.impact_after - game.era + 1)
    view.is_last_era = (game.era == ERAS) | (game.impacted & (sum(hexes.free) == 0))
    view.hexes_to_collapse = hexes.to_collapse
    copy(view.free_hexes, hexes.free)
    copy(view.recruit_pool, game.recruit_pool)
    copy(view.mine_pool, game.mine_pool)


def write_offers(game: State, box: Box, me: Player, summary: OfferSummary, view: Features) -> None:
    copy(view.offers, summary.shown)
    if me.path == NONE:
        for offer in view.offers:
            offer.columns_taken = COLUMNS
        return
    board, stock = board_of(game, box, me), vector(me.stock)
    for row, offer in enumerate(view.offers):
        spot = me.holdings.next_spot[row]
        offer.columns_taken = COLUMNS if spot == NONE else spot - row * COLUMNS
        if spot != NONE:
            copy(offer.cost, board.spot_costs[spot])
            lacking = np.maximum(vector(board.spot_costs[spot]) - stock, 0)
            store(offer.lacking, lacking)
            offer.shortfall = sum_of(lacking)


def write_timeline(me: Player, summary: TimelineSummary, view: Features) -> None:
    copy(view.eras, summary.shown)
    view.eras[me.focus - 1].in_focus = True
    shortfalls = np.maximum(vector(summary.costs[0]) - me.stock[0], 0)
    for asset in range(1, len(Asset)):
        shortfalls += np.maximum(vector(summary.costs[asset]) - me.stock[asset], 0)
    store(column(view.eras, "shortfall"), shortfalls)


def write_tiles(game: State, seat: int, cache: FeatureCache, view: Features) -> None:
    me, owned = game.players[seat], cache.seats[seat].tiles
    copy(view.tiles, cache.tiles.shown)
    for index in places_of(vector(owned) != NONE):
        tile = view.tiles[owned[index]]
        tile.taken, tile.owned = False, not me.spots[index].anomaly
        tile.ready = tile.owned & (not me.used[owned[index]])
    if game.superprojects[me.focus - 1] != NONE:
        view.tiles[game.superprojects[me.focus - 1]].on_offer = WITHIN_REACH
    if has_opponent(game):
        for superproject in game.opponent.superprojects:
            if superproject != NONE:
                view.tiles[superproject].taken = is_player(game, seat)


def write_experiments(game: State, box: Box, seat: int, view: Features) -> None:
    has_path = game.players[seat].path != NONE
    for index, experiment in enumerate(game.doomsday.experiments):
        era = view.eras[index]
        era.marker = game.chronossus.markers[index]
        if experiment != NONE:
            era.experiment_vp = box.doomsday.experiments[experiment].vp
            era.experiment_met = has_path and doomsday.can_complete(game, box, seat, experiment)


def write_modules(game: State, box: Box, seat: int, view: TableFeatures) -> None:
    me = game.players[seat]
    if is_on(game, Option.DOOMSDAY):
        copy(view.trackers, game.doomsday.trackers)
        view.trajectory = doomsday.symbols(game, box, Tracker.SAVE_EARTH)
        view.trajectory -= doomsday.symbols(game, box, Tracker.SEAL_FATE)
        view.is_last_era |= not game.impacted and doomsday.is_at_end(game, box, Tracker.SAVE_EARTH)
        if doomsday.experiment_in_focus(game, me) != NONE:
            view.experiment[doomsday.experiment_in_focus(game, me)] = True
    if is_on(game, Option.PIONEERS):
        write_adventures(game, box, view)
    if is_on(game, Option.GUARDIANS):
        for slot, owner in enumerate(game.guardians.owner):
            view.guardians_left += owner == NONE
            water = spendable_water(game, me)
            view.guardians_affordable += guardians.can_enlist(game, box, seat, slot, water)
    if is_on(game, Option.ALTERNATE_TIMELINE):
        write_warp_slots(game, box, view)


def write_adventures(game: State, box: Box, view: TableFeatures) -> None:
    view.power_slot = adventures.power_slot_bonus(game, box)
    for place in range(game.pioneers.hand_count):
        card = game.pioneers.hand[place]
        view.adventure_odds[card] = 1
        for face in box.pioneers.die:
            view.adventure_odds[card] += (
                game.pioneers.power + face >= box.pioneers.adventures[card].power
            )


def write_warp_slots(game: State, box: Box, view: TableFeatures) -> None:
    tile, free = game.alternate_timeline.tiles[game.era - 1], 0
    if tile == NONE:
        return
    for slot, symbol in enumerate(box.alternate_tiles[tile]):
        view.warp_slots[symbol] += 1
        if free < len(view.next_warp_slots) and not alternate_timeline.is_taken(game, slot):
            view.next_warp_slots[free][symbol] = True
            free += 1
