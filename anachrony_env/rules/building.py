"""Putting buildings and Superprojects on the Player board."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import is_building, is_empty, perk, update_holdings
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import COLUMNS, SPOTS, Row
from anachrony_env.rules.stacks import row_of, secondary_top, take_tile
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, POSSIBLE, offer, queue, queue_script
from anachrony_env.rules.vocabulary import Build, Do, Perk


def erect(game: State, box: Box, seat: int, tile: int) -> None:
    """Put a building on its spot, or queue the choice of spots for a Superproject."""
    me = game.players[seat]
    if is_building(tile):
        me.spots[me.holdings.next_spot[row_of(tile)]].tile = tile
        complete(game, box, seat, tile)
    else:
        queue(game, Do.PLACE_SUPERPROJECT, seat, card=tile)


def complete(game: State, box: Box, seat: int, tile: int) -> None:
    update_holdings(game, box, seat)
    take_tile(game, tile)
    queue_script(game, box.cards[tile].when_built, seat, NONE, tile)


def fits_superproject(me: Player, spot: int) -> bool:
    last_of_row = spot % COLUMNS == COLUMNS - 1
    return not last_of_row and is_empty(me.spots[spot]) & is_empty(me.spots[spot + 1])


def has_room_for_superproject(me: Player) -> bool:
    for spot in range(len(SPOTS)):
        if fits_superproject(me, spot):
            return True
    return False


@OFFER.on(Do.PLACE_SUPERPROJECT)
def offer_superproject_spots(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    for column in range(COLUMNS):
        for spot in range(column, len(SPOTS), COLUMNS):
            if fits_superproject(me, spot):
                offer(game, Act.PLACE_SUPERPROJECT, spot)
        if game.legal_count > 0 and perk(me, Perk.SUPERPROJECTS_ANYWHERE) == 0:
            return


@APPLY.on(Do.PLACE_SUPERPROJECT)
def place_superproject(game: State, box: Box, task: Task, act: int, spot: int) -> None:
    me = game.players[task.seat]
    me.spots[spot].tile = task.card
    me.spots[spot + 1].tile = task.card
    complete(game, box, task.seat, task.card)


def can_build_free(me: Player, tile: int, kind: int) -> bool:
    if tile == NONE:
        return False
    if not is_building(tile):
        return kind == Build.SUPERPROJECT and has_room_for_superproject(me)
    return kind in (row_of(tile), Build.BUILDING) and me.holdings.next_spot[row_of(tile)] != NONE


def tile_on_show(game: State, place: int) -> int:
    """The primary tops, the secondary tops, then the Timeline's Superprojects."""
    if place < len(Row):
        return game.stacks[place].primary
    if place < 2 * len(Row):
        return secondary_top(game.stacks[place - len(Row)])
    return game.superprojects[place - 2 * len(Row)]


@POSSIBLE.on(Do.BUILD_FREE)
def has_free_build(game: State, box: Box, seat: int, amount: int, kind: int, worker: int) -> bool:
    for place in range(2 * len(Row) + len(game.superprojects)):
        if can_build_free(game.players[seat], tile_on_show(game, place), kind):
            return True
    return False


@OFFER.on(Do.BUILD_FREE)
def offer_free_builds(game: State, box: Box, task: Task) -> None:
    for place in range(2 * len(Row) + len(game.superprojects)):
        if can_build_free(game.players[task.seat], tile_on_show(game, place), task.what):
            offer(game, Act.BUILD, tile_on_show(game, place))


@APPLY.on(Do.BUILD_FREE)
def build_free(game: State, box: Box, task: Task, act: int, tile: int) -> None:
    erect(game, box, task.seat, tile)
