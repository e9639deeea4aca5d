"""What a value network makes of every outcome that a game's rolls and draws could have had."""

from agents.search.lookahead.forecast import predict_scores, predict_view
from agents.search.lookahead.leaves import LookaheadSettings, Prediction, SeatLeaves
from agents.search.lookahead.move_values import MoveValues, choose
from agents.search.lookahead.unit import LOOKAHEAD
from anachrony_env.backend import ENGINE
from anachrony_env.native.record import (
    Array,
    Int8s,
    Int64s,
    Record,
    array,
    copy,
    number,
    overlay,
    real,
    scratch,
    size_of,
)
from anachrony_env.native.unit import Unit
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import is_chance, play, step, take_next_task
from anachrony_env.rules.names import ERAS, MAX_SEATS, Phase
from anachrony_env.rules.scoring import total_score
from anachrony_env.rules.state import MAX_OPTIONS, State
from anachrony_env.rules.streams import redraw_streams
from anachrony_env.rules.vocabulary import Do

FACES = 6
SAMPLES = 4
"""How often a die's faces are judged if more luck follows. For a deck, once is as good."""
RESTS = (Do.POWER_UP_PHASE, Do.WARP_PHASE, Do.WARP, Do.START_TURN, Do.TURN)
"""Where a line is judged. To play on from here costs much, and explains little more."""


class JudgedLine(Record):
    """One outcome of a roll or a draw, played on until the game rests. It starts zeroed."""

    place: int = number(0, 2**31 - 1)  # of the event among the game's moves
    outcome: int = number(0, 9999)
    odds: int = number(0, MAX_OPTIONS)  # how often the event lists that outcome
    eras_left: int = number(0, ERAS)  # with the present one
    scores: Array[float] = array(MAX_SEATS, real())  # the expected final ones


LINE_SIZE = size_of(JudgedLine)
MOST_LINES = max(SAMPLES * FACES, MAX_OPTIONS)


def is_at_rest(line: State) -> bool:
    if line.phase == Phase.OVER:
        return True
    kind = line.stack[line.depth - 1].kind
    return kind in RESTS or (kind == Do.CLEAN_UP and line.era < ERAS)


def add_view(line: State, prediction: Prediction, share: float, judged: JudgedLine) -> None:
    for distance in range(line.seat_count):
        seat = (line.task.seat + distance) % line.seat_count
        judged.scores[seat] += share * prediction.final[distance]


def judge_line(
    seat_leaves: SeatLeaves,
    settings: LookaheadSettings,
    net: Int8s,
    line: State,
    box: Box,
    judged: JudgedLine,
) -> None:
    """A turn is judged as its player sees it, and anything else by the mean of all players."""
    prediction = scratch(Prediction)
    mover = line.turn_seat
    is_in_turn = 0 <= mover < line.player_count
    judged.eras_left = ERAS + 1 - line.era
    line.manual_chance = False
    play(line, box, judged.outcome)
    while not is_at_rest(line):
        if not take_next_task(line, box):
            continue
        if line.task.seat == line.turn_seat:  # the lookahead allows for any further dice
            predict_scores(settings, net, line, box, scratch(MoveValues), prediction)
            add_view(line, prediction, 1.0, judged)
            return
        play(line, box, choose(seat_leaves, settings, net, line, box, 0))
    if line.phase == Phase.OVER:
        judged.eras_left = 0
        for seat in range(line.seat_count):
            judged.scores[seat] = total_score(line, box, seat)
        return
    for viewer in range(line.player_count):
        if viewer == mover or not is_in_turn:
            predict_view(seat_leaves.of[viewer], settings, net, line, box, viewer, prediction)
            add_view(line, prediction, 1.0 if is_in_turn else 1 / line.player_count, judged)


def judge_events(
    settings: LookaheadSettings, net: Int8s, game: State, box: Box, moves: Int64s, lines: Int8s
) -> int:
    """Play `moves` in a game with manual chance, fill `lines`, and return their number.

    An event's lines follow from the moves before it alone, and share the luck that comes after it.
    """
    seat_leaves = scratch(SeatLeaves)
    line = scratch(State)
    count = 0
    for place, move in enumerate(moves):
        samples = SAMPLES if game.legal_count <= FACES else 1
        for sample in range(samples * is_chance(game)):
            has_more_luck = False
            for index in range(game.legal_count):
                # A likelier outcome is listed several times in a row.
                is_new = index == 0 or game.legal[index] != game.legal[index - 1]
                count += is_new
                judged = overlay(JudgedLine, lines, (count - 1) * LINE_SIZE)
                judged.odds += 1
                if is_new:
                    judged.place = place
                    judged.outcome = game.legal[index]
                    copy(line, game)
                    redraw_streams(line, place * SAMPLES + sample)
                    judge_line(seat_leaves, settings, net, line, box, judged)
                    has_more_luck |= sum(line.streams.draws) > 1
            if not has_more_luck:
                break
        step(game, box, move)
    return count


CHANCE = Unit("chance", [judge_events], uses=[ENGINE, LOOKAHEAD])
