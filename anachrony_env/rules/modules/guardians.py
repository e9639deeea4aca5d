"""The Guardians of the Council module: enlisting, and the private hexes.

Once enlisted, a Guardian is a second kind of Exosuit, which the base rules handle by `Suit`.
"""

from anachrony_env.native.record import NONE, clear
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.capital import water_needed
from anachrony_env.rules.main_board import offer_space
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import GUARDIAN, GUARDIANS, Capital, Option, Space, Suit
from anachrony_env.rules.payments import can_pay, pay, pay_water, spendable_water
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, offer, queue
from anachrony_env.rules.vocabulary import Do


@hooks.SET_UP.on(Option.GUARDIANS)
def set_up(game: State, box: Box) -> None:
    if game.seat_count == 2:
        game.hexes[Space.COUNCIL_RIGHT].closed = True


def can_enlist(game: State, box: Box, seat: int, slot: int, water: int) -> bool:
    free = game.guardians.owner[slot] == NONE
    return free and can_pay(game.players[seat], box.guardians.costs[slot], water)


@hooks.HAS_COUNCIL_BUSINESS.on(Option.GUARDIANS)
def can_enlist_any(game: State, box: Box, seat: int, water: int) -> bool:
    for slot in range(GUARDIANS):
        if can_enlist(game, box, seat, slot, water):
            return True
    return False


@hooks.AFTER_COUNCIL.on(Option.GUARDIANS)
def after_council(game: State, box: Box, seat: int, optional: bool) -> None:
    queue(game, Do.ENLIST, seat, optional=optional)


@OFFER.on(Do.ENLIST)
def offer_guardians(game: State, box: Box, task: Task) -> None:
    water = spendable_water(game, game.players[task.seat])
    for slot in range(GUARDIANS):
        if can_enlist(game, box, task.seat, slot, water):
            offer(game, Act.ENLIST, slot)


@APPLY.on(Do.ENLIST)
def enlist(game: State, box: Box, task: Task, act: int, slot: int) -> None:
    game.guardians.owner[slot] = task.seat
    game.players[task.seat].suits[Suit.GUARDIAN] += 1
    pay(game, task.seat, box.guardians.costs[slot], NONE)


@hooks.OFFER_SPACES.on(Option.GUARDIANS)
def offer_private_hex(game: State, box: Box, seat: int, actor: int) -> None:
    me = game.players[seat]
    if actor == GUARDIAN and game.guardians.hexes_used[seat] < me.suits[Suit.GUARDIAN]:
        water = spendable_water(game, me) - box.guardians.hex_water
        for action in range(len(Capital)):
            if water_needed(game, box, seat, action, actor) <= water:
                offer_space(game, Space.GUARDIAN_HEX, actor)
                return


@hooks.TAKE_SPACE.on(Option.GUARDIANS)
def take_private_hex(game: State, box: Box, seat: int, space: int, actor: int) -> None:
    if space == Space.GUARDIAN_HEX:
        game.guardians.hexes_used[seat] += 1
        pay_water(game, game.players[seat], box.guardians.hex_water)
        queue(game, Do.CAPITAL_ACTION, seat, worker=actor)


@hooks.RETRIEVE.on(Option.GUARDIANS)
def free_private_hexes(game: State, box: Box) -> None:
    clear(game.guardians.hexes_used)
