"""The compiled entry points of the lookahead and the search."""

from agents.lookahead.afterstates import follow, prepare_root
from agents.lookahead.evaluator import (
    LookaheadSettings,
    predict,
    prepare_evaluator,
)
from agents.lookahead.move_values import best_choice, evaluate_root_moves, next_seed
from agents.search.forecast import forecast, predict_best
from agents.search.halving import Budget, SearchProgress, search
from anachrony_env.native.record import NONE, Int8s, Int64s, clear, copy, scratch
from anachrony_env.native.unit import Unit
from anachrony_env.rules import engine
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import Phase
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State
from anachrony_env.runtime.batch_loops import game_at

LOOKAHEADS_PER_CALL = 256
"""A larger batch takes several calls, since Python can act on Ctrl-C only between them."""


def choose(
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    progress: SearchProgress,
) -> int:
    """The best move, or NONE if the search needs another call."""
    if not search(settings, budget, net, game, box, seed, progress):
        return NONE
    return progress.choices.moves[best_choice(progress.choices, seed)]


def choose_in_batch(
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    states: Int8s,
    box: Box,
    seed: int,
    indices: Int64s,
    actions: Int64s,
    progress: SearchProgress,
) -> int:
    """Choose for the first few of `indices`, and return how many of them are done."""
    most = min(len(indices), 1 if budget.simulations > 0 else LOOKAHEADS_PER_CALL)
    for place in range(most):
        index = indices[place]
        game = game_at(states, index)
        if game.phase != Phase.OVER:
            move = choose(settings, budget, net, game, box, next_seed(seed, index), progress)
            if move == NONE:
                return place
            actions[index] = move
            clear(progress)
    return most


def play_seats(
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    redraw: int,
    seeds: Int64s,
    next_seeds: Int64s,
    seats: Int64s,
    actions: Int64s,
    progress: SearchProgress,
) -> int:
    """Fill `seats` and `actions` with moves, and return how many. It cannot search.

    `next_seeds` has each seat's place in `seeds`. It stops at a seat whose place is NONE.
    """
    seen = scratch(State)
    for count in range(len(actions)):
        seat = game.task.seat
        if game.phase == Phase.OVER or next_seeds[seat] == NONE:
            return count
        copy(seen, game)
        determinize(seen, box, seat, redraw + count)
        move = choose(settings, budget, net, seen, box, seeds[next_seeds[seat]], progress)
        seats[count], actions[count] = seat, move
        next_seeds[seat] += 1
        engine.step(game, box, move)
        clear(progress)
    return len(actions)


# The rules are compiled in again, and not called in the engine's unit, so that they inline.
LOOKAHEAD = Unit(
    "lookahead",
    [
        choose,
        choose_in_batch,
        play_seats,
        predict_best,
        forecast,
        # For learners, which play their own games.
        engine.start,
        engine.step,
        prepare_root,
        follow,
        prepare_evaluator,
        predict,
        evaluate_root_moves,
    ],
)
