"""A decision of self-play that is searched, and the examples that its candidates give."""

from agents.networks.value.layers import VP_UNIT, shape_of
from agents.search.lookahead.leaves import Leaves, Prediction, predict
from agents.search.lookahead.move_values import (
    MoveValues,
    best_choice,
    follow_best,
    value_in,
)
from agents.search.lookahead.rollouts import Lane, SearchProgress, play_lanes, search
from agents.search.sequential_halving import Budget
from anachrony_env.native.record import NONE, Int8s, bytes_of, copy, scratch
from anachrony_env.rules.box import Box
from anachrony_env.rules.state import State
from training.td.examples import Example, example_at, room_in, write_example

LARGEST_CORRECTION = 3.0
"""In VP. In the last Era, a search puts a move that loses the game up to 200 VP behind."""


def search_moves(
    leaves: Leaves,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    choices: MoveValues,
    corrections: MoveValues,
) -> None:
    """Give `choices` the search's values, and list what each candidate has gained on the others.

    The candidates all met the same luck, so taking away their mean takes away most of the noise.
    """
    progress = scratch(SearchProgress)
    lane = bytes_of(scratch(Lane))
    ranked = progress.halving.ranked
    tried = 0
    while search(leaves.settings, budget, net, game, box, seed, progress, lane) == NONE:
        tried = max(tried, ranked.count)
        play_lanes(leaves.settings, budget, net, game, box, seed, progress, lane, 0, 1)
    best = best_choice(ranked, seed)
    shift = ranked.values[best] - value_in(progress.priors, ranked.moves[best])
    total = 0.0
    corrections.count = tried
    for place in range(tried):
        gain = ranked.values[place] - value_in(progress.priors, ranked.moves[place]) - shift
        corrections.moves[place] = ranked.moves[place]
        corrections.values[place] = min(max(gain, -LARGEST_CORRECTION), LARGEST_CORRECTION)
        total += corrections.values[place]
    for place in range(tried):
        corrections.values[place] -= total / tried
    ranked.count = progress.halving.moves
    for index in range(choices.count):
        choices.values[index] = value_in(ranked, choices.moves[index])


def write_candidates(
    leaves: Leaves,
    net: Int8s,
    root: State,
    box: Box,
    seed: int,
    corrections: MoveValues,
    examples: Int8s,
    count: int,
) -> int:
    """Add an example for each candidate's best leaf to the `count` so far. Return the new count."""
    line = scratch(State)
    prediction = scratch(Prediction)
    added = min(corrections.count, room_in(shape_of(net), examples) - count)
    for place in range(added):
        copy(line, root)
        follow_best(leaves, net, line, box, corrections.moves[place], seed)
        predict(leaves, net, line, box, prediction)
        example = example_at(shape_of(net), examples, count + place)
        write_example(leaves, line, prediction, example)
        correct(example, corrections.values[place])
    return count + added


def correct(example: Example, correction: float) -> None:
    """A search gives only the lead, so the mover's score takes the whole correction."""
    for distance in range(example.seat_count):
        to_come = example.predicted[distance] - example.settled[distance]
        example.targets[distance] = to_come / VP_UNIT
    example.targets[0] += correction / VP_UNIT
