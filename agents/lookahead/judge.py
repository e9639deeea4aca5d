"""Putting a value in VP on a leaf, in one of three ways."""

from enum import auto

from agents.lookahead.heuristic import Weights, appraise
from agents.lookahead.network import VP_UNIT, Network, Signals, Wide, propagate, sum_rows, swap_rows
from agents.lookahead.rivals import Rivals, settled_score, survey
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


class Basis(Index):
    SCORE = auto()
    HEURISTIC = auto()
    NETWORK = auto()


class Style(Record):
    """How an agent looks ahead. Its network, if it has one, is passed beside this."""

    basis: int = one_of(Basis)
    breadth: int = number(1, 10_000)  # about how many lines it follows after each move
    weights: Weights
    solo_weights: Weights


class Forecast(Record):
    """The network's view of one leaf. Seats go clockwise from the mover."""

    leaf: Leaf
    settled: Array[float] = array(MAX_SEATS, real())
    final: Array[float] = array(MAX_SEATS, real())


class Judge(Record):
    """What all the leaves of one decision share."""

    sums: Wide
    style: Style
    seat: int = number(0, MAX_SEATS - 1)
    rivals: Rivals
    root: Summary
    settled: Array[float] = array(MAX_SEATS, real())


def summarise_leaf(judge: Judge, game: State, box: Box, leaf: Leaf) -> int:
    """Fill a zeroed `leaf`, and return the mover's settled score."""
    settled = settled_score(game, box, judge.seat)
    summarise_own(game, box, judge.seat, judge.rivals, leaf.own)
    summarise_offers(game, leaf.offers)
    leaf.own.score = min(settled // 8, FULL)
    return settled


def brief(judge: Judge, style: Style, net: Network, game: State, box: Box) -> None:
    """Prepare a zeroed `judge` for the pending decision."""
    copy(judge.style, style)
    judge.seat = game.task.seat
    survey(game, box, judge.seat, judge.rivals)
    if style.basis == Basis.NETWORK:
        summarise_leaf(judge, game, box, judge.root.leaf)
        summarise_setting(game, box, judge.seat, judge.root.setting)
        sum_rows(net, judge.root, judge.sums)
        for distance in range(1, game.seat_count):
            other = (judge.seat + distance) % game.seat_count
            judge.settled[distance] = settled_score(game, box, other)


def foresee(judge: Judge, net: Network, game: State, box: Box, forecast: Forecast) -> float:
    """Fill a zeroed `forecast`, and return the mover's lead over the mean of the others."""
    sums, signals = scratch(Wide), scratch(Signals)
    copy(forecast.settled, judge.settled)
    forecast.settled[0] = summarise_leaf(judge, game, box, forecast.leaf)
    copy(sums, judge.sums)
    swap_rows(net, judge.root.leaf, forecast.leaf, sums)
    propagate(net.heads[game.era - 1], sums, signals)
    others = 0.0
    for distance in range(game.seat_count):
        forecast.final[distance] = forecast.settled[distance] + VP_UNIT * signals.outputs[distance]
        others += forecast.final[distance] if distance > 0 else 0.0
    return forecast.final[0] - others / (game.seat_count - 1)


def value_of_leaf(judge: Judge, net: Network, game: State, box: Box) -> float:
    if judge.style.basis == Basis.NETWORK:
        return foresee(judge, net, game, box, scratch(Forecast))
    if judge.style.basis == Basis.HEURISTIC:
        weights = judge.style.solo_weights if game.player_count == 1 else judge.style.weights
        return appraise(weights, game, box, judge.seat, judge.rivals)
    return float(total_score(game, box, judge.seat))
