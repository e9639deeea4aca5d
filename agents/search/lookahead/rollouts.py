"""`RolloutSearch` in compiled code, where the lookahead plays every seat.

Rollouts reuse each other's moves, so their order matters. To use several cores and yet give the
same values, each candidate's next rollouts are first rehearsed in a lane of its own. The search
then plays them in order, and finds nearly all of its lookaheads already done.
"""

from agents.search.halving import (
    Budget,
    Halving,
    add_rollout,
    pick_candidates,
    start_round,
    start_world,
)
from agents.search.lookahead.afterstates import has_cheaper_hex, prepare_root
from agents.search.lookahead.leaves import Leaves, LookaheadSettings, SeatLeaves, prepare_leaves
from agents.search.lookahead.move_values import (
    WORST,
    MoveValues,
    best_choice,
    evaluate_moves,
    evaluate_root_moves,
    next_seed,
    value_in,
    value_of_move,
)
from anachrony_env.backend.keys import position_key
from anachrony_env.native.record import (
    NONE,
    Array,
    Int8s,
    Record,
    array,
    bytes_of,
    copy,
    flag,
    number,
    overlay,
    real,
    scratch,
    size_of,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import step
from anachrony_env.rules.moves import ACT_OF, Act
from anachrony_env.rules.names import Phase
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do

KNOWN_MOVES = 1024
REHEARSED_MOVES = 2048
ROLLOUTS_PER_CALL = 64
"""A longer search takes several calls, since Python can act on Ctrl-C only between them."""


class KnownMove(Record):
    """What the lookahead chose in one position. Until luck parts them, rollouts go the same way."""

    key: int = number(0, 2**63 - 1)
    seed: int = number(0, 2**63 - 1)
    move: int = number(0, 9999)
    value: float = real()


class KnownMoves(Record):
    of: Array[KnownMove] = array(KNOWN_MOVES, KnownMove)


class SearchProgress(Record):
    """How far one search has come. It starts zeroed."""

    started: bool = flag()
    halving: Halving
    priors: MoveValues
    known: KnownMoves
    worlds_due: int = number(0, ROLLOUTS_PER_CALL)  # those of the next call


class Rehearsal(Record):
    """The lookaheads of one candidate's rollouts, in their order."""

    is_under_way: bool = flag()
    count: int = number(0, REHEARSED_MOVES)
    reused: int = number(0, REHEARSED_MOVES)
    moves: Array[KnownMove] = array(REHEARSED_MOVES, KnownMove)


class Lane(Record):
    seat_leaves: SeatLeaves
    known: KnownMoves
    rehearsal: Rehearsal


LANE_SIZE = size_of(Lane)


def lane_at(lanes: Int8s, place: int) -> Lane:
    return overlay(Lane, lanes, place * LANE_SIZE % len(lanes))


def recall(rehearsal: Rehearsal, best: KnownMove) -> bool:
    """Fill in the move for the key and the seed of `best`, if the rehearsal came that way."""
    for index in range(rehearsal.reused, 0 if rehearsal.is_under_way else rehearsal.count):
        if rehearsal.moves[index].key == best.key and rehearsal.moves[index].seed == best.seed:
            copy(best, rehearsal.moves[index])
            rehearsal.reused = index + 1
            return True
    return False


def look_ahead(
    seat_leaves: SeatLeaves,
    rehearsal: Rehearsal,
    settings: LookaheadSettings,
    net: Int8s,
    world: State,
    box: Box,
    best: KnownMove,
) -> None:
    choices = scratch(MoveValues)
    evaluate_moves(seat_leaves.of[world.task.seat], settings, net, world, box, best.seed, choices)
    index = best_choice(choices, best.seed)
    best.move = choices.moves[index]
    best.value = choices.values[index]
    if rehearsal.is_under_way and rehearsal.count < REHEARSED_MOVES:
        copy(rehearsal.moves[rehearsal.count], best)
        rehearsal.count += 1


def roll_out(
    seat_leaves: SeatLeaves,
    known: KnownMoves,
    rehearsal: Rehearsal,
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    move: int,
    seed: int,
) -> float:
    """Play on in the world of `seed`. Return the value of the mover's last decision, or WORST."""
    quick = scratch(LookaheadSettings)
    copy(quick, settings)
    quick.breadth = budget.breadth
    seat = game.task.seat
    turns = budget.turns
    world = scratch(State)
    copy(world, game)
    world.manual_chance = False
    determinize(world, box, seat, seed)
    space = bytes_of(scratch(State))
    value = WORST
    step(world, box, move)
    while world.phase != Phase.OVER and world.era == game.era and not world.players[seat].passed:
        seed = next_seed(seed, 0)
        key = position_key(world, box, world.task.seat, space)
        best = known.of[key % KNOWN_MOVES]
        if best.key != key:
            best.key = key
            best.seed = seed
            if not recall(rehearsal, best):
                look_ahead(seat_leaves, rehearsal, quick, net, world, box, best)
        if world.task.seat == seat:
            value = best.value
            turns -= world.task.kind == Do.TURN
            if turns == 0 or ACT_OF[best.move] == Act.PASS:
                break
        step(world, box, best.move)
    return value


def start_search(
    leaves: Leaves,
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    progress: SearchProgress,
) -> None:
    root = scratch(State)
    halving = progress.halving
    copy(root, game)
    prepare_root(root, box, seed)
    prepare_leaves(leaves, settings, net, root, box)
    evaluate_root_moves(leaves, net, root, box, seed, halving.ranked)
    copy(progress.priors, halving.ranked)
    pick_candidates(budget, halving)
    # The moves that the lookahead skips are never candidates, but they too get a value.
    for index in range(root.legal_count):
        move = root.legal[index]
        if has_cheaper_hex(root, box, move):
            halving.ranked.moves[halving.moves] = move
            value = value_of_move(leaves, net, root, box, move, seed, halving.leader_value)
            halving.ranked.values[halving.moves] = value
            halving.moves += 1
    progress.started = True


def rehearse(
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    progress: SearchProgress,
    lanes: Int8s,
    first: int,
    stop: int,
) -> None:
    """Play some candidates' rollouts for the next call of `search`, and change only their lanes."""
    for place in range(first, stop):
        lane = lane_at(lanes, place)
        rehearsal = lane.rehearsal
        move = progress.halving.ranked.moves[place]
        copy(lane.known, progress.known)
        rehearsal.count = rehearsal.reused = 0
        rehearsal.is_under_way = True
        for world in range(1, progress.worlds_due + 1):
            luck = next_seed(seed, progress.halving.worlds + world)
            roll_out(
                lane.seat_leaves,
                lane.known,
                rehearsal,
                settings,
                budget,
                net,
                game,
                box,
                move,
                luck,
            )
        rehearsal.is_under_way = False


def search(
    seat_leaves: SeatLeaves,
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    progress: SearchProgress,
    lanes: Int8s,
) -> int:
    """Search on for a short while. Return the best move, or NONE if that needs another call."""
    if not progress.started:
        start_search(
            seat_leaves.of[game.task.seat], settings, budget, net, game, box, seed, progress
        )
    halving = progress.halving
    ranked = halving.ranked
    for _ in range(progress.worlds_due):
        start_world(halving)
        luck = next_seed(seed, halving.worlds)
        for place in range(ranked.count):
            move = ranked.moves[place]
            rehearsal = lane_at(lanes, place).rehearsal
            value = roll_out(
                seat_leaves, progress.known, rehearsal, settings, budget, net, game, box, move, luck
            )
            if value == WORST:
                value = value_in(progress.priors, move)
            add_rollout(budget, halving, place, value)
    if halving.worlds_left == 0 and not start_round(budget, halving):
        return ranked.moves[best_choice(ranked, seed)]
    progress.worlds_due = min(halving.worlds_left, max(1, ROLLOUTS_PER_CALL // ranked.count))
    return NONE
