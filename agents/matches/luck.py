"""The luck of a game: what each roll and draw gave, less what it was expected to give.

The expectation is an exact sum over the outcomes. So luck has a mean of 0 whoever plays and however
wrong the judge is, and a result with its luck taken out keeps its own mean. This is the chance term
of AIVAT (Burch, Schmid, Moravčík, Morrill and Bowling, 2018).
"""

from copy import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.loading import LATEST
from agents.matches.outcomes import SeatLuck
from agents.scores import chances_of, margins_of
from agents.search.lookahead.chance import CHANCE, MOST_LINES, JudgedLine, judge_events
from agents.value import ValueAgent
from anachrony_env import Game
from anachrony_env.native.record import Int64s
from anachrony_env.records import GameRecord

JUDGE = LATEST["champion"]
"""It judges luck, reviews and replays. Files name it by this lasting name."""
BREADTH = 4
SPREADS = np.array([0, 4, 5.5, 7, 8, 9, 9.5, 10])
"""About how far a lead will still move, in VP, by the Eras that are left."""


class GameLuck(NamedTuple):
    """The arrays of luck have a row for each roll or draw, and a column for each seat."""

    places: Int64s
    """Where each is in the record's `moves`."""
    margins: NDArray[np.float64]
    """In VP of the lead over the mean of the other seats."""
    wins: NDArray[np.float64]
    """In chance of winning."""

    def by_seat(self) -> tuple[SeatLuck, ...]:
        """The sums. They are rounded, since a result file has them for every game."""
        margins = self.margins.sum(axis=0).round(4).tolist()
        return tuple(map(SeatLuck, margins, self.wins.sum(axis=0).round(6).tolist()))


def luck_in(record: GameRecord, judge: ValueAgent) -> GameLuck:
    """The game need not be finished. A solo opponent has the second seat."""
    game = Game(record.config, record.seed, "numba", manual_chance=True)
    seats = game.state.seat_count
    settings = copy(judge.settings)
    settings.breadth = BREADTH
    moves = np.array(record.moves, np.int64)
    lines = np.zeros(MOST_LINES * (len(moves) - len(record.actions)), JudgedLine)
    net = judge.network_for(record.config).buffer
    fill = CHANCE.compiled(judge_events)
    lines = lines[: fill(settings, net, game.state, game.box, moves, lines.view(np.int8))]
    places, firsts = np.unique(lines["place"], return_index=True)
    came_about = lines["outcome"] == moves[lines["place"]]

    def means(values: NDArray[np.float64], weights: NDArray[Any]) -> NDArray[np.float64]:
        column = weights[:, None].astype(np.float64)
        return np.add.reduceat(values * column, firsts) / np.add.reduceat(column, firsts)

    def luck_of(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return means(values, came_about) - means(values, lines["odds"])

    scores = lines["scores"][:, :seats].astype(np.float64)
    chances = chances_of(scores, SPREADS[lines["eras_left"], None])
    return GameLuck(places.astype(np.int64), luck_of(margins_of(scores)), luck_of(chances))
