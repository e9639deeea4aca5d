"""Each seat's final score, from playing on to the next Era.

A network knows its own seat best, and only just after that seat has moved. So every seat is asked
about itself at the same point of the game, and the answer does not depend on whose turn it is now.
"""

from agents.lookahead.afterstates import follow, is_leaf, prepare_root
from agents.lookahead.evaluator import (
    LeafEvaluator,
    LookaheadSettings,
    Prediction,
    SeatEvaluators,
    predict,
    prepare_evaluator,
)
from agents.lookahead.move_values import (
    MoveValues,
    best_choice,
    evaluate_moves,
    evaluate_root_moves,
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
    prediction: Prediction,
) -> None:
    """Fill a zeroed `prediction` for the leaf that the mover's best moves lead to."""
    line, evaluator, choices = scratch(State), scratch(LeafEvaluator), scratch(MoveValues)
    copy(line, game)
    prepare_root(line, box, seed)
    prepare_evaluator(evaluator, settings, net, line, box)
    while not is_leaf(line):
        evaluate_root_moves(evaluator, net, line, box, seed, choices)
        follow(line, box, choices.moves[best_choice(choices, seed)])
    predict(evaluator, net, line, box, prediction)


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

    If that game comes to its end, give each seat's share of the win instead, and return true.
    """
    world, evaluators, choices = scratch(State), scratch(SeatEvaluators), scratch(MoveValues)
    prediction, unasked = scratch(Prediction), (1 << game.player_count) - 1
    redraw(game, box, seed, world)
    while world.phase != Phase.OVER:
        seat = world.task.seat
        if world.era > game.era and unasked >> seat & 1:
            predict_best(settings, net, world, box, seed, prediction)
            scores[seat] = prediction.final[0]
            if game.player_count == 1:
                scores[1] = prediction.final[1]
            unasked -= 1 << seat
            if unasked == 0:
                return False
        evaluate_moves(evaluators.of[seat], settings, net, world, box, seed, choices)
        step(world, box, choices.moves[best_choice(choices, seed)])
    result = scratch(Result)
    tally(world, box, result)
    for seat in range(game.seat_count):
        scores[seat] = win_share(result, seat)
    return True
