"""Paying costs, and the choices that paying leaves to the player."""

from anachrony_env.native.record import NONE
from anachrony_env.native.vectors import sum_of, vector
from anachrony_env.rules.box import Box, Cost
from anachrony_env.rules.holdings import perk
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import COMMONS, Asset, Worker
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, offer, queue, repeat
from anachrony_env.rules.vocabulary import Do, Perk


def water_discount(game: State, me: Player) -> int:
    """The Grand Reservoir lowers the first Water payment of each turn."""
    return 0 if game.water_paid else perk(me, Perk.WATER_DISCOUNT)


def spendable_water(game: State, me: Player) -> int:
    return me.stock[Asset.WATER] + water_discount(game, me)


def pay_water(game: State, me: Player, amount: int) -> None:
    if amount > 0:
        me.stock[Asset.WATER] -= max(0, amount - water_discount(game, me))
        game.water_paid = True


def commons(me: Player) -> int:
    return me.stock[Asset.TITANIUM] + me.stock[Asset.URANIUM] + me.stock[Asset.GOLD]


def has_workers_for(me: Player, cost: Cost) -> bool:
    if sum(cost.workers) + cost.any_workers == 0:
        return True
    left = vector(me.active) + vector(me.tired) - vector(cost.workers)
    return (sum_of(left < 0) == 0) & (sum_of(left) >= cost.any_workers)


def can_pay(me: Player, cost: Cost, water: int, discounts: int = 0) -> bool:
    """Whether `me` can pay with this much Water, if `discounts` T/U/G may be left out."""
    missing = 0
    spare = 0
    for resource in range(COMMONS):
        left = me.stock[resource] - cost.assets[resource]
        missing += max(0, -left)
        spare += max(0, left)
    return (
        (missing <= discounts)
        & (spare >= cost.commons)
        & (water >= cost.assets[Asset.WATER])
        & (me.stock[Asset.NEUTRONIUM] >= cost.assets[Asset.NEUTRONIUM])
        & (me.stock[Asset.ENERGY_CORE] >= cost.assets[Asset.ENERGY_CORE])
    ) and has_workers_for(me, cost)


def pay(game: State, seat: int, cost: Cost, card: int, discounted: bool = True) -> None:
    """Pay what is fixed, and queue the choices: named Workers, any Workers, then Resources."""
    me = game.players[seat]
    for asset in range(len(Asset)):
        if asset == Asset.WATER and discounted:
            pay_water(game, me, cost.assets[asset])
        else:
            me.stock[asset] -= cost.assets[asset]
    for worker in (Worker.GENIUS, Worker.ADMINISTRATOR, Worker.ENGINEER, Worker.SCIENTIST):
        if cost.workers[worker] > 0:
            queue(game, Do.LOSE_WORKER, seat, cost.workers[worker], worker, card=card)
    if cost.any_workers > 0:
        queue(game, Do.LOSE_WORKER, seat, cost.any_workers, card=card)
    if cost.commons > 0:
        queue(game, Do.PAY_RESOURCE, seat, cost.commons, card=card)


@OFFER.on(Do.PAY_RESOURCE)
def offer_resources_to_pay(game: State, box: Box, task: Task) -> None:
    for resource in range(COMMONS):
        if game.players[task.seat].stock[resource] > 0:
            offer(game, Act.PAY, resource)


@APPLY.on(Do.PAY_RESOURCE)
def pay_resource(game: State, box: Box, task: Task, act: int, resource: int) -> None:
    game.players[task.seat].stock[resource] -= 1
    repeat(game, task)


def offer_to_lose(game: State, me: Player, worker: int) -> None:
    if me.active[worker] > 0:
        offer(game, Act.LOSE_ACTIVE, worker)
    if me.tired[worker] > 0:
        offer(game, Act.LOSE_TIRED, worker)


@OFFER.on(Do.LOSE_WORKER)
def offer_workers_to_lose(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    for worker in range(len(Worker)):
        if task.what in (NONE, worker):
            offer_to_lose(game, me, worker)


@APPLY.on(Do.LOSE_WORKER)
def lose_worker(game: State, box: Box, task: Task, act: int, worker: int) -> None:
    me = game.players[task.seat]
    if act == Act.LOSE_ACTIVE:
        me.active[worker] -= 1
    else:
        me.tired[worker] -= 1
    repeat(game, task)
