"""The compiled entry points of the lookahead."""

from agents.search.lookahead.afterstates import follow, prepare_root
from agents.search.lookahead.forecast import forecast, play_out, predict_scores
from agents.search.lookahead.leaves import (
    Leaves,
    LookaheadSettings,
    Prediction,
    SeatLeaves,
    predict,
    prepare_leaves,
)
from agents.search.lookahead.move_values import (
    MoveValues,
    best_choice,
    choose,
    evaluate_moves,
    evaluate_root_moves,
)
from agents.search.lookahead.rollouts import play_lanes, search
from anachrony_env.backend.batch_loops import BatchOptions, box_at, game_at
from anachrony_env.native.record import NONE, Floats, Int8s, Int32s, Int64s, copy, scratch
from anachrony_env.native.unit import Unit
from anachrony_env.rules import engine
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import MAX_SEATS, Phase
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State

LOOKAHEADS_PER_CALL = 256
"""A larger batch takes several calls, since Python can act on Ctrl-C only between them."""


def write_values(options: BatchOptions, choices: MoveValues, row: int, values: Floats) -> None:
    """`values` has a row of all actions for each game, or is empty if nobody wants them."""
    if len(values) > 0:
        for index in range(choices.count):
            values[row * options.action_count + choices.moves[index]] = choices.values[index]


def decide_rows(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    settings: LookaheadSettings,
    net: Int8s,
    rows: Int64s,
    seeds: Int64s,
    actions: Int64s,
    values: Floats,
) -> None:
    choices = scratch(MoveValues)
    for row in rows:
        game = game_at(states, row)
        box = box_at(starts, boxes, origins[row])
        evaluate_moves(scratch(Leaves), settings, net, game, box, seeds[row], choices)
        actions[row] = choices.moves[best_choice(choices, seeds[row])]
        write_values(options, choices, row, values)


def predict_rows(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    settings: LookaheadSettings,
    net: Int8s,
    rows: Int64s,
    values: Floats,
    scores: Floats,
) -> None:
    choices = scratch(MoveValues)
    prediction = scratch(Prediction)
    for row in rows:
        game = game_at(states, row)
        box = box_at(starts, boxes, origins[row])
        predict_scores(settings, net, game, box, choices, prediction)
        write_values(options, choices, row, values)
        for distance in range(game.seat_count):
            seat = (game.task.seat + distance) % game.seat_count
            scores[row * MAX_SEATS + seat] = prediction.final[distance]


def play_seats(
    seat_leaves: SeatLeaves,
    settings: LookaheadSettings,
    net: Int8s,
    game: State,
    box: Box,
    redraw: int,
    seeds: Int64s,
    next_seeds: Int64s,
    seats: Int64s,
    actions: Int64s,
) -> int:
    """Fill `seats` and `actions` with moves, and return how many.

    `next_seeds` has each seat's place in `seeds`. It stops at a seat whose place is NONE.
    """
    seen = scratch(State)
    for count in range(len(actions)):
        seat = game.task.seat
        if game.phase == Phase.OVER or next_seeds[seat] == NONE:
            return count
        copy(seen, game)
        determinize(seen, box, seat, redraw + count)
        seats[count] = seat
        actions[count] = choose(seat_leaves, settings, net, seen, box, seeds[next_seeds[seat]])
        next_seeds[seat] += 1
        engine.step(game, box, actions[count])
    return len(actions)


# The rules are compiled in again, and not called in the engine's unit, so that they inline.
LOOKAHEAD = Unit(
    "lookahead",
    [
        choose,
        decide_rows,
        predict_rows,
        play_seats,
        search,
        play_lanes,
        forecast,
        play_out,
        # For learners, which play their own games.
        engine.start,
        engine.step,
        prepare_root,
        follow,
        prepare_leaves,
        predict,
        evaluate_root_moves,
    ],
)
