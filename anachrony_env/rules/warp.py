"""Phase 4: choosing and placing Warp tiles."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.goods import can_power
from anachrony_env.rules.moves import WARP_FIRST, WARP_SECOND, WARP_SETS, Act
from anachrony_env.rules.names import Asset, Phase, Suit, WarpTile
from anachrony_env.rules.seats import in_turn_order, is_player
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue
from anachrony_env.rules.vocabulary import Do, Good

GOOD_ON_TILE = tuple(int(Good[tile.name]) for tile in WarpTile)


def amount_on_tile(box: Box, tile: int) -> int:
    return box.main.warp_water if tile == WarpTile.WATER else 1


def shows_worker(tile: int) -> bool:
    return WarpTile.SCIENTIST <= tile <= WarpTile.ADMINISTRATOR


def water_to_warp(box: Box, choice: int) -> int:
    workers = int(shows_worker(WARP_FIRST[choice])) + int(shows_worker(WARP_SECOND[choice]))
    return workers * box.main.warp_worker_water


def can_warp_tile(me: Player, tile: int) -> bool:
    if tile == NONE:
        return True
    if me.warps[tile] != 0:
        return False
    return tile != WarpTile.EXOSUIT or can_power(me, Suit.EXOSUIT) or can_power(me, Suit.GUARDIAN)


def can_warp(box: Box, me: Player, choice: int) -> bool:
    first, second = WARP_FIRST[choice], WARP_SECOND[choice]
    water = me.stock[Asset.WATER]
    if WarpTile.WATER in (first, second):
        water += box.main.warp_water
    return (
        can_warp_tile(me, first)
        and can_warp_tile(me, second)
        and water >= water_to_warp(box, choice)
    )


@RUN.on(Do.WARP_PHASE)
def warp_phase(game: State, box: Box, task: Task) -> None:
    game.phase = Phase.WARP
    for place in range(game.seat_count):
        if is_player(game, in_turn_order(game, place)):
            queue(game, Do.WARP, in_turn_order(game, place))
        else:
            hooks.OPPONENT_WARP(game.options, game, box)
    queue(game, Do.ACTION_ROUNDS)


@OFFER.on(Do.WARP)
def offer_warps(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    for choice in range(len(WARP_SETS)):
        if can_warp(box, me, choice):
            offer(game, Act.WARP, choice)


@APPLY.on(Do.WARP)
def seal_warp(game: State, box: Box, task: Task, act: int, choice: int) -> None:
    game.players[task.seat].sealed_warp = choice
    for seat in range(game.player_count):
        if game.players[seat].sealed_warp == NONE:
            return
    queue(game, Do.REVEAL_WARPS)


def unseal_warp(game: State, seat: int) -> int:
    choice = game.players[seat].sealed_warp
    game.players[seat].sealed_warp = NONE
    return choice


def pay_for_warped_workers(game: State, box: Box, seat: int, choice: int) -> None:
    if water_to_warp(box, choice) > 0:
        queue(game, Do.LOSE, seat, water_to_warp(box, choice), Good.WATER)


def place_warp_tile(game: State, box: Box, seat: int, tile: int, copies: int) -> None:
    game.players[seat].warps[tile] = game.era
    queue(game, Do.GAIN, seat, copies * amount_on_tile(box, tile), GOOD_ON_TILE[tile])


@RUN.on(Do.REVEAL_WARPS)
def reveal_warps(game: State, box: Box, task: Task) -> None:
    if hooks.PLACE_WARPS(game.options, game, box):
        return
    for place in range(game.seat_count):
        seat = in_turn_order(game, place)
        if is_player(game, seat):
            choice = unseal_warp(game, seat)
            for tile in (WARP_FIRST[choice], WARP_SECOND[choice]):
                if tile != NONE:
                    place_warp_tile(game, box, seat, tile, 1)
            pay_for_warped_workers(game, box, seat, choice)
