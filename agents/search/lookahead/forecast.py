"""How a game will end: as the mover sees it, as all seats do, or by playing it out."""

from agents.scores import FIXED_SEED
from agents.search.lookahead.afterstates import prepare_root, reopen_warps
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
    evaluate_root_moves,
    follow_best,
)
from anachrony_env.native.record import Floats, Int8s, copy, scratch
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import refresh, step
from anachrony_env.rules.names import Phase
from anachrony_env.rules.rewards import Result, tally, win_share
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State
from anachrony_env.rules.tasks import pop, queue_again
from anachrony_env.rules.vocabulary import Do


def predict_scores(
    settings: LookaheadSettings,
    net: Int8s,
    game: State,
    box: Box,
    choices: MoveValues,
    prediction: Prediction,
) -> None:
    """Fill `choices` with the values of the moves, and `prediction` for the best of them."""
    line = scratch(State)
    leaves = scratch(Leaves)
    copy(line, game)
    prepare_root(line, box, FIXED_SEED)
    prepare_leaves(leaves, settings, net, line, box)
    evaluate_root_moves(leaves, net, line, box, FIXED_SEED, choices)
    best = best_choice(choices, FIXED_SEED)
    follow_best(leaves, net, line, box, choices.moves[best], FIXED_SEED)
    lead = predict(leaves, net, line, box, prediction)
    # That leaf may follow one roll, where the move's value is the mean over many.
    prediction.final[0] += choices.values[best] - lead


def predict_view(
    leaves: Leaves,
    settings: LookaheadSettings,
    net: Int8s,
    line: State,
    box: Box,
    seat: int,
    prediction: Prediction,
) -> None:
    """Fill `prediction` for `line` as it stands, seen by `seat`, which becomes its mover."""
    line.task.seat = seat
    prepare_leaves(leaves, settings, net, line, box)
    predict(leaves, net, line, box, prediction)


def redraw(game: State, box: Box, seed: int, world: State) -> None:
    """Make `world` a copy of the game, with other luck to come."""
    copy(world, game)
    world.manual_chance = False
    determinize(world, box, game.task.seat, seed)
    # A seed then gives the same luck from one position to the next, which keeps estimates steady.
    copy(world.streams.draws, game.streams.draws)
    if game.task.kind == Do.WARP:
        queue_again(world, world.task)
        reopen_warps(world)
        pop(world)
    refresh(world, box)


def add_view(game: State, seat: int, prediction: Prediction, scores: Floats) -> None:
    for distance in range(game.seat_count):
        scores[(seat + distance) % game.seat_count] += prediction.final[distance]


def forecast(
    settings: LookaheadSettings, net: Int8s, game: State, box: Box, world: State, scores: Floats
) -> int:
    """Add up in `scores` what the players predict for each seat, and return how many did.

    A network has only learned the ends of its own turns. So `world` plays on until each player has
    moved or passed, and the sum does not depend on whose turn it is now.
    """
    view = scratch(State)
    choices = scratch(MoveValues)
    prediction = scratch(Prediction)
    asked = 0
    views = 0
    redraw(game, box, FIXED_SEED, world)
    while views < game.player_count and world.phase != Phase.OVER:
        mover = world.task.seat
        predict_scores(settings, net, world, box, choices, prediction)
        for distance in range(game.player_count):
            seat = (mover + distance) % game.player_count
            has_passed = world.phase == Phase.ACTION_ROUNDS and world.players[seat].passed
            if asked >> seat & 1 or not (seat == mover or has_passed):
                continue
            if seat != mover:
                copy(view, world)
                predict_view(scratch(Leaves), settings, net, view, box, seat, prediction)
            add_view(game, seat, prediction, scores)
            asked |= 1 << seat
            views += 1
        step(world, box, choices.moves[best_choice(choices, FIXED_SEED)])
    return views


def play_out(
    seat_leaves: SeatLeaves,
    settings: LookaheadSettings,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    shares: Floats,
) -> None:
    """Play a redrawn game to its end, and add each seat's share of the win to `shares`."""
    world = scratch(State)
    redraw(game, box, seed, world)
    while world.phase != Phase.OVER:
        step(world, box, choose(seat_leaves, settings, net, world, box, seed))
    result = scratch(Result)
    tally(world, box, result)
    for seat in range(game.seat_count):
        shares[seat] += win_share(result, seat)
