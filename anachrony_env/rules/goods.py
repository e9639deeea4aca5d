"""Gaining and losing goods, and choosing between deals."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.anomalies import gain_paradoxes
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import board_of, perk
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import (
    COMMONS,
    EXOSUITS,
    MORALE_SPACES,
    TIME_TRAVEL_SPACES,
    Asset,
    Suit,
    Worker,
)
from anachrony_env.rules.payments import can_pay, pay, spendable_water
from anachrony_env.rules.state import MAX_STOCK, Player, State, Task
from anachrony_env.rules.tasks import (
    APPLY,
    OFFER,
    POSSIBLE,
    RUN,
    can_run,
    offer,
    queue,
    queue_script,
    repeat,
)
from anachrony_env.rules.vocabulary import MENU_START, Do, Good, Menu, Perk


def gain_asset(me: Player, asset: int, amount: int) -> None:
    me.stock[asset] = min(me.stock[asset] + amount, MAX_STOCK)


def gain_vp(me: Player, amount: int) -> None:
    me.vp = min(me.vp + amount, MAX_STOCK)


def advance_time_travel(me: Player, steps: int) -> None:
    me.time_travel = min(me.time_travel + steps, TIME_TRAVEL_SPACES - 1)


def gain_morale(game: State, box: Box, me: Player, steps: int) -> None:
    climbed = min(steps, MORALE_SPACES - 1 - me.morale)
    me.morale += climbed
    gain_vp(me, (steps - climbed) * board_of(game, box, me).top_morale_vp)


def lose_morale(game: State, seat: int, steps: int) -> None:
    me = game.players[seat]
    fallen = min(steps, me.morale)
    me.morale -= fallen
    if fallen < steps and perk(me, Perk.ENDORPHINS) == 0:
        queue(game, Do.LOSE_WORKER, seat, steps - fallen)


def gain(game: State, box: Box, seat: int, good: int, amount: int, card: int = NONE) -> None:
    me = game.players[seat]
    if amount == 0:
        return
    if good < Good.SCIENTIST:
        gain_asset(me, good, amount)
    elif good <= Good.GENIUS:
        me.active[good - Good.SCIENTIST] += amount
    elif good == Good.VP:
        gain_vp(me, amount)
    elif good == Good.MORALE:
        gain_morale(game, box, me, amount)
    elif good == Good.PARADOX:
        gain_paradoxes(game, box, seat, amount)
    elif good == Good.TIME_TRAVEL:
        advance_time_travel(me, amount)
    elif good == Good.EXOSUIT:
        queue(game, Do.PICK_EXOSUIT, seat, amount, card=card)
    elif good == Good.COMMON:
        queue(game, Do.PICK_RESOURCE, seat, amount, card=card)
    elif good == Good.BREAKTHROUGH:
        queue(game, Do.DRAW_BREAKTHROUGH, seat, amount)


def lose(game: State, seat: int, good: int, amount: int, card: int = NONE) -> None:
    """Lose as much of `amount` as the player has."""
    me = game.players[seat]
    if amount == 0:
        return
    if good < Good.SCIENTIST:
        me.stock[good] = max(0, me.stock[good] - amount)
    elif good <= Good.GENIUS:
        queue(game, Do.LOSE_WORKER, seat, amount, good - Good.SCIENTIST, card=card)
    elif good == Good.WORKER:
        queue(game, Do.LOSE_WORKER, seat, amount, card=card)
    elif good == Good.VP:
        me.vp = max(0, me.vp - amount)
    elif good == Good.MORALE:
        lose_morale(game, seat, amount)
    elif good == Good.PARADOX:
        me.paradoxes = max(0, me.paradoxes - amount)
    elif good == Good.COMMON:
        queue(game, Do.PAY_RESOURCE, seat, amount, card=card)
    elif good == Good.BREAKTHROUGH:
        queue(game, Do.SPEND_BREAKTHROUGH, seat, amount, card=card)


@RUN.on(Do.GAIN)
def gain_effect(game: State, box: Box, task: Task) -> None:
    gain(game, box, task.seat, task.what, task.amount, task.card)


@RUN.on(Do.LOSE)
def lose_effect(game: State, box: Box, task: Task) -> None:
    lose(game, task.seat, task.what, task.amount, task.card)


@POSSIBLE.on(Do.LOSE)
def can_lose(game: State, box: Box, seat: int, amount: int, good: int, worker: int) -> bool:
    # Returning a Paradox is a benefit, so an Action that only does that needs one to return.
    return good != Good.PARADOX or game.players[seat].paradoxes > 0


@OFFER.on(Do.PICK_RESOURCE)
def offer_commons(game: State, box: Box, task: Task) -> None:
    for resource in range(COMMONS):
        offer(game, Act.TAKE, resource)


@OFFER.on(Do.DRAW_RESOURCE)
def offer_random_commons(game: State, box: Box, task: Task) -> None:
    for resource in range(COMMONS):
        offer(game, Act.RESOURCE, resource)


@APPLY.on(Do.PICK_RESOURCE)
@APPLY.on(Do.DRAW_RESOURCE)
def take_resource(game: State, box: Box, task: Task, act: int, resource: int) -> None:
    gain_asset(game.players[task.seat], resource, 1)
    repeat(game, task)


def can_power(me: Player, suit: int) -> bool:
    """Whether there is such an Exosuit in the player's supply, and a slot to put it on."""
    in_supply = me.suits[suit] - me.powered[suit] - me.deployed[suit]
    return (in_supply > 0) & (sum(me.powered) < EXOSUITS)


