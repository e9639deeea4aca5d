"""The soak's compiled loop: whole games, checked as they go."""

from anachrony_env.backend import ENGINE
from anachrony_env.encoding.observation import layout_for
from anachrony_env.encoding.observe import observe
from anachrony_env.native.record import (
    NONE,
    Array,
    Int8s,
    Int64s,
    Record,
    array,
    copy,
    number,
    overlay,
    scratch,
    size_of,
)
from anachrony_env.native.unit import Unit
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import start, step
from anachrony_env.rules.invariants import InvariantError, check_game
from anachrony_env.rules.names import Option, Phase
from anachrony_env.rules.rewards import Result, tally
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State
from anachrony_env.soak.players import Luck, Style, below, choose, enrich

MAX_MOVES = 20_000
STATE_SIZE = size_of(State)
SPAN = max(STATE_SIZE, layout_for(2 ** len(Option) - 1).size)
"""Enough bytes for a state or for any observation."""


class Span(Record):
    values: Array[int] = array(SPAN, number(-128, 127))


class SpanBounds(Record):
    low: Span
    high: Span


class Trial(Record):
    """The games of one configuration. After a failure, `luck.seed` and `move` say where it was."""

    opening: State
    state_bounds: SpanBounds
    observation_bounds: SpanBounds
    check_every: int = number(1, MAX_MOVES)
    move: int = number(0, MAX_MOVES)
    luck: Luck


def style_of(seed: int) -> int:
    return seed % len(Style)


def play_games(trial: Trial, box: Box, seeds: Int64s, space: Int8s, played: Int64s) -> None:
    """Play a game for each seed, and count its moves in `played`. `space` holds three Spans."""
    for index in range(len(seeds)):
        trial.luck.seed = seeds[index]
        trial.luck.count = 0
        play_game(trial, box, space, played)


def play_game(trial: Trial, box: Box, space: Int8s, played: Int64s) -> None:
    game, luck = overlay(State, space, 0), trial.luck
    copy(game, trial.opening)
    game.manual_chance = below(luck, 4) == 0
    start(game, box, luck.seed)
    poor = style_of(luck.seed) == Style.RICH
    for count in range(MAX_MOVES):
        trial.move = count
        if poor and game.phase >= Phase.POWER_UP:
            enrich(game, box, luck)
            poor = False
        if game.phase == Phase.OVER or (count + luck.seed) % trial.check_every == 0:
            check_state(trial, box, space)
        if game.phase == Phase.OVER:
            tally(game, box, scratch(Result))
            return
        move = choose(game, luck, style_of(luck.seed))
        played[move] += 1
        if not step(game, box, move):
            raise InvariantError("pending: a live game has a legal move, and it runs")
    raise InvariantError("the game does not end")


def is_within(span: Span, bounds: SpanBounds) -> bool:
    outside = False
    for index in range(SPAN):
        value = span.values[index]
        outside |= (value < bounds.low.values[index]) | (value > bounds.high.values[index])
    return not outside


def check_state(trial: Trial, box: Box, space: Int8s) -> None:
    game = overlay(State, space, 0)
    if not is_within(overlay(Span, space, 0), trial.state_bounds):
        raise InvariantError("a field of the state is out of its bounds")
    check_game(game, box)
    seat = trial.move % game.player_count
    observe(game, box, seat, space, SPAN)
    if not is_within(overlay(Span, space, SPAN), trial.observation_bounds):
        raise InvariantError("a value of the observation is out of its bounds")
    if game.phase == Phase.WARP or game.draft.kind != NONE or trial.move % 16 == 0:
        check_secrets(game, box, seat, trial.luck.seed ^ trial.move, space)


def check_secrets(game: State, box: Box, seat: int, seed: int, space: Int8s) -> None:
    """Redrawing what a seat cannot see leaves a sound game that looks the same to it."""
    other = scratch(State)
    copy(other, game)
    determinize(other, box, seat, seed)
    check_game(other, box)
    observe(other, box, seat, space, 2 * SPAN)
    before, after = overlay(Span, space, SPAN), overlay(Span, space, 2 * SPAN)
    differs = False
    for index in range(SPAN):
        differs |= before.values[index] != after.values[index]
    if differs:
        raise InvariantError("a seat's observation depends on what it cannot see")


SOAK = Unit("soak", [play_games, check_game, enrich, choose], uses=[ENGINE])
