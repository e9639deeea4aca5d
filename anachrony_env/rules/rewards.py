"""A game's result, and the rewards that follow from it."""

from enum import auto

from anachrony_env.native.record import Array, Record, array, flag, number
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import MAX_SEATS, Index
from anachrony_env.rules.scoring import total_score, wins_tie
from anachrony_env.rules.seats import is_player
from anachrony_env.rules.state import State


class Reward(Index):
    WIN = auto()
    RANK = auto()
    MARGIN = auto()
    SCORE_DELTA = auto()


class Result(Record):
    scores: Array[int] = array(MAX_SEATS, number(-(2**20), 2**20))
    ahead: Array[int] = array(MAX_SEATS, number(0, MAX_SEATS - 1))  # how many seats beat each
    won: Array[bool] = array(MAX_SEATS, flag())


def beats(game: State, result: Result, seat: int, other: int) -> bool:
    if result.scores[seat] != result.scores[other]:
        return result.scores[seat] > result.scores[other]
    if hooks.OPPONENT_WINS_TIES(game.options, game):
        return is_player(game, other) and not is_player(game, seat)
    return wins_tie(game.players[seat], game.players[other])


def tally(game: State, box: Box, result: Result) -> None:
    """Fill a zeroed `result` with the scores and leaders as they stand."""
    for seat in range(game.seat_count):
        result.scores[seat] = total_score(game, box, seat)
    for seat in range(game.seat_count):
        for other in range(game.seat_count):
            result.ahead[seat] += beats(game, result, other, seat)
        result.won[seat] = result.ahead[seat] == 0


def win_share(result: Result, seat: int) -> float:
    return 1.0 / sum(result.won) if result.won[seat] else 0.0


def final_reward(result: Result, seats: int, seat: int, kind: int) -> float:
    """A seat's reward for a whole game. All but `SCORE_DELTA` sum to zero over the seats."""
    others = seats - 1
    if kind == Reward.WIN:
        return (win_share(result, seat) * seats - 1) / others
    if kind == Reward.MARGIN:
        return (result.scores[seat] * seats - sum(result.scores)) / others
    if kind == Reward.RANK:
        lead = 0
        for other in range(seats):
            lead += int(result.ahead[seat] < result.ahead[other])
            lead -= int(result.ahead[seat] > result.ahead[other])
        return lead / others
    return float(result.scores[seat])