@OFFER.on(Do.PICK_EXOSUIT)
def offer_exosuits(game: State, box: Box, task: Task) -> None:
    for suit in range(len(Suit)):
        if can_power(game.players[task.seat], suit):
            offer(game, Act.RECEIVE, suit)


@APPLY.on(Do.PICK_EXOSUIT)
def receive_exosuit(game: State, box: Box, task: Task, act: int, suit: int) -> None:
    game.players[task.seat].powered[suit] += 1
    repeat(game, task)


@RUN.on(Do.ACTIVATE_WORKERS)
def activate_workers(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    for worker in range(len(Worker)):
        me.active[worker] += me.tired[worker]
        me.tired[worker] = 0


@RUN.on(Do.CLONE_WORKER)
def clone_worker(game: State, box: Box, task: Task) -> None:
    if task.worker != NONE:
        game.players[task.seat].tired[task.worker] += 1


def can_deal(game: State, box: Box, seat: int, menu: int, deal: int) -> bool:
    me = game.players[seat]
    # The Grand Reservoir does not help with the Nomads.
    water = me.stock[Asset.WATER] if menu == Menu.TRADE else spendable_water(game, me)
    printed = box.deals[deal]
    return can_pay(me, printed.cost, water) and can_run(game, box, printed.script, seat, NONE)


@POSSIBLE.on(Do.CHOOSE)
def can_choose(game: State, box: Box, seat: int, amount: int, menu: int, worker: int) -> bool:
    for deal in range(MENU_START[menu], MENU_START[menu + 1]):
        if can_deal(game, box, seat, menu, deal):
            return True
    return False


@OFFER.on(Do.CHOOSE)
def offer_deals(game: State, box: Box, task: Task) -> None:
    for deal in range(MENU_START[task.what], MENU_START[task.what + 1]):
        if can_deal(game, box, task.seat, task.what, deal):
            offer(game, Act.DEAL, deal)


@APPLY.on(Do.CHOOSE)
def make_deal(game: State, box: Box, task: Task, act: int, deal: int) -> None:
    pay(game, task.seat, box.deals[deal].cost, task.card, task.what != Menu.TRADE)
    queue_script(game, box.deals[deal].script, task.seat, NONE, task.card)
    repeat(game, task)
