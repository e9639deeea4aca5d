"""The value of a leaf in VP: by its score, by the heuristic or by a value network."""

from enum import auto

from agents.lookahead.heuristic import HeuristicWeights, WeightSet, heuristic_value, weight_set_of
from agents.lookahead.network import (
    VP_UNIT,
    Activations,
    ValueNetwork,
    Wide,
    forward,
    sum_rows,
    swap_rows,
)
from agents.lookahead.rivals import Rivals, count_rivals, settled_score
from agents.lookahead.summarise import summarise_offers, summarise_own, summarise_setting
from agents.lookahead.summary import Leaf, Summary
from anachrony_env.encoding.views import FULL
from anachrony_env.native.record import (
    Array,
    Record,
    array,
    copy,
    number,
    one_of,
    real,
    scratch,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import MAX_SEATS, Index
from anachrony_env.rules.scoring import total_score
from anachrony_env.rules.state import State


class EvaluatorKind(Index):
    SCORE = auto()
    HEURISTIC = auto()
    NETWORK = auto()


class LookaheadSettings(Record):
    """How an agent looks ahead. Its network, if it has one, is passed beside this."""

    kind: int = one_of(EvaluatorKind)
    breadth: int = number(1, 10_000)  # about how many lines it follows after each move
    weights: Array[HeuristicWeights] = array(WeightSet, HeuristicWeights)


class Prediction(Record):
    """What the network predicts for one leaf. Seats go clockwise from the mover."""

    leaf: Leaf
    settled: Array[float] = array(MAX_SEATS, real())
    final: Array[float] = array(MAX_SEATS, real())


class LeafEvaluator(Record):
    """What all the leaves of one decision share."""

    sums: Wide
    settings: LookaheadSettings
    seat: int = number(0, MAX_SEATS - 1)
    rivals: Rivals
    root: Summary
    settled: Array[float] = array(MAX_SEATS, real())


def summarise_leaf(evaluator: LeafEvaluator, game: State, box: Box, leaf: Leaf) -> int:
    """Fill a zeroed `leaf`, and return the mover's settled score."""
    settled = settled_score(game, box, evaluator.seat)
    summarise_own(game, box, evaluator.seat, evaluator.rivals, leaf.own)
    summarise_offers(game, leaf.offers)
    leaf.own.score = min(settled // 8, FULL)
    return settled


def prepare_evaluator(
    evaluator: LeafEvaluator, settings: LookaheadSettings, net: ValueNetwork, game: State, box: Box
) -> None:
    """Prepare a zeroed `evaluator` for the pending decision."""
    copy(evaluator.settings, settings)
    evaluator.seat = game.task.seat
    count_rivals(game, box, evaluator.seat, evaluator.rivals)
    if settings.kind == EvaluatorKind.NETWORK:
        summarise_leaf(evaluator, game, box, evaluator.root.leaf)
        summarise_setting(game, box, evaluator.seat, evaluator.root.setting)
        sum_rows(net, evaluator.root, evaluator.sums)
        for distance in range(1, game.seat_count):
            other = (evaluator.seat + distance) % game.seat_count
            evaluator.settled[distance] = settled_score(game, box, other)


def predict(
    evaluator: LeafEvaluator, net: ValueNetwork, game: State, box: Box, prediction: Prediction
) -> float:
    """Fill a zeroed `prediction`, and return the mover's lead over the mean of the others."""
    sums, activations = scratch(Wide), scratch(Activations)
    copy(prediction.settled, evaluator.settled)
    prediction.settled[0] = summarise_leaf(evaluator, game, box, prediction.leaf)
    copy(sums, evaluator.sums)
    swap_rows(net, evaluator.root.leaf, prediction.leaf, sums)
    forward(net.heads[game.era - 1], sums, activations)
    others = 0.0
    for distance in range(game.seat_count):
        prediction.final[distance] = (
            prediction.settled[distance] + VP_UNIT * activations.outputs[distance]
        )
        others += prediction.final[distance] if distance > 0 else 0.0
    return prediction.final[0] - others / (game.seat_count - 1)


def value_of_leaf(evaluator: LeafEvaluator, net: ValueNetwork, game: State, box: Box) -> float:
    if evaluator.settings.kind == EvaluatorKind.NETWORK:
        return predict(evaluator, net, game, box, scratch(Prediction))
    if evaluator.settings.kind == EvaluatorKind.HEURISTIC:
        weights = evaluator.settings.weights[weight_set_of(game)]
        return heuristic_value(weights, game, box, evaluator.seat, evaluator.rivals)
    return float(total_score(game, box, evaluator.seat))
