"""The Construct Action: what can be built, and what it costs."""

from anachrony_env.native.hints import unrolled
from anachrony_env.native.record import NONE, clear, copy, scratch
from anachrony_env.rules.box import Box, Cost
from anachrony_env.rules.breakthroughs import has_breakthroughs_for
from anachrony_env.rules.building import erect, has_room_for_superproject
from anachrony_env.rules.goods import gain_vp
from anachrony_env.rules.holdings import acts_as, board_of, is_building, perk
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import (
    COLUMNS,
    COMMONS,
    FIRST_SUPERPROJECT,
    Asset,
    Row,
    Worker,
)
from anachrony_env.rules.payments import can_pay, pay, spendable_water
from anachrony_env.rules.stacks import row_of, secondary_top
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, POSSIBLE, RUN, offer, queue, repeat
from anachrony_env.rules.vocabulary import Bonus, Do, Perk

NEVER = 1_000_000
"""The Water needed for something that no Water makes possible."""


def may_construct(worker: int) -> bool:
    return worker != Worker.ADMINISTRATOR


def free_discounts(me: Player, amount: int, bonus: int) -> int:
    """How many T/U/G of their choice the player leaves out."""
    return perk(me, Perk.CONSTRUCT_DISCOUNT) + (amount if bonus == Bonus.DISCOUNT else 0)


def write_spot_price(cost: Cost, game: State, box: Box, me: Player, row: int) -> None:
    copy(cost.assets, board_of(game, box, me).spot_costs[me.holdings.next_spot[row]])


def apply_discounts(cost: Cost, box: Box, me: Player, amount: int, bonus: int, worker: int) -> None:
    """Those that leave no choice."""
    titanium = box.main.engineer_discount * acts_as(me, worker, Worker.ENGINEER)
    cost.assets[Asset.TITANIUM] = max(0, cost.assets[Asset.TITANIUM] - titanium)
    neutronium = amount * (bonus == Bonus.NEUTRONIUM_DISCOUNT)
    cost.assets[Asset.NEUTRONIUM] = max(0, cost.assets[Asset.NEUTRONIUM] - neutronium)


def write_price(
    cost: Cost, game: State, box: Box, me: Player, tile: int, amount: int, bonus: int, worker: int
) -> None:
    if is_building(tile):
        write_spot_price(cost, game, box, me, row_of(tile))
    else:
        copy(cost, box.blueprints[tile - FIRST_SUPERPROJECT].cost)
    apply_discounts(cost, box, me, amount, bonus, worker)


def water_in(cost: Cost, me: Player, amount: int, bonus: int) -> int:
    """The Water in a price, or NEVER if the player lacks anything else of it."""
    is_affordable = can_pay(me, cost, NEVER, free_discounts(me, amount, bonus))
    return cost.assets[Asset.WATER] if is_affordable else NEVER


def water_to_build_in(
    game: State, box: Box, me: Player, row: int, amount: int, bonus: int, worker: int
) -> int:
    if bonus == Bonus.SUPERPROJECT_ONLY or me.holdings.next_spot[row] == NONE:
        return NEVER
    cost = scratch(Cost)
    write_spot_price(cost, game, box, me, row)
    apply_discounts(cost, box, me, amount, bonus, worker)
    return water_in(cost, me, amount, bonus)


@unrolled
def least_water_for_building(
    game: State, box: Box, me: Player, amount: int, bonus: int, worker: int
) -> int:
    least = NEVER
    for row in range(len(Row)):
        if is_on_offer(game, row):
            least = min(least, water_to_build_in(game, box, me, row, amount, bonus, worker))
    return least


def water_to_build(
    game: State, box: Box, me: Player, tile: int, amount: int, bonus: int, worker: int
) -> int:
    """The Water that a tile costs, or NEVER if the player lacks anything else for it."""
    if tile == NONE:
        return NEVER
    if is_building(tile):
        return water_to_build_in(game, box, me, row_of(tile), amount, bonus, worker)
    if not (has_breakthroughs_for(box, me, tile) and has_room_for_superproject(me)):
        return NEVER
    cost = scratch(Cost)
    write_price(cost, game, box, me, tile, amount, bonus, worker)
    return water_in(cost, me, amount, bonus)


