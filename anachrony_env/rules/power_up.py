"""Phase 3: powering up Exosuits, one slot at a time."""

from anachrony_env.native.hints import unrolled
from anachrony_env.native.record import NONE, clear
from anachrony_env.native.vectors import bits_of, column, places_of, vector
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Board, Box, ExosuitSlot
from anachrony_env.rules.goods import can_power, gain_asset
from anachrony_env.rules.holdings import board_of, perk
from anachrony_env.rules.moves import POWER_UP_ACTS, Act, Power
from anachrony_env.rules.names import COMMONS, EXOSUITS, Asset, Exchange, Phase, Suit
from anachrony_env.rules.seats import in_turn_order, is_player
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue, queue_again
from anachrony_env.rules.vocabulary import Do, Perk

ASSET_PAID = (Asset.TITANIUM, Asset.URANIUM, Asset.GOLD, Asset.WATER, Asset.ENERGY_CORE)


@RUN.on(Do.POWER_UP_PHASE)
def power_up_phase(game: State, box: Box, task: Task) -> None:
    game.phase = Phase.POWER_UP
    for place in range(game.seat_count):
        if is_player(game, in_turn_order(game, place)):
            queue(game, Do.POWER_UP, in_turn_order(game, place))
        else:
            hooks.OPPONENT_POWER_UP(game.options, game, box)
    queue(game, Do.WARP_PHASE)


def is_open(game: State, me: Player, slot: ExosuitSlot, index: int) -> bool:
    lost = game.impacted & slot.lost_at_impact & (perk(me, Perk.HARDENED_EXOSUITS) == 0)
    return not (lost | me.filled_slots[index])


def open_slots(game: State, board: Board, me: Player) -> int:
    """One bit for each."""
    slots = 0
    for index, slot in enumerate(board.slots):
        slots |= is_open(game, me, slot, index) << index
    return slots


def price(slot: ExosuitSlot, payment: int) -> int:
    if payment == Power.WATER:
        return slot.water
    return slot.cores if payment == Power.ENERGY_CORE else int(slot.common)


def slots_taking(board: Board, me: Player, payment: int) -> int:
    """One bit for each slot that takes this payment, at a price that the player can afford."""
    cores, water = vector(column(board.slots, "cores")), vector(column(board.slots, "water"))
    common = vector(column(board.slots, "common"))
    if payment == Power.NOTHING:
        return bits_of((cores == 0) & (water == 0) & ~common)
    prices = cores * (payment == Power.ENERGY_CORE) + water * (payment == Power.WATER)
    prices = prices + common * int(payment < COMMONS)
    return bits_of((prices > 0) & (prices <= me.stock[ASSET_PAID[payment]]))


def slot_for(game: State, board: Board, me: Player, payment: int) -> int:
    """The open slot to fill with this payment, or NONE.

    Taking the one with the fewest other prices keeps every later choice open.
    """
    best = NONE
    fewest = len(Power)
    for index in places_of(open_slots(game, board, me) & slots_taking(board, me, payment)):
        slot = board.slots[index]
        prices = int(slot.cores > 0) + int(slot.water > 0) + int(slot.common)
        if prices < fewest:
            best, fewest = index, prices
    return best


@unrolled
def possible_payments(game: State, board: Board, me: Player) -> int:
    """One bit for each payment that an open slot takes."""
    slots, payments = open_slots(game, board, me), 0
    for payment in range(len(Power)):
        payments |= (slots & slots_taking(board, me, payment) != 0) << payment
    return payments


@OFFER.on(Do.POWER_UP)
def offer_power_ups(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    offer(game, Act.FINISH_POWER_UP)
    for payment in places_of(possible_payments(game, board_of(game, box, me), me)):
        for suit in range(len(Suit)):
            if can_power(me, suit):
                offer(game, POWER_UP_ACTS[suit], payment)
    offer_hydrocores(game, box, task)


@APPLY.on(Do.POWER_UP)
def power_up(game: State, box: Box, task: Task, act: int, choice: int) -> None:
    me = game.players[task.seat]
    if act == Act.HYDROCORES:
        exchange_hydrocores(game, box, task, act, choice)
    elif act in POWER_UP_ACTS:
        suit = Suit.GUARDIAN if act == Act.POWER_UP_GUARDIAN else Suit.EXOSUIT
        fill_slot(game, box, me, suit, choice)
        queue_again(game, task)
    else:
        collect_water(game, box, me)
        queue(game, Do.HYDROCORES, task.seat, what=task.what, optional=True)


def fill_slot(game: State, box: Box, me: Player, suit: int, payment: int) -> None:
    board = board_of(game, box, me)
    index = slot_for(game, board, me, payment)
    if payment != Power.NOTHING:
        me.stock[ASSET_PAID[payment]] -= price(board.slots[index], payment)
    me.filled_slots[index] = True
    me.powered[suit] += 1


def collect_water(game: State, box: Box, me: Player) -> None:
    board = board_of(game, box, me)
    empty = 0
    for index in range(EXOSUITS):
        empty += is_open(game, me, board.slots[index], index)
    gain_asset(me, Asset.WATER, empty * board.empty_slot_water)
    clear(me.filled_slots)


@OFFER.on(Do.HYDROCORES)
def offer_hydrocores(game: State, box: Box, task: Task) -> None:
    """Wolfe's exchanges. The task remembers their direction, so that the phase must end."""
    me = game.players[task.seat]
    if perk(me, Perk.HYDROCORES) > 0:
        if task.what != Exchange.BUY_CORE and me.stock[Asset.ENERGY_CORE] > 0:
            offer(game, Act.HYDROCORES, Exchange.SELL_CORE)
        if task.what != Exchange.SELL_CORE and me.stock[Asset.WATER] >= box.main.hydrocore_water:
            offer(game, Act.HYDROCORES, Exchange.BUY_CORE)


@APPLY.on(Do.HYDROCORES)
def exchange_hydrocores(game: State, box: Box, task: Task, act: int, direction: int) -> None:
    me = game.players[task.seat]
    cores = 1 if direction == Exchange.BUY_CORE else -1
    gain_asset(me, Asset.ENERGY_CORE, cores)
    gain_asset(me, Asset.WATER, -cores * box.main.hydrocore_water)
    task.what = direction
    queue_again(game, task)
