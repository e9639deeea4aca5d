"""Worker Actions and Free Actions of the Player board, its tiles and the Leader."""

from anachrony_env.native.record import NONE
from anachrony_env.native.vectors import places_of, vector
from anachrony_env.rules.anomalies import change_fate
from anachrony_env.rules.box import Action, Board, Box, Use
from anachrony_env.rules.holdings import action_of, acts_as, board_of, is_building, perk, spot_of
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import FIRST_LEADER, Fate, Row, Worker
from anachrony_env.rules.payments import can_pay, pay, pay_water, spendable_water
from anachrony_env.rules.stacks import row_of
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import (
    APPLY,
    OFFER,
    POSSIBLE,
    RUN,
    can_run,
    offer,
    queue,
    queue_script,
)
from anachrony_env.rules.vocabulary import Do, Perk


def can_take(game: State, box: Box, seat: int, action: Action, worker: int) -> bool:
    """Whether an Action can be paid for and completed, once `worker` stands on it."""
    me = game.players[seat]
    return (
        (worker == NONE or action.needs == NONE or acts_as(me, worker, action.needs))
        and can_run(game, box, action.script, seat, worker)
        and can_pay(me, action.cost, spendable_water(game, me))
    )


def can_staff(game: State, box: Box, seat: int, action: Action, worker: int) -> bool:
    """Whether an Active Worker of this type can take the Action."""
    me = game.players[seat]
    # A placed Worker cannot also be spent, so judge the Action without it.
    me.active[worker] -= 1
    possible = can_take(game, box, seat, action, worker)
    me.active[worker] += 1
    return possible


def can_use(game: State, box: Box, seat: int, card: int, free_actions: bool) -> bool:
    me = game.players[seat]
    if me.used[card]:
        return False
    action = action_of(game, box, me, card)
    if action.use == Use.FREE:
        return free_actions and can_take(game, box, seat, action, NONE)
    for worker in places_of(vector(me.active) != 0):
        if can_staff(game, box, seat, action, worker):
            return True
    return False


def offer_own_actions(game: State, box: Box, seat: int, free_actions: bool) -> None:
    holdings = game.players[seat].holdings
    for index in range(holdings.action_count):
        if can_use(game, box, seat, holdings.actions[index], free_actions):
            offer(game, Act.USE, holdings.actions[index])


def take_action(game: State, seat: int, action: Action, card: int, worker: int) -> None:
    pay(game, seat, action.cost, card)
    queue_script(game, action.script, seat, worker, card)


def take_free_action(game: State, box: Box, seat: int, card: int) -> None:
    me = game.players[seat]
    me.used[card] = True
    take_action(game, seat, action_of(game, box, me, card), card, NONE)


@OFFER.on(Do.PICK_WORKER)
def offer_workers(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    action = action_of(game, box, me, task.card)
    for worker in places_of(vector(me.active) != 0):
        if can_staff(game, box, task.seat, action, worker):
            offer(game, Act.WITH, worker)


def printed_fate(me: Player, action: Action, worker: int) -> int:
    motivated = action.motivates != NONE and acts_as(me, worker, action.motivates)
    return Fate.MOTIVATED if motivated and action.fate == Fate.TIRED else action.fate


def works_as_motivated_scientist(me: Player, action: Action, card: int, worker: int) -> bool:
    """Progress's side B motivates Scientists on its Power Plants, Factories and Labs."""
    return (
        perk(me, Perk.MOTIVATED_SCIENTISTS) > 0
        and is_building(card)
        and row_of(card) != Row.LIFE_SUPPORT
        and action.needs in (NONE, Worker.SCIENTIST)
        and acts_as(me, worker, Worker.SCIENTIST)
    )


@APPLY.on(Do.PICK_WORKER)
def place_worker(game: State, box: Box, task: Task, act: int, worker: int) -> None:
    me = game.players[task.seat]
    action = action_of(game, box, me, task.card)
    fate = printed_fate(me, action, worker)
    if fate == Fate.TIRED and works_as_motivated_scientist(me, action, task.card, worker):
        fate = Fate.MOTIVATED
    me.active[worker] -= 1
    if fate != Fate.SPENT:
        me.used[task.card] = True
        me.busy[fate][worker] += 1
        if task.card < FIRST_LEADER:
            spot = me.spots[spot_of(me, task.card)]
            spot.worker = worker
            spot.fate = fate
    take_action(game, task.seat, action, task.card, worker)


@POSSIBLE.on(Do.PLACE_ON_PLAYER_BOARD)
def can_place(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    holdings = game.players[seat].holdings
    for index in range(holdings.action_count):
        if can_use(game, box, seat, holdings.actions[index], free_actions=False):
            return True
    return False


@OFFER.on(Do.PLACE_ON_PLAYER_BOARD)
def offer_worker_spaces(game: State, box: Box, task: Task) -> None:
    offer_own_actions(game, box, task.seat, free_actions=False)


@APPLY.on(Do.PLACE_ON_PLAYER_BOARD)
def pick_worker_space(game: State, box: Box, task: Task, act: int, card: int) -> None:
    queue(game, Do.PICK_WORKER, task.seat, card=card)


def supply_cost(game: State, box: Box, me: Player) -> int:
    return supply_cost_on(board_of(game, box, me), me)


def supply_cost_on(board: Board, me: Player) -> int:
    printed = board.supply_cost[me.morale]
    relief = perk(me, Perk.SUPPLY_RELIEF)
    if relief == 0:
        return printed
    return (printed + 1) // 2 if relief == 1 else 0


@POSSIBLE.on(Do.PAY_SUPPLY)
def can_pay_supply(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    me = game.players[seat]
    return supply_cost(game, box, me) <= spendable_water(game, me)


@RUN.on(Do.PAY_SUPPLY)
def pay_supply(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    pay_water(game, me, min(supply_cost(game, box, me), spendable_water(game, me)))


def can_copy(game: State, box: Box, seat: int, card: int, worker: int) -> bool:
    """The Quantum Chameleon copies the Worker Action of any tile but itself."""
    if card >= FIRST_LEADER or box.cards[card].action.use != Use.WORKER:
        return False
    action = box.cards[card].action
    for index in range(action.script.count):
        if action.script.effects[index].kind == Do.COPY_ACTION:
            return False
    return can_take(game, box, seat, action, worker)


@POSSIBLE.on(Do.COPY_ACTION)
def can_copy_any(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    for owner in game.players:
        for index in range(owner.holdings.action_count):
            if can_copy(game, box, seat, owner.holdings.actions[index], worker):
                return True
    return False


@OFFER.on(Do.COPY_ACTION)
def offer_copies(game: State, box: Box, task: Task) -> None:
    for owner in game.players:
        for index in range(owner.holdings.action_count):
            if can_copy(game, box, task.seat, owner.holdings.actions[index], task.worker):
                offer(game, Act.USE, owner.holdings.actions[index])


@APPLY.on(Do.COPY_ACTION)
def copy_action(game: State, box: Box, task: Task, act: int, card: int) -> None:
    me = game.players[task.seat]
    action = box.cards[card].action
    fate = min(printed_fate(me, action, task.worker), Fate.DIES)
    change_fate(me, me.spots[spot_of(me, task.card)], fate)
    take_action(game, task.seat, action, card, task.worker)
