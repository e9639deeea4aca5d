"""How far a lookahead plays, and which moves it leaves out.

It plays the mover's own effects and stops: at the end of the turn, after a Free Action, before
the next phase, or at another seat's choice. A position where it stops is an afterstate, and a leaf
of the lookahead.
"""

from anachrony_env.batch.branching import WARP_NOTHING
from anachrony_env.native.record import NONE
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import is_legal, play, take_next_task
from anachrony_env.rules.moves import (
    ACT_OF,
    ACTOR_OF,
    ARG_OF,
    SPACE_OF,
    Act,
    move_of,
    placement_of,
)
from anachrony_env.rules.names import CAPITAL_HEXES, HEXES_PER_ACTION
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State
from anachrony_env.rules.tasks import queue
from anachrony_env.rules.vocabulary import FIRST_CHANCE, Do

ENDS_LOOKAHEAD = tuple(
    kind in (Do.TURN, Do.RESOLVE_DRAFT, Do.DRAW_CORE)
    or (Do.SET_UP <= kind <= Do.END_GAME and kind not in (Do.REVEAL_WARPS, Do.OPEN_WARP))
    for kind in Do
)


def prepare_root(game: State, box: Box, seed: int) -> None:
    """Turn a copy of the real game into one that the seat to move may look ahead in."""
    seat = game.task.seat
    game.manual_chance = False
    determinize(game, box, seat, seed)
    if game.task.kind == Do.WARP:
        # With the other seats warping nothing, the mover's tiles arrive at once.
        for other in range(game.player_count):
            if other != seat:
                game.players[other].sealed_warp = WARP_NOTHING
        while game.depth > 0 and game.stack[game.depth - 1].kind != Do.ACTION_ROUNDS:
            game.depth -= 1


def reopen_warps(world: State) -> None:
    """A redrawn Warp choice is a random one, so those seats choose again, after the mover."""
    for seat in range(world.player_count):
        if world.task.kind == Do.WARP and world.players[seat].sealed_warp != NONE:
            world.players[seat].sealed_warp = NONE
            queue(world, Do.WARP, seat)


def follow(game: State, box: Box, move: int) -> bool:
    """Play up to the mover's next choice or to a leaf. Return whether luck had a part."""
    seat = game.task.seat
    lucky = False
    play(game, box, move)
    while game.depth > 0 and not ENDS_LOOKAHEAD[game.stack[game.depth - 1].kind]:
        kind = game.stack[game.depth - 1].kind
        if kind == Do.REVEAL_BUILDING:
            # A guess at the next building would only add noise.
            game.depth -= 1
            continue
        lucky = lucky or kind >= FIRST_CHANCE
        if take_next_task(game, box):
            if game.task.seat == seat:
                return lucky
            break
    game.legal_count = 0
    return lucky


def is_leaf(game: State) -> bool:
    return game.legal_count == 0


def has_cheaper_hex(game: State, box: Box, move: int) -> bool:
    """Whether the same Worker can take the same Capital Action one hex up, for no more Water."""
    if ACT_OF[move] != Act.PLACE:
        return False
    space, actor = SPACE_OF[ARG_OF[move]], ACTOR_OF[ARG_OF[move]]
    if space >= CAPITAL_HEXES or space % HEXES_PER_ACTION == 0:
        return False
    return (
        game.hexes[space].collapsing == NONE
        and box.main.hex_water[space - 1] <= box.main.hex_water[space]
        and is_legal(game, move_of(Act.PLACE, placement_of(space - 1, actor)))
    )


def is_worth_following(game: State, box: Box, move: int) -> bool:
    """For choices inside a lookahead. The best of many guessed rolls would flatter Research."""
    return ACT_OF[move] != Act.SET_ICON and not has_cheaper_hex(game, box, move)
