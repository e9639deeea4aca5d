"""A finished game as arrays to learn from, with one row for each decision."""

from typing import NamedTuple

import numpy as np

from agents.datasets.columns import seating_of, step_rewards
from agents.datasets.dataset import Fallback, Manifest
from agents.matches.referee import PlayedGame
from agents.storage.tensor_files import Arrays
from anachrony_env import BatchEnv, Game
from anachrony_env.rules.names import MAX_SEATS


class Trajectory(NamedTuple):
    rows: Arrays
    fallbacks: list[Fallback]


def trajectory(manifest: Manifest, played: PlayedGame) -> Trajectory:
    """Play a finished game again, for the arrays that `manifest` lists."""
    config, seed, lineup, _ = played.scheduled
    number = played.result.number
    actions = played.actions
    reward = manifest.reward
    game = Game(config, seed, "numba")
    seats = []
    observations = []
    masks = []
    earned = []
    for action in actions:
        seat = game.seat
        seats.append(seat)
        observations.append(game.observe(seat, manifest.observation))
        masks.append(game.action_mask())
        # A return leaves out the rewards so far, and only `score_delta` has any before the end.
        earned.append(game.scores()[seat] if reward == "score_delta" else 0)
        game.step(action)
    fallbacks = {
        row: Fallback(number, row, lineup[seats[row]], actions[row])
        for row in played.fallback_moves
    }
    last = {seat: row for row, seat in enumerate(seats) if row not in fallbacks}
    columns = {
        "observations": observations,
        "masks": masks,
        "actions": actions,
        "returns": np.take(game.rewards(reward), seats) - earned,
        "dones": [last.get(seat) == row for row, seat in enumerate(seats)],
        "seats": seats,
        "agents": np.take([manifest.agents.index(name) for name in lineup], seats),
        "games": [number] * len(seats),
        "seeds": [game.seed] * len(seats),
        **{name: [numbers] * len(seats) for name, numbers in seating_of(config).items()},
    }
    if (box := manifest.setup.box_of(seed)) is not None:
        columns["boxes"] = [box] * len(seats)
    if manifest.action_values:
        given = np.reshape(played.action_values, (-1, 3)).T
        table = np.full((len(actions), manifest.action_count), np.nan, np.float32)
        table[given[0].astype(int), given[1].astype(int)] = given[2]
        columns["action_values"] = table
    if manifest.score_sheets:
        ended = BatchEnv.from_games([game])
        columns["score_sheets"] = _clockwise(ended.score_sheets()[0])[seats]
        columns["final_rewards"] = _clockwise(ended.rewards(reward)[0])[seats]
    kinds = manifest.arrays
    rows: Arrays = {name: np.asarray(column, kinds[name][0]) for name, column in columns.items()}
    if fallbacks:
        rows = {name: np.delete(array, list(fallbacks), axis=0) for name, array in rows.items()}
    return Trajectory(rows | {"rewards": step_rewards(rows)}, list(fallbacks.values()))


def _clockwise(by_seat: np.ndarray) -> np.ndarray:
    """For each seat, every seat's entry starting with its own. Absent seats come last, as 0."""
    views = np.zeros((len(by_seat), MAX_SEATS, *by_seat.shape[1:]), by_seat.dtype)
    for seat, view in enumerate(views):
        view[: len(by_seat)] = np.roll(by_seat, -seat, axis=0)
    return views
