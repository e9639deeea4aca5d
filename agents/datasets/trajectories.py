"""A finished game as arrays to learn from, with one row for each decision."""

from collections.abc import Sequence

import numpy as np

from agents.checkpoints.tensor_files import Arrays
from anachrony_env import Game

DTYPES: dict[str, type] = {
    "observations": np.int8,
    "masks": np.int8,
    "actions": np.int16,
    "returns": np.float32,
    "dones": np.bool_,
    "seats": np.int8,
    "agents": np.int16,
    "games": np.int64,
    "seeds": np.int64,
}


def trajectory(
    game: Game, actions: Sequence[int], reward: str, number: int, agents: Sequence[int]
) -> Arrays:
    """Play `actions` in a new game, to its end. `agents` gives each seat's agent a number."""
    seats, observations, masks, earned = [], [], [], []
    for action in actions:
        seat = game.seat
        seats.append(seat)
        observations.append(game.observe(seat))
        masks.append(game.action_mask())
        # A return leaves out the rewards so far, and only `score_delta` has any before the end.
        earned.append(game.scores()[seat] if reward == "score_delta" else 0)
        game.step(action)
    last = {seat: row for row, seat in enumerate(seats)}
    columns = {
        "observations": observations,
        "masks": masks,
        "actions": actions,
        "returns": np.take(game.rewards(reward), seats) - earned,
        "dones": [last[seat] == row for row, seat in enumerate(seats)],
        "seats": seats,
        "agents": np.take(agents, seats),
        "games": [number] * len(seats),
        "seeds": [game.seed] * len(seats),
    }
    return {name: np.array(columns[name], dtype) for name, dtype in DTYPES.items()}
