"""Each seat's final score: at once, or from playing on to the next Era."""

from agents.scores import FIXED_SEED
from agents.search.lookahead.afterstates import prepare_root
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
    evaluate_moves,
    evaluate_root_moves,
    follow_best,
)
from anachrony_env.native.record import NONE, Floats, Int8s, copy, scratch
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import refresh, step
from anachrony_env.rules.names import Phase
from anachrony_env.rules.rewards import Result, tally, win_share
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State
from anachrony_env.rules.tasks import pop, queue, queue_again
from anachrony_env.rules.vocabulary import Do


def predict_best(
    settings: LookaheadSettings,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    first_choices: MoveValues,
    prediction: Prediction,
) -> float:
    """Fill `prediction` for the leaf that the mover's best moves lead to, and return its lead."""
    line = scratch(State)
    leaves = scratch(Leaves)
    copy(line, game)
    prepare_root(line, box, seed)
    prepare_leaves(leaves, settings, net, line, box)
    evaluate_root_moves(leaves, net, line, box, seed, first_choices)
    follow_best(leaves, net, line, box, first_choices.moves[best_choice(first_choices, seed)], seed)
    return predict(leaves, net, line, box, prediction)


def predict_scores(
    settings: LookaheadSettings,
    net: Int8s,
    game: State,
    box: Box,
    choices: MoveValues,
    prediction: Prediction,
) -> None:
    """Fill `choices` with the values of the moves, and `prediction` for the best of them."""
    lead = predict_best(settings, net, game, box, FIXED_SEED, choices, prediction)
    # That leaf may follow one roll, where the move's value is the mean over many.
    prediction.final[0] += choices.values[best_choice(choices, FIXED_SEED)] - lead


def redraw(game: State, box: Box, seed: int, world: State) -> None:
    """Make `world` a copy of the game, with other luck to come."""
    copy(world, game)
    world.manual_chance = False
    determinize(world, box, game.task.seat, seed)
    # A seed then gives the same luck from one position to the next, which keeps estimates steady.
    copy(world.streams.draws, game.streams.draws)
    for seat in range(game.player_count):
        # A redrawn Warp choice is a random one, so the seat chooses again.
        if game.task.kind == Do.WARP and world.players[seat].sealed_warp != NONE:
            world.players[seat].sealed_warp = NONE
            queue_again(world, world.task)
            queue(world, Do.WARP, seat)
            pop(world)
    refresh(world, box)


def forecast(
    settings: LookaheadSettings, net: Int8s, game: State, box: Box, seed: int, scores: Floats
) -> bool:
    """Fill `scores`, by seat, for one redrawn game.

    A network knows its own seat best, and only just after that seat has moved. So every seat is
    asked about itself in the next Era, and the answer does not depend on whose turn it is now.
    If the game comes to its end, give each seat's share of the win instead, and return true.
    """
    world, seat_leaves, choices = scratch(State), scratch(SeatLeaves), scratch(MoveValues)
    prediction, unasked = scratch(Prediction), (1 << game.player_count) - 1
    redraw(game, box, seed, world)
    while world.phase != Phase.OVER:
        seat = world.task.seat
        if world.era > game.era and unasked >> seat & 1:
            predict_best(settings, net, world, box, seed, choices, prediction)
            scores[seat] = prediction.final[0]
            if game.player_count == 1:
                scores[1] = prediction.final[1]
            unasked -= 1 << seat
            if unasked == 0:
                return False
        evaluate_moves(seat_leaves.of[seat], settings, net, world, box, seed, choices)
        step(world, box, choices.moves[best_choice(choices, seed)])
    result = scratch(Result)
    tally(world, box, result)
    for seat in range(game.seat_count):
        scores[seat] = win_share(result, seat)
    return True
