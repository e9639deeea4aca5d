"""Which of the learner and its opponents is to move in each game of a batch."""

from typing import NamedTuple

import numpy as np

from anachrony_env import BatchEnv
from anachrony_env.backend.batch_loops import game_at
from anachrony_env.native.record import NONE, Int8s, Int64s
from anachrony_env.native.unit import Unit
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.state import State
from training.pool import ITSELF


class Turns(NamedTuple):
    """The games in which one player is to move."""

    slots: Int64s
    seats: Int64s
    owners: Int64s
    """As `owners_of` gives them."""


def turns_by_player(batch: BatchEnv, opponents: Int64s, players: int, path: int) -> list[Turns]:
    """Each player's turns that are not learned from, and then the learner's that are."""
    counts = np.zeros(players + 1, np.int64)
    columns = np.empty((len(Turns._fields), len(counts), len(opponents)), np.int64)
    TURNS.compiled(list_turns)(batch.states, opponents, path, counts, *columns)
    return [Turns(*columns[:, player, :count]) for player, count in enumerate(counts.tolist())]


def learns(game: State, slot: int, seat: int, opponent: int, path: int) -> bool:
    """Whether the learner's decisions in this seat are learned from. `path` may be `NONE`."""
    if path != NONE:
        return game.players[seat].path == path
    return opponent == ITSELF or seat == slot % game.player_count


def list_turns(
    states: Int8s,
    opponents: Int64s,
    path: int,
    counts: Int64s,
    slots: Int64s,
    seats: Int64s,
    owners: Int64s,
) -> None:
    for slot, opponent in enumerate(opponents):
        game = game_at(states, slot)
        seat = game.task.seat
        player = len(counts) - 1 if learns(game, slot, seat, opponent, path) else opponent
        place = player * len(opponents) + counts[player]
        slots[place] = slot
        seats[place] = seat
        owners[place] = slot * MAX_SEATS + seat
        counts[player] += 1


TURNS = Unit("turns", [list_turns])
