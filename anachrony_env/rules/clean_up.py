"""Phase 6: Clean Up, the Impact, and the end of the game."""

from anachrony_env.native.record import NONE, clear
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import leader_card
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import (
    CAPITAL_HEXES,
    COLLAPSING_TILES_PER_ACTION,
    ERAS,
    HEXES_PER_ACTION,
    Fate,
    Phase,
    Suit,
    WarpTile,
    Worker,
)
from anachrony_env.rules.seats import in_turn_order
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, pop, queue, queue_script
from anachrony_env.rules.time_travel import can_repay, repay
from anachrony_env.rules.vocabulary import Do


@RUN.on(Do.CLEAN_UP)
def clean_up(game: State, box: Box, task: Task) -> None:
    game.phase = Phase.CLEAN_UP
    for place in range(game.seat_count):
        seat = in_turn_order(game, place)
        leader = leader_card(game, game.players[seat])
        if leader != NONE:
            queue_script(game, box.cards[leader].at_clean_up, seat, NONE, leader)
    queue(game, Do.RETRIEVE_WORKERS)
    hooks.BEFORE_IMPACT_CHECK(game.options, game, box)
    queue(game, Do.CHECK_IMPACT)
    queue(game, Do.END_ERA)


def retrieve_pieces(me: Player) -> None:
    for worker in range(len(Worker)):
        me.active[worker] += me.busy[Fate.MOTIVATED][worker]
        me.tired[worker] += me.busy[Fate.TIRED][worker]
    for spot in me.spots:
        spot.worker = NONE
        spot.fate = Fate.TIRED
    clear(me.busy)
    clear(me.deployed)
    clear(me.used)
    me.passed = False


@RUN.on(Do.RETRIEVE_WORKERS)
def retrieve_workers(game: State, box: Box, task: Task) -> None:
    for seat in range(game.seat_count):
        retrieve_pieces(game.players[seat])
    for space in game.hexes:
        if space.occupant != NONE and space.collapsing != NONE:
            space.closed = True
        space.occupant = NONE
    hooks.RETRIEVE(game.options, game, box)


@RUN.on(Do.CHECK_IMPACT)
def check_impact(game: State, box: Box, task: Task) -> None:
    if game.era == game.impact_after and not game.impacted:
        game.impacted = True
        for space in range(CAPITAL_HEXES):
            if not game.hexes[space].closed:
                queue(game, Do.DRAW_COLLAPSING_TILE, space=space)


def is_on_board(game: State, tile: int) -> bool:
    for space in game.hexes:
        if space.collapsing == tile:
            return True
    return False


@OFFER.on(Do.DRAW_COLLAPSING_TILE)
def offer_collapsing_tiles(game: State, box: Box, task: Task) -> None:
    first = task.space // HEXES_PER_ACTION * COLLAPSING_TILES_PER_ACTION
    for tile in range(first, first + COLLAPSING_TILES_PER_ACTION):
        if not is_on_board(game, tile):
            offer(game, Act.COLLAPSING_TILE, tile)


@APPLY.on(Do.DRAW_COLLAPSING_TILE)
def place_collapsing_tile(game: State, box: Box, task: Task, act: int, tile: int) -> None:
    game.hexes[task.space].collapsing = tile


def capital_has_collapsed(game: State) -> bool:
    for space in range(CAPITAL_HEXES):
        if not game.hexes[space].closed:
            return False
    return True


@RUN.on(Do.END_ERA)
def end_era(game: State, box: Box, task: Task) -> None:
    if game.era == ERAS or capital_has_collapsed(game):
        queue(game, Do.END_GAME)
        return
    game.era += 1
    for seat in range(game.seat_count):
        clear(game.players[seat].powered)
        game.players[seat].focus = game.era
    queue(game, Do.PREPARATION)


def untangle(box: Box, me: Player) -> None:
    for tile in range(len(WarpTile)):
        if me.warps[tile] != 0 and can_repay(box, me, tile):
            repay(box, me, tile, Suit.EXOSUIT if me.powered[Suit.EXOSUIT] > 0 else Suit.GUARDIAN)


@RUN.on(Do.END_GAME)
def end_game(game: State, box: Box, task: Task) -> None:
    for seat in range(game.player_count):
        untangle(box, game.players[seat])
    game.phase = Phase.OVER
    while game.depth > 0:
        pop(game)
