"""Writing the whole `features` observation. All that it reads is public, or the seat's own."""

import numpy as np

from anachrony_env.encoding.features.board import write_board
from anachrony_env.encoding.features.fields import Features, GameSetup
from anachrony_env.encoding.features.opponent import write_opponent
from anachrony_env.encoding.features.seats import write_own, write_seat
from anachrony_env.encoding.features.standings import write_standings
from anachrony_env.encoding.layouts import Layout, fields_of
from anachrony_env.encoding.observe import observe_decision
from anachrony_env.encoding.observe_options import relative
from anachrony_env.native.record import Array, Int8s, Record, array, clear, number, overlay, size_of
from anachrony_env.rules import first_encoding
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import Option, Phase, Side
from anachrony_env.rules.seats import has_challenge, is_on
from anachrony_env.rules.solo_names import Challenge
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import DECISIONS

SIZE = size_of(Features)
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
    view = overlay(Features, buffer, offset)
    clear(view)
    for other in range(game.seat_count):
        write_seat(game, box, other, view.seats[relative(game, seat, other)])
    write_own(game, box, seat, view.own)
    write_board(game, box, seat, view)
    write_standings(game, box, seat, view)
    write_opponent(game.options, game, box, view.opponent)
    observe_decision(game, seat, view.decision)
    if game.phase != Phase.OVER and FIRST_LATER_DECISION <= game.task.kind < DECISIONS:
        view.later_decision[game.task.kind - FIRST_LATER_DECISION] = True
    write_setup(game, view.setup)
    values = overlay(FeatureBytes, buffer, offset)
    for index in range(SIZE):
        values.of[index] = max(bounds.low.of[index], min(values.of[index], bounds.high.of[index]))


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
