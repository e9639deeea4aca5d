"""The value of each legal move: that of the best leaf which the mover can reach through it."""

import math

from agents.picking import gumbel
from agents.search.lookahead.afterstates import (
    follow,
    has_cheaper_hex,
    is_leaf,
    is_worth_following,
    prepare_root,
)
from agents.search.lookahead.leaves import (
    LeafValue,
    Leaves,
    LookaheadSettings,
    SeatLeaves,
    prepare_leaves,
    value_of_leaf,
)
from anachrony_env.batch.branching import default_move
from anachrony_env.native.record import Array, Int8s, Record, array, copy, number, real, scratch
from anachrony_env.rules.box import Box
from anachrony_env.rules.state import MAX_OPTIONS, State
from anachrony_env.rules.streams import WORD, hash_below, mix, redraw_streams

WORST = -1e9
LUCK_SAMPLES = 12
"""A move that leads straight to a roll or a draw gets the mean of this many."""
MARGIN = 1.5
"""In VP: a choice is followed if it might come this close to the best leaf so far."""
TRUST = 0.6
"""The share of a choice's last gap that is expected again."""
LUCK_MARGIN = 2.0
"""In VP: about one standard deviation of one roll's worth."""


class MoveValues(Record):
    count: int = number(0, MAX_OPTIONS)
    moves: Array[int] = array(MAX_OPTIONS, number(0, 9999))
    values: Array[float] = array(MAX_OPTIONS, real())


def next_seed(seed: int, salt: int) -> int:
    return (mix((seed >> 32) + mix(seed + salt)) >> 2) << 32 | mix(seed ^ mix(salt + 1))


def prunes(leaves: Leaves) -> bool:
    return leaves.settings.kind == LeafValue.NETWORK and not leaves.settings.is_exhaustive


def best_value(
    leaves: Leaves, net: Int8s, game: State, box: Box, breadth: int, to_beat: float
) -> float:
    """The best leaf within `breadth` of a position in a lookahead. It may play on in `game`."""
    while breadth <= 1 and not is_leaf(game):
        follow(game, box, default_move(game))
    if is_leaf(game):
        return value_of_leaf(leaves, net, game, box)
    return best_choice_value(leaves, net, game, box, breadth // game.legal_count, to_beat)


def best_choice_value(
    leaves: Leaves, net: Int8s, game: State, box: Box, breadth: int, to_beat: float
) -> float:
    """The same choices come up after many moves, as the same deals do for each Worker.

    So `leaves.gaps` keeps, for each choice, 1 plus how far it last fell behind the best one. The
    best comes first, and one that could not bring the line near `to_beat` is left out.
    """
    choices = scratch(MoveValues)
    list_choices(leaves, game, box, choices)
    # Where a decision repeats itself, as in powering up, each choice changes the next one's worth.
    remembers = prunes(leaves) and game.task.kind != leaves.root_kind
    first_gap = leaves.gaps[choices.moves[0]]
    line = scratch(State)
    best = WORST
    for index in range(choices.count):
        move = choices.moves[index]
        if remembers and index > 0 and first_gap > 0 and leaves.gaps[move] > 0:
            hope = choices.values[0] - TRUST * (leaves.gaps[move] - first_gap)
            if hope < max(best, to_beat) - MARGIN:
                choices.values[index] = WORST
                continue
        copy(line, game)
        follow(line, box, move)
        choices.values[index] = best_value(leaves, net, line, box, breadth, max(best, to_beat))
        best = max(best, choices.values[index])
    for index in range(choices.count if remembers else 0):
        if choices.values[index] > WORST:
            leaves.gaps[choices.moves[index]] = 1 + best - choices.values[index]
    return best


def list_choices(leaves: Leaves, game: State, box: Box, choices: MoveValues) -> None:
    """Those that are worth following, starting with the one that has done best so far."""
    first = 0
    least = -WORST
    for index in range(game.legal_count):
        move = game.legal[index]
        if is_worth_following(game, box, move):
            if 0 < leaves.gaps[move] < least:
                first = choices.count
                least = leaves.gaps[move]
            choices.moves[choices.count] = move
            choices.count += 1
    choices.moves[0], choices.moves[first] = choices.moves[first], choices.moves[0]


def value_of_move(
    leaves: Leaves, net: Int8s, root: State, box: Box, move: int, seed: int, to_beat: float
) -> float:
    """With a network, it may be too low, or less sure, where it is well below `to_beat`."""
    line = scratch(State)
    copy(line, root)
    if not follow(line, box, move):
        return best_value(leaves, net, line, box, leaves.settings.breadth, to_beat)
    total = 0.0
    for sample in range(1, LUCK_SAMPLES + 1):
        copy(line, root)
        redraw_streams(line, seed ^ (sample << 40))
        follow(line, box, move)
        total += best_value(leaves, net, line, box, leaves.settings.breadth, WORST)
        hope = total / sample + LUCK_MARGIN / math.sqrt(sample)
        if prunes(leaves) and sample > 1 and hope < to_beat:
            return total / sample
    return total / LUCK_SAMPLES


def evaluate_root_moves(
    leaves: Leaves, net: Int8s, root: State, box: Box, seed: int, choices: MoveValues
) -> None:
    choices.count = 0
    best = WORST
    for index in range(root.legal_count):
        move = root.legal[index]
        if not has_cheaper_hex(root, box, move):
            value = value_of_move(leaves, net, root, box, move, seed, best)
            best = max(best, value)
            choices.moves[choices.count] = move
            choices.values[choices.count] = value
            choices.count += 1


def follow_best(leaves: Leaves, net: Int8s, line: State, box: Box, move: int, seed: int) -> None:
    """Play the move in `line`, and then the mover's best choices up to a leaf."""
    choices = scratch(MoveValues)
    follow(line, box, move)
    while not is_leaf(line):
        evaluate_root_moves(leaves, net, line, box, seed, choices)
        follow(line, box, choices.moves[best_choice(choices, seed)])


def evaluate_moves(
    leaves: Leaves,
    settings: LookaheadSettings,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    choices: MoveValues,
) -> None:
    """Fill `choices` for the seat to move in a real game, without looking at its secrets."""
    root = scratch(State)
    copy(root, game)
    prepare_root(root, box, seed)
    prepare_leaves(leaves, settings, net, root, box)
    evaluate_root_moves(leaves, net, root, box, seed, choices)


def choose(
    seat_leaves: SeatLeaves,
    settings: LookaheadSettings,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
) -> int:
    choices = scratch(MoveValues)
    evaluate_moves(seat_leaves.of[game.task.seat], settings, net, game, box, seed, choices)
    return choices.moves[best_choice(choices, seed)]


def value_in(choices: MoveValues, move: int) -> float:
    for index in range(choices.count):
        if choices.moves[index] == move:
            return choices.values[index]
    return WORST


def best_choice(choices: MoveValues, seed: int) -> int:
    """The index of the highest value. A tie is broken at random."""
    best, tied = 0, 1
    for index in range(1, choices.count):
        if choices.values[index] > choices.values[best]:
            best, tied = index, 1
        elif choices.values[index] == choices.values[best]:
            tied += 1
            if hash_below(seed & WORD, (seed >> 32) & WORD, index, tied) == 0:
                best = index
    return best


def sampled_choice(choices: MoveValues, temperature: float, seed: int) -> int:
    """An index from the softmax of the values. One seed gives a move the same noise anywhere."""
    best = 0
    highest = WORST
    for index in range(choices.count):
        value = choices.values[index] + temperature * gumbel(seed, choices.moves[index])
        if value > highest:
            best = index
            highest = value
    return best
