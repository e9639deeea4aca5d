"""The lookahead's seats in a game, whose moves in a row are made in one compiled call.

That saves Python's work for each move, and keeps the threads from queueing for the GIL.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from agents.base import Agent
from agents.search import unit
from agents.search.halving import SearchProgress
from agents.search.planner import Planner
from agents.search.unit import LOOKAHEAD
from agents.search.value import ValueAgent
from anachrony_env import Game
from anachrony_env.native.record import NONE
from anachrony_env.rules.names import MAX_SEATS


class PlannedSeats:
    """The seats of one agent, each with its own copy, in a game of at most `most` moves."""

    def __init__(self, players: Mapping[int, Planner], most: int) -> None:
        first, *_ = players.values()
        self._lookahead = first.settings, first.budget, first.weights.network
        self._seeds = np.concatenate([player.next_seeds(most) for player in players.values()])
        self._next_seeds = np.full(MAX_SEATS, NONE, np.int64)
        self._next_seeds[list(players)] = most * np.arange(len(players))
        self._seats, self._actions = np.empty((2, most), np.int64)
        self._progress, self._play = SearchProgress(), LOOKAHEAD.compiled(unit.play_seats)

    def play(self, game: Game, redraw: int, made: int) -> Iterable[tuple[int, int]]:
        """Play on after `made` moves until another seat is to move. Give each seat and action.

        They are those of `act`, if move `n` is chosen in `game.determinize(seat, redraw + n)`.
        """
        seats, actions = self._seats[made:], self._actions[made:]
        count = self._play(
            *(*self._lookahead, game.state, game.box, redraw + made),
            *(self._seeds, self._next_seeds, seats, actions, self._progress),
        )
        return zip(seats[:count].tolist(), actions[:count].tolist(), strict=True)


def planned_seats(
    players: Mapping[int, Agent], lineup: Sequence[str], most: int
) -> dict[int, PlannedSeats]:
    """A search is left out, since Ctrl-C would have to wait for all its moves."""
    by_name: dict[str, dict[int, Planner]] = defaultdict(dict)
    for seat, player in players.items():
        # A user's subclass, or a method that was replaced, may choose in its own way.
        is_ours = type(player) in (Planner, ValueAgent) and not vars(player).keys() & {
            "act",
            "choose",
        }
        if is_ours and isinstance(player, Planner) and player.budget.simulations == 0:
            by_name[lineup[seat]][seat] = player
    planned: dict[int, PlannedSeats] = {}
    for seats in by_name.values():
        planned |= dict.fromkeys(seats, PlannedSeats(seats, most))
    return planned
