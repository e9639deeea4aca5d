"""The Research Action and its dice."""

from anachrony_env.native.record import NONE, reset
from anachrony_env.rules.box import Box
from anachrony_env.rules.breakthroughs import breakthrough_of, take_breakthrough
from anachrony_env.rules.holdings import acts_as, perk
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import ANY_ICON, ICONS, Die, Shape, Worker
from anachrony_env.rules.payments import pay_water, spendable_water
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, POSSIBLE, RUN, offer, queue
from anachrony_env.rules.vocabulary import Bonus, Do, Perk


@POSSIBLE.on(Do.RESEARCH)
def can_research(game: State, box: Box, seat: int, amount: int, bonus: int, worker: int) -> bool:
    qualified = worker == NONE or acts_as(game.players[seat], worker, Worker.SCIENTIST)
    return qualified and sum(game.breakthrough_supply) > 0


@OFFER.on(Do.RESEARCH)
def offer_dice_settings(game: State, box: Box, task: Task) -> None:
    if not can_research(game, box, task.seat, task.amount, task.what, task.worker):
        return
    for shape in range(len(Shape)):
        offer(game, Act.SET_SHAPE, shape)
    for icon in range(len(ICONS)):
        offer(game, Act.SET_ICON, icon)
    me = game.players[task.seat]
    if task.what == Bonus.SET_DIE or 0 < perk(me, Perk.BUY_DIE) <= spendable_water(game, me):
        for breakthrough, copies in enumerate(game.breakthrough_supply):
            if copies > 0:
                offer(game, Act.TAKE_BREAKTHROUGH, breakthrough)


@APPLY.on(Do.RESEARCH)
def research(game: State, box: Box, task: Task, act: int, face: int) -> None:
    me = game.players[task.seat]
    if act == Act.SET_SHAPE:
        game.dice.shape = face
        roll(game, task.seat, Die.ICON)
    elif act == Act.SET_ICON:
        game.dice.icon = face
        roll(game, task.seat, Die.SHAPE)
    else:
        if task.what != Bonus.SET_DIE:
            pay_water(game, me, perk(me, Perk.BUY_DIE))
        take_breakthrough(game, task.seat, face)


def roll(game: State, seat: int, die: int) -> None:
    queue(game, Do.ROLL_SHAPE if die == Die.SHAPE else Do.ROLL_ICON, seat)
    queue(game, Do.READ_DICE, seat)


@OFFER.on(Do.ROLL_SHAPE)
def offer_shape_die(game: State, box: Box, task: Task) -> None:
    for face in box.main.shape_die:
        offer(game, Act.SHAPE_DIE, face)


@APPLY.on(Do.ROLL_SHAPE)
def show_shape(game: State, box: Box, task: Task, act: int, shape: int) -> None:
    game.dice.shape = shape


@OFFER.on(Do.ROLL_ICON)
def offer_icon_die(game: State, box: Box, task: Task) -> None:
    for face in box.main.icon_die:
        offer(game, Act.ICON_DIE, face)


@APPLY.on(Do.ROLL_ICON)
def show_icon(game: State, box: Box, task: Task, act: int, icon: int) -> None:
    game.dice.icon = icon


def is_available(game: State, shape: int, face: int) -> bool:
    for icon in range(len(ICONS)):
        if face in (icon, ANY_ICON) and game.breakthrough_supply[breakthrough_of(shape, icon)] > 0:
            return True
    return False


def can_reroll(game: State, die: int) -> bool:
    """Whether rerolling this die alone can lead to an available tile."""
    if die == Die.ICON:
        return is_available(game, game.dice.shape, ANY_ICON)
    for shape in range(len(Shape)):
        if is_available(game, shape, game.dice.icon):
            return True
    return False


@RUN.on(Do.READ_DICE)
def read_dice(game: State, box: Box, task: Task) -> None:
    if is_available(game, game.dice.shape, game.dice.icon):
        queue(game, Do.PICK_ICON, task.seat)
    elif can_reroll(game, Die.SHAPE) or can_reroll(game, Die.ICON):
        queue(game, Do.REROLL, task.seat)
    else:
        queue(game, Do.ROLL_SHAPE, task.seat)
        roll(game, task.seat, Die.ICON)


@OFFER.on(Do.PICK_ICON)
def offer_rolled_tiles(game: State, box: Box, task: Task) -> None:
    """One tile, unless the icon die shows "?"."""
    for icon in range(len(ICONS)):
        if game.dice.icon in (icon, ANY_ICON) and is_available(game, game.dice.shape, icon):
            offer(game, Act.TAKE_BREAKTHROUGH, breakthrough_of(game.dice.shape, icon))


@APPLY.on(Do.PICK_ICON)
def take_rolled_tile(game: State, box: Box, task: Task, act: int, breakthrough: int) -> None:
    take_breakthrough(game, task.seat, breakthrough)
    reset(game.dice)


@OFFER.on(Do.REROLL)
def offer_rerolls(game: State, box: Box, task: Task) -> None:
    for die in (Die.SHAPE, Die.ICON):
        if can_reroll(game, die):
            offer(game, Act.REROLL, die)


@APPLY.on(Do.REROLL)
def reroll(game: State, box: Box, task: Task, act: int, die: int) -> None:
    roll(game, task.seat, die)
