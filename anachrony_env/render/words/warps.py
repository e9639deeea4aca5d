"""Where a Warp's tiles can land on the Alternate Timeline, from public facts alone."""

from collections import Counter
from collections.abc import Iterator

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render.steps import TaskStep, next_step
from anachrony_env.render.words import terms
from anachrony_env.render.words.changes import POWERED
from anachrony_env.rules.moves import WARP_FIRST, WARP_SECOND
from anachrony_env.rules.names import WARP_SLOTS, Option, Suit, WarpTile
from anachrony_env.rules.seats import in_turn_order, is_on, is_player
from anachrony_env.rules.tasks import queue
from anachrony_env.rules.vocabulary import Do
from anachrony_env.rules.warp import amount_on_tile, water_to_warp

_MOST_TILES = 2


def tiles_in(choice: int) -> list[int]:
    return [tile for tile in (WARP_FIRST[choice], WARP_SECOND[choice]) if tile != NONE]


def goods_on_tiles(game: Game, choice: int) -> tuple[Counter[str], Counter[str]]:
    """What a Warp costs and gives without the slots."""
    gained: Counter[str] = Counter()
    for tile in tiles_in(choice):
        noun = POWERED[Suit.EXOSUIT] if tile == WarpTile.EXOSUIT else terms.WARP_TILES[tile]
        gained[noun] = amount_on_tile(game.box, tile)
    return Counter(Water=water_to_warp(game.box, choice)), gained


def openings(game: Game, choice: int) -> Iterator[TaskStep]:
    """The reveal of the mover's Warp on a copy, once for each run of slots that it can meet."""
    state = game.state
    if not is_on(state, Option.ALTERNATE_TIMELINE):
        return
    symbols = list(game.box.alternate_tiles[state.alternate_timeline.tiles[state.era - 1]])
    runs = {}
    for taken in range(min(_most_tiles_before(game), WARP_SLOTS - 1) + 1):
        slots = (min(taken + place, WARP_SLOTS - 1) for place in range(len(tiles_in(choice))))
        runs[tuple(symbols[slot] for slot in slots)] = taken
    for taken in runs.values():
        copy = game.clone()
        copy.state.manual_chance = True
        _fill_slots(copy, taken)
        copy.state.players[game.seat].sealed_warp = choice
        queue(copy.state, Do.OPEN_WARP, game.seat)
        yield next_step(copy)


def _most_tiles_before(game: Game) -> int:
    state = game.state
    order = [in_turn_order(state, place) for place in range(state.seat_count)]
    rolled = max(game.box.main.paradox_die)
    earlier = order[: order.index(game.seat)]
    return sum(_MOST_TILES if is_player(state, seat) else rolled for seat in earlier)


def _fill_slots(game: Game, count: int) -> None:
    """Whose tiles take the first slots makes no difference to the mover."""
    state = game.state
    other = (game.seat + 1) % state.seat_count
    for slot in range(count):
        state.players[other].warps[slot] = state.era
        state.alternate_timeline.slots[other][slot] = slot
