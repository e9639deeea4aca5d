"""Phase 4: choosing and placing Warp tiles."""

from anachrony_env.native.hints import unrolled
from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.goods import can_power
from anachrony_env.rules.moves import WARP_FIRST, WARP_SECOND, Act
from anachrony_env.rules.names import Asset, Phase, Suit, WarpTile
from anachrony_env.rules.seats import in_turn_order, is_player
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer_each, queue
from anachrony_env.rules.vocabulary import Do, Good

GOOD_ON_TILE = tuple(int(Good[tile.name]) for tile in WarpTile)


def amount_on_tile(box: Box, tile: int) -> int:
    return box.main.warp_water if tile == WarpTile.WATER else 1


def shows_worker(tile: int) -> bool:
    return WarpTile.SCIENTIST <= tile <= WarpTile.ADMINISTRATOR


_SETS = [set(pair) - {NONE} for pair in zip(WARP_FIRST, WARP_SECOND, strict=True)]
WORKERS_IN_SET = tuple(sum(map(shows_worker, tiles)) for tiles in _SETS)
# These have one bit for each of `WARP_SETS`.
SETS_WITH_TILE = tuple(sum((t in tiles) << n for n, tiles in enumerate(_SETS)) for t in WarpTile)
SETS_BY_WORKERS = tuple(
    sum((shown == workers) << n for n, shown in enumerate(WORKERS_IN_SET)) for workers in range(3)
)


def water_to_warp(box: Box, choice: int) -> int:
    return WORKERS_IN_SET[choice] * box.main.warp_worker_water


@unrolled
def possible_warps(box: Box, me: Player) -> int:
    """One bit for each of `WARP_SETS` that the player has and can pay for."""
    sets = 0
    for workers in range(len(SETS_BY_WORKERS)):
        lacking = workers * box.main.warp_worker_water - me.stock[Asset.WATER]
        with_water = SETS_BY_WORKERS[workers] & SETS_WITH_TILE[WarpTile.WATER]
        sets |= SETS_BY_WORKERS[workers] * (lacking <= 0)
        sets |= with_water * (lacking <= box.main.warp_water)
    for tile in range(len(WarpTile)):
        sets &= ~(SETS_WITH_TILE[tile] * (me.warps[tile] != 0))
    has_suit = can_power(me, Suit.EXOSUIT) | can_power(me, Suit.GUARDIAN)
    return sets if has_suit else sets & ~SETS_WITH_TILE[WarpTile.EXOSUIT]


def can_warp(box: Box, me: Player, choice: int) -> bool:
    return possible_warps(box, me) >> choice & 1 == 1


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
    offer_each(game, Act.WARP, possible_warps(box, game.players[task.seat]))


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
