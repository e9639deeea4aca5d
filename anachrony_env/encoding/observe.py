"""Writing the base block of an observation, and the action mask."""

from anachrony_env.encoding.observe_options import observe_options, relative
from anachrony_env.encoding.views import FULL, BaseView, DecisionView, Mask, SeatView, TableView
from anachrony_env.native.record import NONE, Int8s, clear, copy, overlay, size_of
from anachrony_env.native.vectors import bits_of, column, places_of, store, vector
from anachrony_env.rules import first_encoding as first
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import is_chance
from anachrony_env.rules.holdings import holds_tile
from anachrony_env.rules.moves import ACTION_COUNT, WARP_FIRST, WARP_SECOND
from anachrony_env.rules.names import (
    CAPITAL_HEXES,
    CARDS,
    COLLAPSING_TILES_PER_ACTION,
    COLUMNS,
    FIRST_LEADER,
    FIRST_SUPERPROJECT,
    FORCE_WORKERS,
    SUPPLY,
    Phase,
    Row,
    Side,
    Suit,
)
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.stacks import secondary_top
from anachrony_env.rules.state import Player, State

BASE_SIZE = size_of(BaseView)
SPOT_BITS = 16
"""Room in an integer for one seat's spots."""
# The base block shows only what encoding 1 had.
OPTIONS, TILES, DECISIONS, NOUNS = map(
    len, (first.OPTIONS, first.TILES, first.DECISIONS, first.GOODS)
)
CARD_PLACES = tuple(first.CARDS.index(card) if card in first.CARDS else NONE for card in CARDS)


def is_to_move(game: State, seat: int) -> bool:
    return game.phase != Phase.OVER and not is_chance(game) and game.task.seat == seat


def observe(game: State, box: Box, seat: int, buffer: Int8s, offset: int) -> None:
    """Write what `seat` knows into `buffer`, from `offset` on."""
    view = overlay(BaseView, buffer, offset)
    clear(view)
    built = 0
    for other in range(game.seat_count):
        theirs = view.seats[relative(game, seat, other)]
        observe_seat(game, other, theirs)
        built |= observe_spots(game.players[other], theirs) << other * SPOT_BITS
    # One loop for all seats, because the processor cannot predict where such a loop ends.
    for place in places_of(built):
        other, spot = place // SPOT_BITS, place % SPOT_BITS
        observe_tile(game.players[other], spot, view.seats[relative(game, seat, other)])
    observe_roles(game, seat, view)
    observe_table(game, seat, view.table)
    observe_decision(game, seat, view.decision)
    if game.options != 0:
        observe_options(game, box, seat, buffer, offset + BASE_SIZE)


def write_mask(game: State, seat: int, buffer: Int8s, offset: int, size: int) -> None:
    clear(overlay(Mask, buffer, offset))
    for added in range(offset + ACTION_COUNT, offset + size):
        buffer[added] = 0
    if is_to_move(game, seat):
        for index in range(game.legal_count):
            buffer[offset + game.legal[index]] = 1


def observe_roles(game: State, seat: int, view: BaseView) -> None:
    mover, on_turn = max(game.task.seat, 0), max(game.turn_seat, 0)
    view.seats[relative(game, seat, mover)].to_move = is_to_move(game, mover)
    view.seats[relative(game, seat, on_turn)].on_turn = game.turn_seat != NONE
    view.seats[relative(game, seat, game.first_player)].first_player = True


def observe_seat(game: State, seat: int, view: SeatView) -> None:
    me = game.players[seat]
    view.present = True
    view.passed = me.passed
    if me.path != NONE:
        view.path[me.path] = True
    if me.leader != NONE:
        view.leader[me.leader] = True
        view.used_leader = me.used[FIRST_LEADER + me.leader]
    if me.evacuation != NONE:
        view.evacuation[me.evacuation] = True
    view.evacuated = me.evacuated
    view.evacuation_vp = me.evacuation_vp
    store(view.stock, vector(me.stock))
    store(view.active, vector(me.active))
    store(view.tired, vector(me.tired))
    copy(view.busy, me.busy)
    view.vp = min(me.vp, FULL)
    view.paradoxes = me.paradoxes
    view.anomaly_due = me.anomaly_due
    view.morale = me.morale
    view.time_travel = me.time_travel
    view.focus = game.era - me.focus
    view.powered = me.powered[Suit.EXOSUIT]
    view.deployed = me.deployed[Suit.EXOSUIT]
    copy(view.filled_slots, me.filled_slots)
    copy(view.warps, me.warps)
    view.has_sealed = me.sealed_warp != NONE
    copy(view.breakthroughs, me.breakthroughs)
    view.used_supply = me.used[SUPPLY]
    view.used_force_workers = me.used[FORCE_WORKERS]


