"""Writing the whole `features` observation. All that it reads is public, or the seat's own."""

import numpy as np

from anachrony_env.encoding.features.board import write_board
from anachrony_env.encoding.features.cache import FeatureCache, prefetch_share, refresh_cache
from anachrony_env.encoding.features.fields import Features, GameSetup
from anachrony_env.encoding.features.opponent import write_opponent
from anachrony_env.encoding.features.seats import write_own, write_seats
from anachrony_env.encoding.features.standings import write_standings
from anachrony_env.encoding.layouts import Layout, fields_of
from anachrony_env.encoding.observe import observe_decision
from anachrony_env.native.record import (
    Array,
    Int8s,
    Record,
    array,
    bytes_of,
    clear,
    number,
    offset_of,
    overlay,
    prefetch,
    scratch,
    size_of,
)
from anachrony_env.rules import first_encoding
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import Option, Phase, Side
from anachrony_env.rules.seats import has_challenge, has_opponent, is_on
from anachrony_env.rules.solo_names import Challenge
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import DECISIONS

SIZE = size_of(Features)
TILES_START, OFFERS_START, DECISION_START = (
    offset_of(Features, part) for part in ("tiles", "offers", "decision")
)
RUN = 32
"""How many bytes the processor clamps at once."""
FIRST_LATER_DECISION = len(first_encoding.DECISIONS)


class FeatureBytes(Record):
    """`Features` as one array."""

    of: Array[int] = array(SIZE, number(-128, 127))


class Bounds(Record):
    low: FeatureBytes
    high: FeatureBytes


def _bounds() -> Bounds:
    layout = Layout(tuple(fields_of(Features)), action_count=0)
    return Bounds.from_buffer_copy(np.concatenate([layout.low, layout.high]))


BOUNDS = _bounds()


def write_features(
    game: State, box: Box, seat: int, bounds: Bounds, buffer: Int8s, offset: int
) -> None:
    """Work out a seat's features from nothing but the game."""
    cache = scratch(FeatureCache)
    write_cached_features(game, box, seat, bounds, cache, cache, buffer, offset)


def write_cached_features(
    game: State,
    box: Box,
    seat: int,
    bounds: Bounds,
    cache: FeatureCache,
    upcoming: FeatureCache,
    buffer: Int8s,
    offset: int,
) -> None:
    """Give the same bytes, faster where the cache last served a game much like this one.

    Meanwhile it prefetches the `upcoming` cache, in shares, because one long run of hints stalls.
    """
    view = overlay(Features, buffer, offset)
    prefetch(view)
    write_position(game, box, seat, cache, upcoming, view)
    observe_decision(game, seat, view.decision)
    if game.phase != Phase.OVER and FIRST_LATER_DECISION <= game.task.kind < DECISIONS:
        view.later_decision[game.task.kind - FIRST_LATER_DECISION] = True
    prefetch_share(upcoming, 5)
    # The tiles, the decision and the setup hold only what is in bounds already.
    clamp(view, bounds, 0, TILES_START)
    clamp(view, bounds, OFFERS_START, DECISION_START)
    prefetch_share(upcoming, 6)


def write_position(
    game: State, box: Box, seat: int, cache: FeatureCache, upcoming: FeatureCache, view: Features
) -> None:
    """Write all but the decision. The values may lie beyond their bounds."""
    refresh_cache(game, box, seat, cache)
    prefetch_share(upcoming, 0)
    clear(view)
    write_seats(game, box, seat, cache, view)
    prefetch_share(upcoming, 1)
    write_own(game, seat, cache.seats[seat], view.own)
    prefetch_share(upcoming, 2)
    write_board(game, box, seat, cache, view)
    prefetch_share(upcoming, 3)
    write_standings(game, box, seat, cache, view)
    prefetch_share(upcoming, 4)
    if has_opponent(game):
        write_opponent(game.options, game, box, view.opponent)
    write_setup(game, view.setup)


def clamp(view: Features, bounds: Bounds, first: int, stop: int) -> None:
    values, low, high = bytes_of(view), bounds.low.of, bounds.high.of
    # Going a little too far does no harm, and leaves no bytes to be clamped one by one.
    for index in range(first, stop + (first - stop) % RUN):
        values[index] = max(low[index], min(int(values[index]), high[index]))


def write_setup(game: State, view: GameSetup) -> None:
    view.players = game.player_count
    view.side_b = game.side == Side.B
    view.difficulty = game.difficulty
    if game.options != 0:
        for option in range(len(Option)):
            view.options[option] = is_on(game, option)
    if game.challenges != 0:
        for challenge in range(len(Challenge)):
            view.challenges[challenge] = has_challenge(game, challenge)
