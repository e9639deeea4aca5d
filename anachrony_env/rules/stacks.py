"""The building stacks and the Superprojects on the Timeline."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.additions import TILE_OPTIONS
from anachrony_env.rules.box import Box
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import BUILDINGS_PER_ROW, ERAS, FIRST_SUPERPROJECT, SUPERPROJECTS
from anachrony_env.rules.seats import is_in_box
from anachrony_env.rules.state import Stacks, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, offer, offer_each, queue
from anachrony_env.rules.vocabulary import Do


def row_of(building: int) -> int:
    return building // BUILDINGS_PER_ROW


def secondary_top(stacks: Stacks) -> int:
    return stacks.secondary[stacks.secondary_count - 1] if stacks.secondary_count > 0 else NONE


def unseen_buildings(game: State, row: int) -> int:
    """One bit for each building of this type that is yet to be revealed."""
    first, unseen = row * BUILDINGS_PER_ROW, 0
    for place in range(BUILDINGS_PER_ROW):
        unseen |= (not game.revealed[first + place]) << place
    return unseen << first


def uncover_primary(game: State, row: int) -> None:
    """Show what lies under the top of a primary stack. Returned buildings are at the bottom."""
    stacks = game.stacks[row]
    stacks.primary = NONE
    if unseen_buildings(game, row) != 0:
        queue(game, Do.REVEAL_BUILDING, what=row)
    elif stacks.returned_count > 0:
        stacks.primary = stacks.returned[0]
        stacks.returned_count -= 1
        for place in range(stacks.returned_count):
            stacks.returned[place] = stacks.returned[place + 1]
        stacks.returned[stacks.returned_count] = NONE


def shift_offer(game: State, row: int) -> None:
    stacks = game.stacks[row]
    if stacks.primary != NONE:
        stacks.secondary[stacks.secondary_count] = stacks.primary
        stacks.secondary_count += 1
        uncover_primary(game, row)


def take_tile(game: State, tile: int) -> None:
    """Take a building off the top of its stack, or a Superproject off the Timeline."""
    if tile >= FIRST_SUPERPROJECT:
        for era in range(ERAS):
            if game.superprojects[era] == tile:
                game.superprojects[era] = NONE
        return
    stacks = game.stacks[row_of(tile)]
    if stacks.primary == tile:
        uncover_primary(game, row_of(tile))
    else:
        stacks.secondary_count -= 1
        stacks.secondary[stacks.secondary_count] = NONE


def return_building(game: State, building: int) -> None:
    stacks = game.stacks[row_of(building)]
    if stacks.primary == NONE:
        stacks.primary = building
    else:
        stacks.returned[stacks.returned_count] = building
        stacks.returned_count += 1


@OFFER.on(Do.REVEAL_BUILDING)
def offer_unseen_buildings(game: State, box: Box, task: Task) -> None:
    offer_each(game, Act.REVEAL, unseen_buildings(game, task.what))


@APPLY.on(Do.REVEAL_BUILDING)
def reveal_building(game: State, box: Box, task: Task, act: int, building: int) -> None:
    game.revealed[building] = True
    game.stacks[task.what].primary = building


@OFFER.on(Do.REVEAL_SUPERPROJECT)
def offer_unseen_superprojects(game: State, box: Box, task: Task) -> None:
    for superproject in range(len(SUPERPROJECTS)):
        tile = FIRST_SUPERPROJECT + superproject
        if is_in_box(game, TILE_OPTIONS[tile]) and not game.revealed[tile]:
            offer(game, Act.SUPERPROJECT, superproject)


@APPLY.on(Do.REVEAL_SUPERPROJECT)
def reveal_superproject(game: State, box: Box, task: Task, act: int, superproject: int) -> None:
    game.revealed[FIRST_SUPERPROJECT + superproject] = True
    game.superprojects[task.era - 1] = FIRST_SUPERPROJECT + superproject
