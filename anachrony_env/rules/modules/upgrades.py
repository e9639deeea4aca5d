"""Pioneers of New Earth: the Exosuit Upgrade board."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.breakthroughs import shape_of
from anachrony_env.rules.holdings import hold_action, hold_card, perk
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import (
    BREAKTHROUGHS,
    FIRST_ADVENTURE,
    POWER_UPGRADE,
    RESOURCES,
    SENSOR_UPGRADE,
    Option,
)
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, POSSIBLE, offer
from anachrony_env.rules.vocabulary import Do, Perk


@hooks.HOLD_CARDS.on(Option.PIONEERS)
def hold_upgrades_and_benefits(game: State, box: Box, seat: int) -> None:
    me = game.players[seat]
    hold_action(me, POWER_UPGRADE)
    hold_action(me, SENSOR_UPGRADE)
    for adventure, owner in enumerate(game.pioneers.owner):
        if owner == seat and game.pioneers.benefit[adventure]:
            hold_card(box, me, FIRST_ADVENTURE + adventure)


def count_sensors(game: State, seat: int) -> int:
    total = 0
    for sensor in game.pioneers.upgrades[seat].sensors:
        total += sensor != NONE
    return total


def exosuit_power(game: State, box: Box, seat: int) -> int:
    me = game.players[seat]
    printed = box.pioneers.upgrades[me.path]
    power = printed.base_power + perk(me, Perk.POWER)
    for slot, filled in enumerate(game.pioneers.upgrades[seat].slots):
        if filled:
            power += printed.slots[slot].power
    return power + count_sensors(game, seat) * printed.sensor_power


def slot_for(game: State, box: Box, seat: int, resource: int) -> int:
    """The strongest empty slot that the player can fill with this Resource, or NONE."""
    me = game.players[seat]
    slots = box.pioneers.upgrades[me.path].slots
    best = NONE
    if me.stock[resource] > 0:
        for slot, filled in enumerate(game.pioneers.upgrades[seat].slots):
            fits = not filled and slots[slot].resource == resource
            if fits and (best == NONE or slots[slot].power > slots[best].power):
                best = slot
    return best


@POSSIBLE.on(Do.UPGRADE_POWER)
def has_upgrade(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    for resource in range(RESOURCES):
        if slot_for(game, box, seat, resource) != NONE:
            return True
    return False


@OFFER.on(Do.UPGRADE_POWER)
def offer_power_upgrades(game: State, box: Box, task: Task) -> None:
    for resource in range(RESOURCES):
        if slot_for(game, box, task.seat, resource) != NONE:
            offer(game, Act.UPGRADE, resource)


@APPLY.on(Do.UPGRADE_POWER)
def upgrade_power(game: State, box: Box, task: Task, act: int, resource: int) -> None:
    game.pioneers.upgrades[task.seat].slots[slot_for(game, box, task.seat, resource)] = True
    game.players[task.seat].stock[resource] -= 1


def fits_sensor(game: State, seat: int, breakthrough: int) -> bool:
    empty = game.pioneers.upgrades[seat].sensors[shape_of(breakthrough)] == NONE
    return empty and game.players[seat].breakthroughs[breakthrough] > 0


@POSSIBLE.on(Do.UPGRADE_SENSOR)
def has_sensor(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    for breakthrough in range(len(BREAKTHROUGHS)):
        if fits_sensor(game, seat, breakthrough):
            return True
    return False


@OFFER.on(Do.UPGRADE_SENSOR)
def offer_sensors(game: State, box: Box, task: Task) -> None:
    for breakthrough in range(len(BREAKTHROUGHS)):
        if fits_sensor(game, task.seat, breakthrough):
            offer(game, Act.SPEND_BREAKTHROUGH, breakthrough)


@APPLY.on(Do.UPGRADE_SENSOR)
def upgrade_sensor(game: State, box: Box, task: Task, act: int, breakthrough: int) -> None:
    game.players[task.seat].breakthroughs[breakthrough] -= 1
    game.pioneers.upgrades[task.seat].sensors[shape_of(breakthrough)] = breakthrough
