"""The value of each legal move: that of the best leaf which the mover can reach through it."""

from agents.search.lookahead.afterstates import (
    follow,
    has_cheaper_hex,
    is_leaf,
    is_worth_following,
    prepare_root,
)
from agents.search.lookahead.leaves import (
    Leaves,
    LookaheadSettings,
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


class MoveValues(Record):
    count: int = number(0, MAX_OPTIONS)
    moves: Array[int] = array(MAX_OPTIONS, number(0, 9999))
    values: Array[float] = array(MAX_OPTIONS, real())


def next_seed(seed: int, salt: int) -> int:
    return (mix((seed >> 32) + mix(seed + salt)) >> 2) << 32 | mix(seed ^ mix(salt + 1))


def best_value(leaves: Leaves, net: Int8s, game: State, box: Box, breadth: int) -> float:
    """The best leaf within `breadth` of a position in a lookahead. It may play on in `game`."""
    while breadth <= 1 and not is_leaf(game):
        follow(game, box, default_move(game))
    if is_leaf(game):
        return value_of_leaf(leaves, net, game, box)
    best = WORST
    line = scratch(State)
    for index in range(game.legal_count):
        if is_worth_following(game, box, game.legal[index]):
            copy(line, game)
            follow(line, box, game.legal[index])
            best = max(best, best_value(leaves, net, line, box, breadth // game.legal_count))
    return best


def value_of_move(leaves: Leaves, net: Int8s, root: State, box: Box, move: int, seed: int) -> float:
    line = scratch(State)
    copy(line, root)
    if not follow(line, box, move):
        return best_value(leaves, net, line, box, leaves.settings.breadth)
    total = 0.0
    for sample in range(LUCK_SAMPLES):
        copy(line, root)
        redraw_streams(line, seed ^ (sample << 40))
        follow(line, box, move)
        total += best_value(leaves, net, line, box, leaves.settings.breadth)
    return total / LUCK_SAMPLES


def evaluate_root_moves(
    leaves: Leaves,
    net: Int8s,
    root: State,
    box: Box,
    seed: int,
    choices: MoveValues,
) -> None:
    choices.count = 0
    for index in range(root.legal_count):
        move = root.legal[index]
        if not has_cheaper_hex(root, box, move):
            choices.moves[choices.count] = move
            choices.values[choices.count] = value_of_move(leaves, net, root, box, move, seed)
            choices.count += 1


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
