"""`RolloutSearch` in compiled code, where the lookahead plays every seat."""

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
    real,
    scratch,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import step
from anachrony_env.rules.moves import ACT_OF, Act
from anachrony_env.rules.names import Phase
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do

KNOWN_MOVES = 1024
ROLLOUTS_PER_CALL = 64
"""A longer search takes several calls, since Python can act on Ctrl-C only between them."""


class KnownMove(Record):
    """What the lookahead chose in one position. Until luck parts them, rollouts go the same way."""

    key: int = number(0, 2**63 - 1)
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


def roll_out(
    seat_leaves: SeatLeaves,
    known: KnownMoves,
    settings: LookaheadSettings,
    net: Int8s,
    world: State,
    box: Box,
    move: int,
    turns: int,
    seed: int,
) -> float:
    """Play on in `world`. Return the value of the mover's last decision, or WORST if none came."""
    seat = world.task.seat
    era = world.era
    choices = scratch(MoveValues)
    space = bytes_of(scratch(State))
    value = WORST
    step(world, box, move)
    while world.phase != Phase.OVER and world.era == era and not world.players[seat].passed:
        seed = next_seed(seed, 0)
        key = position_key(world, box, world.task.seat, space)
        best = known.of[key % KNOWN_MOVES]
        if best.key != key:
            evaluate_moves(
                seat_leaves.of[world.task.seat], settings, net, world, box, seed, choices
            )
            index = best_choice(choices, seed)
            best.key = key
            best.move = choices.moves[index]
            best.value = choices.values[index]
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


def search(
    seat_leaves: SeatLeaves,
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    progress: SearchProgress,
) -> int:
    """Search on for a short while. Return the best move, or NONE if that needs another call."""
    if not progress.started:
        start_search(
            seat_leaves.of[game.task.seat], settings, budget, net, game, box, seed, progress
        )
    halving = progress.halving
    ranked = halving.ranked
    world = scratch(State)
    quick = scratch(LookaheadSettings)
    copy(quick, settings)
    quick.breadth = budget.breadth
    for _ in range(max(1, ROLLOUTS_PER_CALL // ranked.count)):
        if halving.worlds_left == 0 and not start_round(budget, halving):
            return ranked.moves[best_choice(ranked, seed)]
        start_world(halving)
        world_seed = next_seed(seed, halving.worlds)
        for place in range(ranked.count):
            move = ranked.moves[place]
            copy(world, game)
            world.manual_chance = False
            determinize(world, box, game.task.seat, world_seed)
            value = roll_out(
                seat_leaves, progress.known, quick, net, world, box, move, budget.turns, world_seed
            )
            if value == WORST:
                value = value_in(progress.priors, move)
            add_rollout(budget, halving, place, value)
    return NONE