def is_on_offer(game: State, row: int) -> bool:
    return game.stacks[row].primary != NONE or secondary_top(game.stacks[row]) != NONE


def superproject_in_focus(game: State, me: Player) -> int:
    return game.superprojects[me.focus - 1]


def least_water_to_construct(
    game: State, box: Box, seat: int, amount: int, bonus: int, worker: int
) -> int:
    me = game.players[seat]
    if not may_construct(worker):
        return NEVER
    least = least_water_for_building(game, box, me, amount, bonus, worker)
    if least == 0:
        return 0
    tile = superproject_in_focus(game, me)
    return min(least, water_to_build(game, box, me, tile, amount, bonus, worker))


@POSSIBLE.on(Do.CONSTRUCT)
def can_construct(game: State, box: Box, seat: int, amount: int, bonus: int, worker: int) -> bool:
    water = spendable_water(game, game.players[seat])
    return least_water_to_construct(game, box, seat, amount, bonus, worker) <= water


def offer_if_affordable(game: State, box: Box, task: Task, tile: int) -> None:
    me = game.players[task.seat]
    water = water_to_build(game, box, me, tile, task.amount, task.what, task.worker)
    if water <= spendable_water(game, me):
        offer(game, Act.BUILD, tile)


@OFFER.on(Do.CONSTRUCT)
def offer_constructions(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    if may_construct(task.worker):
        for stacks in game.stacks:
            offer_if_affordable(game, box, task, stacks.primary)
            offer_if_affordable(game, box, task, secondary_top(stacks))
        offer_if_affordable(game, box, task, superproject_in_focus(game, me))


@APPLY.on(Do.CONSTRUCT)
def construct(game: State, box: Box, task: Task, act: int, tile: int) -> None:
    me = game.players[task.seat]
    cost = scratch(Cost)
    write_price(cost, game, box, me, tile, task.amount, task.what, task.worker)
    copy(game.bill, cost.assets)
    if task.what == Bonus.SPOT_VP and is_building(tile):
        gain_vp(me, task.amount * (me.holdings.next_spot[row_of(tile)] % COLUMNS + 1))
    elif task.what == Bonus.SUPERPROJECT_VP and not is_building(tile):
        gain_vp(me, task.amount)
    discounts = free_discounts(me, task.amount, task.what)
    if discounts > 0:
        queue(game, Do.DISCOUNT, task.seat, discounts, card=tile)
    queue(game, Do.PAY_BILL, task.seat, card=tile)


@OFFER.on(Do.DISCOUNT)
def offer_discounts(game: State, box: Box, task: Task) -> None:
    """A discount may go anywhere, as long as those left still cover what the player lacks."""
    me = game.players[task.seat]
    missing = 0
    for resource in range(COMMONS):
        missing += max(0, game.bill[resource] - me.stock[resource])
    for resource in range(COMMONS):
        lacking = game.bill[resource] > me.stock[resource]
        if lacking or (game.bill[resource] > 0 and missing < task.amount):
            offer(game, Act.DISCOUNT, resource)


@APPLY.on(Do.DISCOUNT)
def discount(game: State, box: Box, task: Task, act: int, resource: int) -> None:
    game.bill[resource] -= 1
    repeat(game, task)


@RUN.on(Do.PAY_BILL)
def pay_bill(game: State, box: Box, task: Task) -> None:
    cost, is_superproject = scratch(Cost), not is_building(task.card)
    if is_superproject:
        copy(cost, box.blueprints[task.card - FIRST_SUPERPROJECT].cost)
    copy(cost.assets, game.bill)
    clear(game.bill)
    pay(game, task.seat, cost, task.card)
    if is_superproject:
        queue(game, Do.PAY_BREAKTHROUGHS, task.seat, card=task.card)
    erect(game, box, task.seat, task.card)
