"""Writing the features of the Main board, the tiles on offer and the Timeline."""

from anachrony_env.encoding.features.fields import (
    EraFeatures,
    Features,
    OfferFeatures,
    TableFeatures,
)
from anachrony_env.encoding.features.seats import byte
from anachrony_env.native.record import NONE, copy
from anachrony_env.rules import names
from anachrony_env.rules.box import Box, Card
from anachrony_env.rules.breakthroughs import has_breakthroughs_for
from anachrony_env.rules.capital import is_free
from anachrony_env.rules.holdings import board_of, holds_tile
from anachrony_env.rules.modules import adventures, alternate_timeline, doomsday, guardians
from anachrony_env.rules.names import COLUMNS, ERAS, Asset, Option, Row, Tracker
from anachrony_env.rules.payments import spendable_water
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.stacks import secondary_top
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.vocabulary import Do

FACE_UP, WITHIN_REACH = 1, 2


def write_board(game: State, box: Box, seat: int, view: Features) -> None:
    write_table(game, view.table)
    write_hexes(game, box, seat, view)
    write_owned_tiles(game, seat, view)
    for row in range(len(Row)):
        write_price(game, box, game.players[seat], row, view.offers[row])
        stacks = game.stacks[row]
        for place, tile in enumerate((stacks.primary, secondary_top(stacks))):
            if tile != NONE:
                view.tiles[tile].on_offer = WITHIN_REACH
                write_building(box.cards[tile], place, view.offers[row])
    for era, tile in enumerate(game.superprojects, 1):
        write_era(game, box, seat, era, view.eras[era - 1])
        if tile != NONE:
            view.tiles[tile].on_offer = WITHIN_REACH if era == game.players[seat].focus else FACE_UP
    if game.options != 0:
        write_modules(game, box, seat, view.table)


def write_table(game: State, view: TableFeatures) -> None:
    view.era = game.era
    view.phase[game.phase] = True
    view.eras_to_impact = 0 if game.impacted else game.impact_after - game.era + 1
    copy(view.recruit_pool, game.recruit_pool)
    copy(view.mine_pool, game.mine_pool)


def write_hexes(game: State, box: Box, seat: int, view: Features) -> None:
    table = view.table
    for index, space in enumerate(game.hexes):
        shown = view.hexes[index]
        shown.free = is_free(game, index)
        shown.own = space.occupant == seat
        if space.collapsing == NONE:
            shown.water = box.main.hex_water[index]
        elif not space.closed:
            shown.collapsing[space.collapsing % names.COLLAPSING_TILES_PER_ACTION] = True
            table.hexes_to_collapse += shown.free
        if index < names.CAPITAL_HEXES:
            table.free_hexes[index // names.HEXES_PER_ACTION] += shown.free
    table.is_last_era = game.era == ERAS or (game.impacted and sum(table.free_hexes) == 0)


def write_owned_tiles(game: State, seat: int, view: Features) -> None:
    for other in range(game.seat_count):
        owner = game.players[other]
        for index, spot in enumerate(owner.spots):
            if not holds_tile(owner, index):
                continue
            tile = view.tiles[spot.tile]
            tile.taken = other != seat
            tile.owned = other == seat and not spot.anomaly
            tile.ready = tile.owned and not owner.used[spot.tile]
    for superproject in game.opponent.superprojects:
        if superproject != NONE:
            view.tiles[superproject].taken = seat < game.player_count


def write_price(game: State, box: Box, me: Player, row: int, view: OfferFeatures) -> None:
    spot = me.holdings.next_spot[row]
    if spot == NONE or me.path == NONE:
        view.columns_taken = COLUMNS
        return
    view.columns_taken = spot - row * COLUMNS
    copy(view.cost, board_of(game, box, me).spot_costs[spot])
    for asset in range(len(Asset)):
        view.lacking[asset] = max(0, view.cost[asset] - me.stock[asset])
    view.shortfall = sum(view.lacking)


def write_building(card: Card, place: int, view: OfferFeatures) -> None:
    view.shown[place] = True
    view.vp[place] = card.vp
    view.takes[place] = byte(sum(card.action.cost.assets) + card.action.cost.commons)
    for index in range(card.action.script.count):
        effect = card.action.script.effects[index]
        if effect.kind == Do.GAIN:
            view.gives[place] += effect.amount


def write_era(game: State, box: Box, seat: int, era: int, view: EraFeatures) -> None:
    me, tile = game.players[seat], game.superprojects[era - 1]
    view.is_past, view.is_present, view.in_focus = era < game.era, era == game.era, era == me.focus
    if tile != NONE:
        cost = box.blueprints[tile - names.FIRST_SUPERPROJECT].cost
        view.superproject = True
        view.vp = box.cards[tile].vp
        copy(view.cost, cost.assets)
        view.workers = sum(cost.workers) + cost.any_workers
        for asset in range(len(Asset)):
            view.shortfall += max(0, cost.assets[asset] - me.stock[asset])
        view.has_breakthroughs = has_breakthroughs_for(box, me, tile)
    experiment = game.doomsday.experiments[era - 1]
    if experiment != NONE:
        view.experiment_vp = box.doomsday.experiments[experiment].vp
        view.experiment_met = me.path != NONE and doomsday.can_complete(game, box, seat, experiment)
    view.marker = game.chronossus.markers[era - 1]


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
