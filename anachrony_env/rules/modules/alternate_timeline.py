"""The Alternate Timeline variant: Warp slots with bonuses and penalties."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box, WarpSlot
from anachrony_env.rules.moves import WARP_FIRST, WARP_SECOND, Act
from anachrony_env.rules.names import ALTERNATE_TILES, ERAS, WARP_SLOTS, Option
from anachrony_env.rules.seats import in_turn_order, is_player
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue
from anachrony_env.rules.vocabulary import Do, Good
from anachrony_env.rules.warp import pay_for_warped_workers, place_warp_tile, unseal_warp


@hooks.DEAL_TIMELINE.on(Option.ALTERNATE_TIMELINE)
def deal_timeline(game: State, box: Box) -> None:
    for era in range(1, ERAS + 1):
        queue(game, Do.DEAL_ALTERNATE_TILE, era=era)


@OFFER.on(Do.DEAL_ALTERNATE_TILE)
def offer_undealt_tiles(game: State, box: Box, task: Task) -> None:
    for tile in range(ALTERNATE_TILES):
        if tile not in game.alternate_timeline.tiles:
            offer(game, Act.ALTERNATE_TILE, tile)


@APPLY.on(Do.DEAL_ALTERNATE_TILE)
def deal_tile(game: State, box: Box, task: Task, act: int, tile: int) -> None:
    game.alternate_timeline.tiles[task.era - 1] = tile


@hooks.PLACE_WARPS.on(Option.ALTERNATE_TIMELINE)
def place_in_turn_order(game: State, box: Box) -> bool:
    for place in range(game.seat_count):
        seat = in_turn_order(game, place)
        queue(game, Do.OPEN_WARP if is_player(game, seat) else Do.OPPONENT_WARP, seat)
    return True


@RUN.on(Do.OPEN_WARP)
def open_warp(game: State, box: Box, task: Task) -> None:
    choice = unseal_warp(game, task.seat)
    queue(game, Do.ORDER_WARPS, task.seat, warp_set=choice)
    pay_for_warped_workers(game, box, task.seat, choice)


@OFFER.on(Do.ORDER_WARPS)
def offer_first_tile(game: State, box: Box, task: Task) -> None:
    for tile in (WARP_FIRST[task.warp_set], WARP_SECOND[task.warp_set]):
        if tile != NONE:
            offer(game, Act.PLACE_FIRST, tile)


@APPLY.on(Do.ORDER_WARPS)
def order_warps(game: State, box: Box, task: Task, act: int, first: int) -> None:
    queue(game, Do.PLACE_WARP, task.seat, what=first)
    for tile in (WARP_FIRST[task.warp_set], WARP_SECOND[task.warp_set]):
        if tile not in (NONE, first):
            queue(game, Do.PLACE_WARP, task.seat, what=tile)


def is_taken(game: State, slot: int) -> bool:
    for seat in range(game.seat_count):
        for tile, era in enumerate(game.players[seat].warps):
            if era == game.era and game.alternate_timeline.slots[seat][tile] == slot:
                return True
    return False


def take_slot(game: State, box: Box, seat: int, tile: int) -> int:
    """Give a Warp tile the present Era's first free slot, and return the slot's symbol."""
    slot = 0
    while slot < WARP_SLOTS - 1 and is_taken(game, slot):
        slot += 1
    game.alternate_timeline.slots[seat][tile] = slot
    return box.alternate_tiles[game.alternate_timeline.tiles[game.era - 1]][slot]


@RUN.on(Do.PLACE_WARP)
def place_warp(game: State, box: Box, task: Task) -> None:
    symbol = take_slot(game, box, task.seat, task.what)
    place_warp_tile(game, box, task.seat, task.what, 2 if symbol == WarpSlot.DOUBLE else 1)
    match symbol:
        case WarpSlot.GAIN_VP:
            queue(game, Do.GAIN, task.seat, 1, Good.VP)
        case WarpSlot.GAIN_MORALE:
            queue(game, Do.GAIN, task.seat, 1, Good.MORALE)
        case WarpSlot.LOSE_MORALE:
            queue(game, Do.LOSE, task.seat, 1, Good.MORALE)
        case WarpSlot.GAIN_PARADOX:
            queue(game, Do.GAIN, task.seat, 1, Good.PARADOX)
        case WarpSlot.LOSE_PARADOX:
            queue(game, Do.LOSE, task.seat, 1, Good.PARADOX)
