"""What a value network reads of a leaf: the `features` observation, or the older `Summary`."""

from functools import cache

import numpy as np

from agents.networks.value.layers import InputKind, LeafInputs, NetworkShape
from agents.networks.value.rivals import Rivals, keeps_the_turn, settled_in
from agents.networks.value.summarise import summarise_offers, summarise_own, summarise_setting
from agents.networks.value.summary import Summary
from anachrony_env.encoding.features.cache import (
    FeatureCache,
    refresh_cache,
    refresh_seat,
    refresh_situation,
)
from anachrony_env.encoding.features.fields import EraFeatures, Features
from anachrony_env.encoding.features.writing import write_position
from anachrony_env.encoding.layouts import Layout, fields_of
from anachrony_env.encoding.views import FULL
from anachrony_env.native.record import (
    Array,
    Record,
    array,
    bytes_of,
    clear,
    copy,
    overlay,
    scratch,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import ERAS
from anachrony_env.rules.state import State

UNREAD = ("decision", "later_decision", "own.score_sheet")
"""A leaf has no pending decision, and the lines of a score say nothing of the VP to come."""
SHIFTS = {"seats.score": 3, "seats.lead": 2}
"""These features have too many values to give each its own level."""


class Timeline(Record):
    eras: Array[EraFeatures] = array(ERAS, EraFeatures)


@cache
def input_shape(kind: InputKind) -> NetworkShape:
    """It is shared, and has none of the layers' widths."""
    layout = Layout(tuple(fields_of(Features if kind == InputKind.FEATURES else Summary)), 0)
    spans, shifts = layout.high.astype(int) - layout.low, np.zeros(layout.size, int)
    if kind == InputKind.FEATURES:
        for name in UNREAD:
            layout.view(spans, name)[...] = 0
        for name, shift in SHIFTS.items():
            layout.view(shifts, name)[...] = shift
    shape = NetworkShape()
    shape.kind = kind
    shape.counts = layout.size
    for scale, low, span, shift in zip(shape.scales, layout.low, spans, shifts, strict=False):
        scale.first_row, scale.top_level = shape.rows, span >> shift
        scale.low, scale.shift = low, shift
        shape.rows += scale.top_level + 1
    tops = bytes_of(shape.top_of_level_0)
    tops[:] = FULL
    tops[: layout.size] = np.where(spans >> shifts, layout.low + (1 << shifts) - 1, FULL)
    return shape


def write_root(
    kind: int, game: State, box: Box, seat: int, cache: FeatureCache, inputs: LeafInputs
) -> None:
    """Write what `write_leaf` leaves as it is."""
    refresh_cache(game, box, seat, cache)
    if kind == InputKind.SUMMARY:
        setting = overlay(Summary, bytes_of(inputs), 0).setting
        clear(setting)
        summarise_setting(game, box, seat, cache, setting)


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
        simplify(game, view)
    else:
        leaf = overlay(Summary, bytes_of(inputs), 0).leaf
        clear(leaf)
        is_new, _ = refresh_situation(game, cache)
        refresh_seat(box, game.players[seat], seat, is_new, cache)
        summarise_own(game, box, seat, rivals, cache.seats[seat], leaf.own)
        summarise_offers(game, leaf.offers)
    return settled_in(game, cache.seats[seat])


def simplify(leaf: State, view: Features) -> None:
    """Make positions that are worth the same look the same."""
    for shown in view.seats:
        shown.to_move = False
        if shown.passed:
            shown.powered = shown.ready_plants = shown.ready_actions = 0
            clear(shown.used)
    view.seats[0].to_move = keeps_the_turn(leaf)
    # The Timeline starts at the present Era, so the past ones come last.
    timeline = scratch(Timeline)
    copy(timeline.eras, view.eras)
    for index, era in enumerate(timeline.eras):
        copy(view.eras[index + 1 - leaf.era + ERAS * (index + 1 < leaf.era)], era)
