"""A finished game as arrays to learn from, with one row for each decision."""

from collections.abc import Mapping, Sequence

import numpy as np

from agents.checkpoints.tensor_files import Arrays
from agents.datasets.dataset import Manifest
from agents.matches.schedules import ScheduledGame
from anachrony_env import BatchEnv, Game
from anachrony_env.rules.names import MAX_SEATS


def trajectory(
    manifest: Manifest,
    number: int,
    scheduled: ScheduledGame,
    actions: Sequence[int],
    action_values: Sequence[Mapping[int, float]],
) -> Arrays:
    """Play `actions` in a new game, to its end, for the arrays that `manifest` lists."""
    game, reward = Game(scheduled.config, scheduled.seed, "numba"), manifest.reward
    seats, observations, masks, earned = [], [], [], []
    for action in actions:
        seat = game.seat
        seats.append(seat)
        observations.append(game.observe(seat, manifest.observation))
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
        "agents": np.take([manifest.agents.index(name) for name in scheduled.lineup], seats),
        "games": [number] * len(seats),
        "seeds": [game.seed] * len(seats),
    }
    if manifest.action_values:
        columns["action_values"] = _spread(action_values, manifest.action_count)
    if manifest.score_sheets:
        ended, count = BatchEnv.from_games([game]), len(game.scores())
        columns["score_sheets"] = _clockwise(ended.score_sheets()[0, :count])[seats]
        columns["final_rewards"] = _clockwise(ended.rewards(reward)[0, :count])[seats]
    return {name: np.asarray(columns[name], dtype) for name, (dtype, _) in manifest.arrays.items()}


def _spread(action_values: Sequence[Mapping[int, float]], action_count: int) -> np.ndarray:
    table = np.full((len(action_values), action_count), np.nan, np.float32)
    for row, values in zip(table, action_values, strict=True):
        row[list(values)] = list(values.values())
    return table


def _clockwise(by_seat: np.ndarray) -> np.ndarray:
    """For each seat, every seat's entry starting with its own. Absent seats come last, as 0."""
    views = np.zeros((len(by_seat), MAX_SEATS, *by_seat.shape[1:]), by_seat.dtype)
    for seat, view in enumerate(views):
        view[: len(by_seat)] = np.roll(by_seat, -seat, axis=0)
    return views
