"""The turns of a vector env's opponents that gain nothing from batches.

A round of moves in all games has a fixed cost in Python, and the slowest game decides how many
rounds a step takes. So these opponents play on in one game after another.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from anachrony_env.adapters import seating
from anachrony_env.adapters.seating import Opponent
from anachrony_env.episodes.game_log import GameLog, log_receiver
from anachrony_env.game import Game

AUTOPLAY_MOVES = 128
"""An agent's `autoplay` draws the seeds of so many moves beforehand."""


def takes_batches(opponent: Opponent | None) -> bool:
    can = hasattr(opponent, "act_batch") and not log_receiver(opponent)
    return can and getattr(opponent, "prefers_batches", True)


class GameByGame:
    """For the games in which the learner has one seat. It is not kept, since it does not pickle.

    Args:
        lineup: The opponents that were given, clockwise from the learner.
        twins: The copy that plays for each, by its place in `lineup`, unless it takes batches.
        seat: The learner's.
        rng: It redraws the secrets.
    """

    def __init__(
        self,
        lineup: Sequence[Opponent | None],
        twins: dict[int, Opponent | None],
        seat: int,
        rng: np.random.Generator,
    ) -> None:
        seats = {(seat + 1 + place) % (len(lineup) + 1): place for place in range(len(lineup))}
        self._given = {own: lineup[place] for own, place in seats.items() if place in twins}
        self._players: dict[int, Any] = {own: twins[seats[own]] for own in self._given}
        self._rng = rng
        self._autoplay: dict[int, Any] = {}
        self._made = 0

    def play_on(self, game: Game, log: GameLog | None) -> None:
        """Play until the learner or an opponent that takes batches is to move, or to the end."""
        while (seat := game.seat) in self._players:
            if log is None and (autoplay := self._autoplay_for(seat)):
                moves = autoplay.play(game, seating.draw_seed(self._rng), self._made)
                self._made += len(list(moves))
                continue
            move = seating.next_move(self._players[seat], game, log, self._rng)
            if log:
                log.add(game, move)
            game.step(move)

    def _autoplay_for(self, seat: int) -> Any:
        if self._made == AUTOPLAY_MOVES:
            self._autoplay.clear()
            self._made = 0
        if seat not in self._autoplay:
            player, given = self._players[seat], self._given
            own = {other: self._players[other] for other in given if given[other] is given[seat]}
            # It gets the live game, and bypasses `act`, so even a user's subclass will not do.
            is_agent = vars(type(player)).get("is_trusted") and "act" not in vars(player)
            autoplay = player.autoplay(own, AUTOPLAY_MOVES) if is_agent else None
            self._autoplay |= dict.fromkeys(own, autoplay)
        return self._autoplay[seat]