def observe_spots(me: Player, view: SeatView) -> int:
    """Return one bit for each spot with a tile to show."""
    for row in range(len(Row)):
        next_spot = me.holdings.next_spot[row]
        view.next_spot[row] = COLUMNS if next_spot == NONE else next_spot - row * COLUMNS
    store(view.spot_anomaly, vector(column(me.spots, "anomaly")))
    tiles = vector(column(me.spots, "tile"))
    is_built = tiles != NONE
    if bits_of(is_built) == 0:
        return 0
    is_shown = is_built & (tiles < TILES)
    store(view.spot_tile, is_shown * (tiles + 1))
    store(view.spot_worker, is_built * (vector(column(me.spots, "worker")) + 1))
    return bits_of(is_shown)


def observe_tile(me: Player, index: int, view: SeatView) -> None:
    if holds_tile(me, index):
        spot = me.spots[index]
        view.tiles[spot.tile] = 2 - int(spot.anomaly | me.used[spot.tile])


def observe_table(game: State, seat: int, view: TableView) -> None:
    if game.options != 0:
        for option in range(OPTIONS):
            view.options[option] = is_on(game, option)
    view.side_b = game.side == Side.B
    view.era[game.era - 1] = True
    view.phase[game.phase] = True
    view.impact_after = game.impact_after
    view.impacted = game.impacted
    occupants = vector(column(game.hexes, "occupant"))
    store(view.hex_free, (occupants == NONE) & ~vector(column(game.hexes, "closed")))
    clockwise = occupants - seat + (occupants < seat) * game.seat_count
    store(view.hex_occupant, (occupants != NONE) * (clockwise + 1))
    if game.impacted:
        for space in range(CAPITAL_HEXES):
            tile = game.hexes[space].collapsing
            if tile != NONE:
                view.collapsing[space][tile % COLLAPSING_TILES_PER_ACTION] = True
    copy(view.recruit_pool, game.recruit_pool)
    copy(view.mine_pool, game.mine_pool)
    if game.recruit_card != NONE:
        view.recruit_card[game.recruit_card] = True
    copy(view.recruit_cards_drawn, game.recruit_cards_drawn)
    copy(view.mine_cards_drawn, game.mine_cards_drawn)
    copy(view.conditions, game.conditions)
    copy(view.breakthrough_supply, game.breakthrough_supply)
    observe_offers(game, seat, view)


def observe_offers(game: State, seat: int, view: TableView) -> None:
    for stacks in game.stacks:
        for tile in (stacks.primary, secondary_top(stacks)):
            if tile != NONE:
                view.on_offer[tile] = True
        for place in range(stacks.secondary_count):
            view.stack_place[stacks.secondary[place]] = stacks.secondary_count - place
        for place in range(stacks.returned_count):
            view.stack_place[stacks.returned[place]] = -1 - place
    focus, tiles = game.players[seat].focus, vector(game.superprojects)
    for place in places_of((tiles != NONE) & (tiles < TILES)):
        view.superproject_era[game.superprojects[place] - FIRST_SUPERPROJECT] = place + 1
        view.on_offer[game.superprojects[place]] = place + 1 == focus


def observe_decision(game: State, seat: int, view: DecisionView) -> None:
    task = game.task
    if game.phase != Phase.OVER and not is_chance(game):
        if task.kind < DECISIONS:
            view.kind[task.kind] = True
        view.amount = task.amount if task.warp_set == NONE else task.warp_set
        view.optional = task.optional
        if NONE < task.what < NOUNS:
            view.noun[task.what] = True
        if task.worker != NONE:
            view.worker[task.worker] = True
        if task.card != NONE and CARD_PLACES[task.card] != NONE:
            view.card[CARD_PLACES[task.card]] = True
    for index in range(game.depth):
        if game.stack[index].kind < DECISIONS:
            view.queued[game.stack[index].kind] += 1
    view.water_paid = game.water_paid
    copy(view.bill, game.bill)
    if game.dice.shape != NONE:
        view.shape_die[game.dice.shape] = True
    if game.dice.icon != NONE:
        view.icon_die[game.dice.icon] = True
    sealed = game.players[seat].sealed_warp
    if sealed != NONE:
        for tile in (WARP_FIRST[sealed], WARP_SECOND[sealed]):
            if tile != NONE:
                view.own_warp[tile] = True
