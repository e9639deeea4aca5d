"""Taking, drawing and spending Breakthroughs."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.box import Blueprint, Box
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import BREAKTHROUGHS, FIRST_SUPERPROJECT, ICONS
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, offer, queue, repeat
from anachrony_env.rules.vocabulary import Do


def breakthrough_of(shape: int, icon: int) -> int:
    return shape * len(ICONS) + icon


def shape_of(breakthrough: int) -> int:
    return breakthrough // len(ICONS)


def count_shape(me: Player, shape: int) -> int:
    total = 0
    for icon in range(len(ICONS)):
        total += me.breakthroughs[breakthrough_of(shape, icon)]
    return total


def take_breakthrough(game: State, seat: int, breakthrough: int) -> None:
    game.breakthrough_supply[breakthrough] -= 1
    game.players[seat].breakthroughs[breakthrough] += 1


def return_breakthrough(game: State, seat: int, breakthrough: int) -> None:
    game.breakthrough_supply[breakthrough] += 1
    game.players[seat].breakthroughs[breakthrough] -= 1


@OFFER.on(Do.DRAW_BREAKTHROUGH)
def offer_supply(game: State, box: Box, task: Task) -> None:
    for breakthrough, copies in enumerate(game.breakthrough_supply):
        if task.what in (NONE, shape_of(breakthrough)):
            for _ in range(copies):
                offer(game, Act.BREAKTHROUGH, breakthrough)


@APPLY.on(Do.DRAW_BREAKTHROUGH)
def draw_breakthrough(game: State, box: Box, task: Task, act: int, breakthrough: int) -> None:
    take_breakthrough(game, task.seat, breakthrough)
    repeat(game, task)


@OFFER.on(Do.SPEND_BREAKTHROUGH)
def offer_own_breakthroughs(game: State, box: Box, task: Task) -> None:
    for breakthrough, copies in enumerate(game.players[task.seat].breakthroughs):
        if copies > 0 and task.what in (NONE, shape_of(breakthrough)):
            offer(game, Act.SPEND_BREAKTHROUGH, breakthrough)


@APPLY.on(Do.SPEND_BREAKTHROUGH)
def spend_breakthrough(game: State, box: Box, task: Task, act: int, breakthrough: int) -> None:
    return_breakthrough(game, task.seat, breakthrough)
    repeat(game, task)


def has_both_shapes(me: Player, blueprint: Blueprint) -> bool:
    first, second = blueprint.shapes[0], blueprint.shapes[1]
    return count_shape(me, first) > 0 and count_shape(me, second) > int(first == second)


def has_breakthroughs_for(box: Box, me: Player, superproject: int) -> bool:
    blueprint = box.blueprints[superproject - FIRST_SUPERPROJECT]
    if blueprint.breakthrough != NONE and me.breakthroughs[blueprint.breakthrough] > 0:
        return True
    return has_both_shapes(me, blueprint)


@OFFER.on(Do.PAY_BREAKTHROUGHS)
def offer_superproject_payments(game: State, box: Box, task: Task) -> None:
    """The exact Breakthrough, or the first of two shapes."""
    me = game.players[task.seat]
    blueprint = box.blueprints[task.card - FIRST_SUPERPROJECT]
    first_shape = blueprint.shapes[0] if has_both_shapes(me, blueprint) else NONE
    for breakthrough in range(len(BREAKTHROUGHS)):
        wanted = breakthrough == blueprint.breakthrough or shape_of(breakthrough) == first_shape
        if wanted and me.breakthroughs[breakthrough] > 0:
            offer(game, Act.SPEND_BREAKTHROUGH, breakthrough)


@APPLY.on(Do.PAY_BREAKTHROUGHS)
def pay_breakthroughs(game: State, box: Box, task: Task, act: int, breakthrough: int) -> None:
    blueprint = box.blueprints[task.card - FIRST_SUPERPROJECT]
    return_breakthrough(game, task.seat, breakthrough)
    if breakthrough != blueprint.breakthrough:
        queue(game, Do.SPEND_BREAKTHROUGH, task.seat, 1, blueprint.shapes[1], card=task.card)
