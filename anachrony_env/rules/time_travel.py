"""Focus, repaying Warp tiles, and retrieving them without paying."""

from anachrony_env.native.vectors import bits_of, vector
from anachrony_env.rules.box import Box
from anachrony_env.rules.goods import advance_time_travel, gain_vp
from anachrony_env.rules.holdings import perk
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import Suit, WarpTile
from anachrony_env.rules.payments import commons, pay_water, spendable_water
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, POSSIBLE, offer, offer_each, queue, repeat
from anachrony_env.rules.vocabulary import Do, Perk, Reach
from anachrony_env.rules.warp import amount_on_tile, shows_worker


def reach(game: State, seat: int, printed: int, kind: int) -> int:
    """How many Eras back the Focus can go."""
    labs = 0 if kind == Reach.UNAIDED else perk(game.players[seat], Perk.RANGE)
    return min(printed + labs, game.era - 1)


@POSSIBLE.on(Do.FOCUS)
def can_focus(game: State, box: Box, seat: int, amount: int, kind: int, worker: int) -> bool:
    return reach(game, seat, amount, kind) > 0


@OFFER.on(Do.FOCUS)
def offer_eras(game: State, box: Box, task: Task) -> None:
    nearest = max(task.amount, 1) if task.what == Reach.PAID else 1
    for distance in range(nearest, reach(game, task.seat, task.amount, task.what) + 1):
        offer(game, Act.FOCUS, game.era - distance)


@APPLY.on(Do.FOCUS)
def set_focus(game: State, box: Box, task: Task, act: int, era: int) -> None:
    game.players[task.seat].focus = era
    queue(game, Do.REPAY, task.seat, card=task.card, optional=True)


def offer_spending(game: State, most: int) -> None:
    for amount in range(1, min(most, game.era - 1) + 1):
        offer(game, Act.SPEND, amount)


@POSSIBLE.on(Do.FOCUS_FOR_WATER)
def has_water(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    return game.era > 1 and spendable_water(game, game.players[seat]) > 0


@OFFER.on(Do.FOCUS_FOR_WATER)
def offer_water(game: State, box: Box, task: Task) -> None:
    offer_spending(game, spendable_water(game, game.players[task.seat]))


@APPLY.on(Do.FOCUS_FOR_WATER)
def focus_for_water(game: State, box: Box, task: Task, act: int, water: int) -> None:
    pay_water(game, game.players[task.seat], water)
    queue(game, Do.FOCUS, task.seat, water, card=task.card)


@POSSIBLE.on(Do.FOCUS_FOR_RESOURCES)
def has_commons(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    return game.era > 1 and commons(game.players[seat]) > 0


@OFFER.on(Do.FOCUS_FOR_RESOURCES)
def offer_resources(game: State, box: Box, task: Task) -> None:
    offer_spending(game, commons(game.players[task.seat]))


@APPLY.on(Do.FOCUS_FOR_RESOURCES)
def focus_for_resources(game: State, box: Box, task: Task, act: int, resources: int) -> None:
    gain_vp(game.players[task.seat], resources)
    queue(game, Do.PAY_RESOURCE, task.seat, resources, card=task.card)
    queue(game, Do.FOCUS, task.seat, resources, Reach.PAID, card=task.card)


def can_repay(box: Box, me: Player, tile: int) -> bool:
    if tile == WarpTile.EXOSUIT:
        return sum(me.powered) > 0
    if shows_worker(tile):
        return me.active[tile - WarpTile.SCIENTIST] > 0
    return me.stock[tile] >= amount_on_tile(box, tile)


def repay(box: Box, me: Player, tile: int, suit: int) -> None:
    me.warps[tile] = 0
    if tile == WarpTile.EXOSUIT:
        me.powered[suit] -= 1
    elif shows_worker(tile):
        me.active[tile - WarpTile.SCIENTIST] -= 1
    else:
        me.stock[tile] -= amount_on_tile(box, tile)


@OFFER.on(Do.REPAY)
def offer_repayments(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    for tile in range(WarpTile.EXOSUIT):
        if me.warps[tile] == me.focus and can_repay(box, me, tile):
            offer(game, Act.REPAY, tile)
    if me.warps[WarpTile.EXOSUIT] == me.focus:
        if me.powered[Suit.EXOSUIT] > 0:
            offer(game, Act.REPAY, WarpTile.EXOSUIT)
        if me.powered[Suit.GUARDIAN] > 0:
            offer(game, Act.REPAY_GUARDIAN)


@APPLY.on(Do.REPAY)
def time_travel(game: State, box: Box, task: Task, act: int, tile: int) -> None:
    me = game.players[task.seat]
    if act == Act.REPAY_GUARDIAN:
        repay(box, me, WarpTile.EXOSUIT, Suit.GUARDIAN)
    else:
        repay(box, me, tile, Suit.EXOSUIT)
    advance_time_travel(me, 1)


@POSSIBLE.on(Do.RETRIEVE_WARP)
def has_warped(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    return sum(game.players[seat].warps) > 0


@OFFER.on(Do.RETRIEVE_WARP)
def offer_retrievals(game: State, box: Box, task: Task) -> None:
    offer_each(game, Act.RETRIEVE, bits_of(vector(game.players[task.seat].warps) != 0))


@APPLY.on(Do.RETRIEVE_WARP)
def retrieve_warp(game: State, box: Box, task: Task, act: int, tile: int) -> None:
    game.players[task.seat].warps[tile] = 0
    repeat(game, task)
