"""A game's decisions as a policy would see them, with what the lookahead made of each."""

from agents.networks.mlp import SCORES
from agents.networks.value.layers import shape_of
from agents.search.lookahead.move_values import MoveValues, value_in
from anachrony_env.encoding.features.components import ComponentFeatures
from anachrony_env.encoding.features.writing import SIZE, Bounds, write_features
from anachrony_env.native.record import (
    Array,
    Int8s,
    Record,
    array,
    bytes_of,
    clear,
    copy,
    number,
    overlay,
    real,
    scratch,
    size_of,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import ERAS, MAX_SEATS
from anachrony_env.rules.scoring import score, total_score
from anachrony_env.rules.state import MAX_OPTIONS, State
from training.td.examples import example_at

SCORE_COUNT = SCORES.stop - SCORES.start
OBSERVATION_SIZE = SIZE + size_of(ComponentFeatures)


class Demonstration(Record):
    observation: Array[int] = array(OBSERVATION_SIZE, number(-128, 127))
    seat: int = number(0, MAX_SEATS - 1)
    era: int = number(1, ERAS)
    examples_before: int = number(0, 2**31 - 1)
    legal_count: int = number(0, MAX_OPTIONS)
    legal: Array[int] = array(MAX_OPTIONS, number(0, 9999))
    values: Array[float] = array(MAX_OPTIONS, real())  # WORST for a move that the lookahead skips
    gains: Array[float] = array(SCORE_COUNT, real())  # the VP still to come, by line
    present: Array[float] = array(MAX_SEATS, real())  # scores, clockwise from the seat
    predicted: Array[float] = array(MAX_SEATS, real())  # the final ones


DEMONSTRATION_SIZE = size_of(Demonstration)


class Outlooks(Record):
    """For each seat, the final scores that it expects and its own final score sheet."""

    predicted: Array[Array[float]] = array(MAX_SEATS, array(MAX_SEATS, real()))
    lines: Array[Array[float]] = array(MAX_SEATS, array(SCORE_COUNT, real()))


def demonstration_at(demonstrations: Int8s, index: int) -> Demonstration:
    return overlay(Demonstration, demonstrations, index * DEMONSTRATION_SIZE)


def write_demonstration(
    game: State,
    box: Box,
    bounds: Bounds,
    choices: MoveValues,
    shown: Demonstration,
) -> None:
    """Write what is known when the decision is made."""
    clear(shown)
    shown.seat = game.task.seat
    shown.era = game.era
    shown.legal_count = game.legal_count
    write_features(game, box, shown.seat, bounds, bytes_of(shown), 0)
    for index in range(game.legal_count):
        shown.legal[index] = game.legal[index]
        shown.values[index] = value_in(choices, game.legal[index])
    for line in range(SCORE_COUNT):
        shown.gains[line] = -score(game, box, shown.seat, line)
    for distance in range(game.seat_count):
        shown.present[distance] = total_score(game, box, (shown.seat + distance) % game.seat_count)


def finish_demonstrations(
    game: State,
    box: Box,
    net: Int8s,
    examples: Int8s,
    example_count: int,
    demonstrations: Int8s,
    count: int,
) -> None:
    """Add how the game ended, and the prediction at each seat's next example."""
    outlooks = scratch(Outlooks)
    for seat in range(game.player_count):
        for distance in range(game.seat_count):
            other = (seat + distance) % game.seat_count
            outlooks.predicted[seat][distance] = total_score(game, box, other)
        for line in range(SCORE_COUNT):
            outlooks.lines[seat][line] = score(game, box, seat, line)
    for index in range(count - 1, -1, -1):
        shown = demonstration_at(demonstrations, index)
        while example_count > shown.examples_before:
            example_count -= 1
            example = example_at(shape_of(net), examples, example_count)
            copy(outlooks.predicted[example.seat], example.predicted)
        copy(shown.predicted, outlooks.predicted[shown.seat])
        for line in range(SCORE_COUNT):
            shown.gains[line] += outlooks.lines[shown.seat][line]
