"""Bringing a learner's snapshot from an older version of the run state up to date."""

import numpy as np

from anachrony_env.storage.columns import columns_of_release_bytes
from training.learner import Snapshot

_PPO_KEYS = {"steps", "rounds", "network", "optimiser", "pool", "in_progress"}
_TD_KEYS = {"counters", "weights", "squares", "memory", "variances"}


def from_version_1(learner: Snapshot) -> Snapshot:
    """Version 1 kept games and examples as raw bytes. It did not name its learner."""
    if learner.keys() == _PPO_KEYS:
        return learner | {"in_progress": [each and _games(each) for each in learner["in_progress"]]}
    return _td(learner) if learner.keys() == _TD_KEYS else learner


def from_version_2(learner: Snapshot) -> Snapshot:
    """PPO trained with BatchNorm's first statistics, and others would spoil those weights."""
    is_ppo = isinstance(learner, dict) and learner.keys() == _PPO_KEYS
    return learner | {"updates_statistics": False} if is_ppo else learner


def _games(in_progress: Snapshot) -> Snapshot:
    batch, pending = in_progress["batch"], dict(in_progress["open"])
    pending["slots"] = pending.pop("lanes")
    columns = columns_of_release_bytes(batch["states"])
    games = {f"games.{name}": column for name, column in columns.items()}
    counters = {key: np.asarray(batch[f"_{key}"]) for key in ("episodes", "paid", "random_calls")}
    return {"batch": games | counters, "pending": pending}


def _td(learner: Snapshot) -> Snapshot:
    names = ("steps", "rounds", "examples_seen", "new_examples", "updates")
    examples = learner["memory"]
    return {
        **dict(zip(names, learner["counters"], strict=True)),
        **{key: learner[key] for key in ("weights", "squares", "variances")},
        "summary_version": 1,
        "width": 128,
        # These are the fields' places among the 596 bytes of a version 1 example.
        "memory": {
            "summaries": examples[:, :541],
            "eras": examples[:, 416],
            "seat_counts": examples[:, 542],
            "targets": examples[:, 580:].view("<f4"),
        },
    }
