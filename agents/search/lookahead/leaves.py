"""The value of a leaf in VP: by its score, by the heuristic or by a value network."""

from enum import auto

from agents.networks.value.inputs import write_leaf, write_root
from agents.networks.value.layers import (
    VP_UNIT,
    InputKind,
    LeafInputs,
    SeatOutputs,
    forward,
    shape_of,
)
from agents.networks.value.rivals import Rivals, count_rivals, settled_in, settled_score
from agents.networks.value.sums import (
    KEY_BITS,
    Sums,
    Swaps,
    list_swaps,
    start_sums,
    swap_rows,
)
from agents.search.lookahead.heuristic import (
    HeuristicWeights,
    WeightSet,
    heuristic_value,
    weight_set_of,
)
from anachrony_env.encoding.features.cache import FeatureCache
from anachrony_env.native.record import (
    Array,
    Int8s,
    Record,
    array,
    clear,
    copy,
    flag,
    number,
    one_of,
    real,
    scratch,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.moves import MOVE_NAMES
from anachrony_env.rules.names import MAX_SEATS, Index
from anachrony_env.rules.scoring import total_score
from anachrony_env.rules.seats import is_player
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do

MEMO_BITS = 8


class LeafValue(Index):
    SCORE = auto()
    HEURISTIC = auto()
    NETWORK = auto()


class LookaheadSettings(Record):
    """How an agent looks ahead. Its network, if it has one, is passed beside this."""

    kind: int = one_of(LeafValue)
    breadth: int = number(1, 10_000)  # about how many lines it follows after each move
    is_exhaustive: bool = flag()  # whether even a network follows the choices that look bad
    weights: Array[HeuristicWeights] = array(WeightSet, HeuristicWeights)


class Prediction(Record):
    """What the network predicts for one leaf. Seats go clockwise from the mover."""

    settled: Array[float] = array(MAX_SEATS, real())
    final: Array[float] = array(MAX_SEATS, real())


class Memo(Record):
    """The network's answer to one input. Many leaves look like an earlier one."""

    key: int = number(0, KEY_BITS)
    outputs: SeatOutputs


class Leaves(Record):
    """What all the leaves of one decision share, and the room to work on one."""

    sums: Sums
    memos: Array[Memo] = array(1 << MEMO_BITS, Memo)
    features: FeatureCache
    leaf: LeafInputs  # the latest one
    swaps: Swaps
    settings: LookaheadSettings
    seat: int = number(0, MAX_SEATS - 1)
    rivals: Rivals
    settled: Array[float] = array(MAX_SEATS, real())
    gaps: Array[float] = array(len(MOVE_NAMES), real())  # see `best_value`
    root_kind: int = one_of(Do)


class SeatLeaves(Record):
    """A seat's next root is much like its last, so a game is faster with one for each seat."""

    of: Array[Leaves] = array(MAX_SEATS, Leaves)


def prepare_leaves(
    leaves: Leaves, settings: LookaheadSettings, net: Int8s, game: State, box: Box
) -> None:
    """Prepare for the pending decision. `leaves` is zeroed, or has served this net and box."""
    shape, is_network = shape_of(net), settings.kind == LeafValue.NETWORK
    copy(leaves.settings, settings)
    leaves.seat = seat = game.task.seat
    leaves.root_kind = game.task.kind
    if not is_network or shape.kind == InputKind.SUMMARY:
        count_rivals(game, box, seat, leaves.rivals)
    if not is_network:
        return
    write_root(shape.kind, game, box, seat, leaves.features, leaves.leaf)
    clear(leaves.gaps)
    for distance in range(1, game.seat_count):
        other = (seat + distance) % game.seat_count
        if is_player(game, other):
            leaves.settled[distance] = settled_in(game, leaves.features.seats[other])
        else:
            leaves.settled[distance] = settled_score(game, box, other)


def outputs_for_leaf(leaves: Leaves, net: Int8s, era: int) -> SeatOutputs:
    if leaves.sums.key == 0:
        start_sums(net, leaves.leaf, leaves.sums)
    key = list_swaps(shape_of(net), leaves.sums, leaves.leaf, leaves.swaps)
    memo = leaves.memos[key >> (63 - MEMO_BITS)]
    if memo.key != key:
        swap_rows(net, leaves.swaps, leaves.sums)
        copy(leaves.sums.inputs, leaves.leaf)
        leaves.sums.key = memo.key = key
        forward(net, era, leaves.sums.first, memo.outputs)
    return memo.outputs


def predict(leaves: Leaves, net: Int8s, game: State, box: Box, prediction: Prediction) -> float:
    """Fill `prediction`, and return the mover's lead over the mean of the others."""
    copy(prediction.settled, leaves.settled)
    kind, seat = shape_of(net).kind, leaves.seat
    prediction.settled[0] = write_leaf(
        kind, game, box, seat, leaves.rivals, leaves.features, leaves.leaf
    )
    outputs, others = outputs_for_leaf(leaves, net, game.era), 0.0
    for distance in range(game.seat_count):
        prediction.final[distance] = prediction.settled[distance] + VP_UNIT * outputs.of[distance]
        others += prediction.final[distance] if distance > 0 else 0.0
    return prediction.final[0] - others / (game.seat_count - 1)


def value_of_leaf(leaves: Leaves, net: Int8s, game: State, box: Box) -> float:
    if leaves.settings.kind == LeafValue.NETWORK:
        return predict(leaves, net, game, box, scratch(Prediction))
    if leaves.settings.kind == LeafValue.HEURISTIC:
        weights = leaves.settings.weights[weight_set_of(game)]
        return heuristic_value(weights, game, box, leaves.seat, leaves.rivals)
    return float(total_score(game, box, leaves.seat))
