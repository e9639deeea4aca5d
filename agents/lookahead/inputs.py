"""What a value network reads of a leaf: the `features` observation, or the older `Summary`."""

import numpy as np

from agents.lookahead.afterstates import keeps_the_turn
from agents.lookahead.network import InputKind, LeafInputs, NetworkShape
from agents.lookahead.rivals import Rivals, settled_in
from agents.lookahead.summarise import summarise_offers, summarise_own, summarise_setting
from agents.lookahead.summary import Summary
from anachrony_env.encoding.features.cache import FeatureCache, refresh_seat, refresh_situation
from anachrony_env.encoding.features.fields import Features
from anachrony_env.encoding.features.writing import write_position
from anachrony_env.encoding.layouts import Layout, fields_of
from anachrony_env.native.record import bytes_of, clear, overlay
from anachrony_env.rules.box import Box
from anachrony_env.rules.state import State

UNREAD = ("decision", "later_decision", "own.score_sheet")
"""A leaf has no pending decision, and the lines of a score say nothing of the VP to come."""
SHIFTS = {"seats.score": 3, "seats.lead": 2}
"""These features have too many values to give each its own level."""


def network_shape(kind: InputKind, width: int) -> NetworkShape:
    layout = Layout(tuple(fields_of(Features if kind == InputKind.FEATURES else Summary)), 0)
    spans, shifts = layout.high.astype(int) - layout.low, np.zeros(layout.size, int)
    if kind == InputKind.FEATURES:
        for name in UNREAD:
            layout.view(spans, name)[...] = 0
        for name, shift in SHIFTS.items():
            layout.view(shifts, name)[...] = shift
    shape = NetworkShape()
    shape.kind, shape.width, shape.counts = kind, width, layout.size
    for scale, low, span, shift in zip(shape.scales, layout.low, spans, shifts, strict=False):
        scale.first_row, scale.top_level = shape.rows, span >> shift
        scale.low, scale.shift = low, shift
        shape.rows += scale.top_level + 1
    return shape


def write_root(
    kind: int, game: State, box: Box, seat: int, cache: FeatureCache, inputs: LeafInputs
) -> None:
    """Write what `write_leaf` leaves as it is."""
    if kind == InputKind.SUMMARY:
        refresh_seats(game, box, cache)
        summarise_setting(game, box, seat, cache, overlay(Summary, bytes_of(inputs), 0).setting)


def write_leaf(
    kind: int,
    game: State,
    box: Box,
    seat: int,
    rivals: Rivals,
    cache: FeatureCache,
    inputs: LeafInputs,
) -> int:
    """Return the seat's settled score."""
    if kind == InputKind.FEATURES:
        view = overlay(Features, bytes_of(inputs), 0)
        write_position(game, box, seat, cache, cache, view)
        for shown in view.seats:
            shown.to_move = False
        view.seats[0].to_move = keeps_the_turn(game)
    else:
        leaf = overlay(Summary, bytes_of(inputs), 0).leaf
        clear(leaf)
        is_new, _ = refresh_situation(game, cache)
        refresh_seat(box, game.players[seat], seat, is_new, cache)
        summarise_own(game, box, seat, rivals, cache.seats[seat], leaf.own)
        summarise_offers(game, leaf.offers)
    return settled_in(game, cache.seats[seat])


def refresh_seats(game: State, box: Box, cache: FeatureCache) -> None:
    is_new, _ = refresh_situation(game, cache)
    for seat in range(game.seat_count):
        refresh_seat(box, game.players[seat], seat, is_new, cache)
