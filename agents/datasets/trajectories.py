"""A finished game as arrays to learn from, with one row for each decision."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from agents.datasets.dataset import Fallback, Manifest
from agents.datasets.recorder import Note
from agents.matches.schedules import ScheduledGame
from agents.storage.tensor_files import Arrays
from anachrony_env import BatchEnv, Game
from anachrony_env.rules.names import MAX_SEATS


class Trajectory(NamedTuple):
    number: int
    rows: Arrays
    fallbacks: list[Fallback]


def trajectory(
    manifest: Manifest,
    number: int,
    scheduled: ScheduledGame,
    actions: Sequence[int],
    notes: Sequence[Note],
) -> Trajectory:
    """Play `actions` in a new game, to its end, for the arrays that `manifest` lists.

    There is a note for each action, or none at all.
    """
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
    fallbacks = {
        row: Fallback(number, row, scheduled.lineup[seats[row]], actions[row])
        for row, note in enumerate(notes)
        if note.is_fallback
    }
    last = {seat: row for row, seat in enumerate(seats) if row not in fallbacks}
    columns = {
        "observations": observations,
        "masks": masks,
        "actions": actions,
        "returns": np.take(game.rewards(reward), seats) - earned,
        "dones": [last.get(seat) == row for row, seat in enumerate(seats)],
        "seats": seats,
        "agents": np.take([manifest.agents.index(name) for name in scheduled.lineup], seats),
        "games": [number] * len(seats),
        "seeds": [game.seed] * len(seats),
    }
    if manifest.action_values:
        columns["action_values"] = _spread([note.values for note in notes], manifest.action_count)
    if manifest.score_sheets:
        ended, count = BatchEnv.from_games([game]), len(game.scores())
        columns["score_sheets"] = _clockwise(ended.score_sheets()[0, :count])[seats]
        columns["final_rewards"] = _clockwise(ended.rewards(reward)[0, :count])[seats]
    rows: Arrays = {
        name: np.asarray(columns[name], dtype) for name, (dtype, _) in manifest.arrays.items()
    }
    if fallbacks:
        rows = {name: np.delete(array, list(fallbacks), axis=0) for name, array in rows.items()}
    return Trajectory(number, rows, list(fallbacks.values()))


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
