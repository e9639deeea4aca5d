"""Bringing a run's configuration and its learner's snapshot from older versions up to date."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from agents.storage.migrations import SUMMARY_VERSIONS
from anachrony_env import AnachronyError, ConfigError
from anachrony_env.io.spelling import letters
from anachrony_env.storage.columns import columns_of_release_bytes
from training.changes import with_changes
from training.learner import Snapshot
from training.versions import read_versions

_PPO_KEYS = {"steps", "rounds", "network", "optimiser", "pool", "in_progress"}
_TD_KEYS = {"counters", "weights", "squares", "memory", "variances"}
_KEYS_OF_A_WRITTEN_GAME = {"players", "board_side", "modules", "variants", "difficulty"}
_UNWRITTEN_PPO = {"observation": "raw", "centre_inputs": False, "reward": "outcome"}
_FIRST_VALUE_NETWORK = {"observation": "summary", "width": 128, "activation": "relu"}
_UNWRITTEN_TD = {
    "own_returns": False,
    "remove_luck": False,
    "whims": 0.0,
    "momentum": 0.0,
    "weight_decay": 0.0,
    "centre_inputs": False,
    "rival_weight": 1.0,
    "averaging": 0.0,
    "even_draws": False,
}
_PPO_OPPONENTS = {
    "scripted": "agents",
    "scripted_share": "agents_share",
    "pool_share": "past_share",
    "pool_size": "past_size",
    "pool_every": "past_every",
}
_TD_OPPONENTS = {"opponent": "agents", "opponent_share": "agents_share"}
_OPPONENT_KEYS = {"ppo": _PPO_OPPONENTS} | dict.fromkeys(
    ("td", "distillation", "expert_iteration"), _TD_OPPONENTS
)
"""For each learner's table, its keys for opponents, with their names in `[pool]`."""


def is_written_out(tables: dict[str, Any]) -> bool:
    """Whether a run wrote this configuration, with all its defaults."""
    games = tables.get("games")
    evaluation = tables.get("evaluation")
    if not (isinstance(games, list) and isinstance(evaluation, dict) and "save_seconds" in tables):
        return False
    return all(isinstance(game, dict) and game.keys() >= _KEYS_OF_A_WRITTEN_GAME for game in games)


def config_from_version_1(tables: dict[str, Any]) -> dict[str, Any]:
    """A run's own config.toml left some of its settings unsaid, and wrote its games out twice.

    A user's file stays as it is, so it gets today's defaults.
    """
    if not is_written_out(tables):
        return tables
    evaluation = tables["evaluation"]
    if evaluation.get("games") == tables["games"]:
        evaluation = {key: value for key, value in evaluation.items() if key != "games"}
    changed = {"evaluation": evaluation}
    for name in ("ppo", "td", "distillation"):
        if isinstance(table := tables.get(name), dict):
            unwritten = _UNWRITTEN_PPO if name == "ppo" else _UNWRITTEN_TD
            has_given_network = "start_from" in tables if name == "td" else "teacher" in table
            if name != "ppo" and not has_given_network:
                unwritten = unwritten | _FIRST_VALUE_NETWORK
            changed[name] = unwritten | table
    return tables | changed


def config_from_version_2(tables: dict[str, Any]) -> dict[str, Any]:
    """Each learner had keys of its own for its opponents."""
    moves = moves_to_pool(tables)
    if moves and _entry(tables, "pool") is not None:
        raise ConfigError(f"{next(iter(moves))}: say this in [pool], with the other opponents")
    return with_changes(tables, moves)


def moves_to_pool(tables: Mapping[str, Any]) -> dict[str, Any]:
    """The changes that take those keys to `[pool]`."""
    changes: dict[str, Any] = {}
    for learner, keys in _OPPONENT_KEYS.items():
        found = {key: _entry(_entry(tables, learner), key) for key in keys}
        if not (given := {key: value for key, value in found.items() if value is not None}):
            continue
        pool = {keys[key]: [value] if key == "opponent" else value for key, value in given.items()}
        if not _entry(_entry(tables, "pool"), "agents"):
            pool = _with_usual_agent(pool, "random" if learner == "ppo" else "heuristic")
        changes |= {f"{learner}.{key}": None for key in given}
        changes |= {f"pool.{key}": value for key, value in pool.items()}
    return changes


def _with_usual_agent(pool: dict[str, Any], agent: str) -> dict[str, Any]:
    """Each learner had an agent by default, with a share of 0. That is now no agent at all."""
    unsaid = {"agents": [agent], "agents_share": 0}
    if unsaid.items() <= (unsaid | pool).items():
        return {key: value for key, value in pool.items() if key not in unsaid}
    return unsaid | pool


def _entry(table: object, key: str) -> Any:
    """However the key is spelt."""
    entries = table.items() if isinstance(table, Mapping) else ()
    return next((value for own, value in entries if letters(str(own)) == letters(key)), None)


def folder_of_names(file: Path) -> Path:
    """Where the agents' names in a configuration start from, which is usually its own folder.

    A run of the first release stored them as they were given, to be read in the working folder.
    """
    # Any folder may hold a config.toml, and resuming reports a damaged versions.json.
    with suppress(AnachronyError):
        if (
            file.name == "config.toml"
            and "agents" not in read_versions(file.parent).model_fields_set
        ):
            return Path.cwd()
    return file.parent


def from_version_1(learner: Snapshot) -> Snapshot:
    """Version 1 kept games and examples as raw bytes. It did not name its learner."""
    if learner.keys() == _PPO_KEYS:
        return learner | {"in_progress": [each and _games(each) for each in learner["in_progress"]]}
    return _td(learner) if learner.keys() == _TD_KEYS else learner


def from_version_2(learner: Snapshot) -> Snapshot:
    """PPO trained with BatchNorm's first statistics, and others would spoil those weights.

    Its games in progress are in batches of one table each. TD had one network, of one kind.
    """
    if not isinstance(learner, dict):
        return learner
    if learner.keys() == _PPO_KEYS:
        return learner | {"updates_statistics": False, "mixes_tables": False}
    if learner.keys() == {"teacher", "student"}:
        return learner | {"teacher": from_version_2(learner["teacher"])}
    if not learner.keys() >= {"summary_version", "variances"}:
        return learner
    # Its variances were of the whole lead. They are soon learned again.
    trainee = learner | {"variances": np.ones_like(learner["variances"])}
    return {
        "steps": trainee.pop("steps"),
        "rounds": trainee.pop("rounds"),
        "architecture": {
            "observation": SUMMARY_VERSIONS[trainee.pop("summary_version")],
            "width": trainee.pop("width"),
            "second_width": 32,
            "activation": "relu",
        },
        "trainees": {"": trainee},
        "untouched": {},
        "untouched_games": [],
    }


def from_version_3(state: Snapshot) -> Snapshot:
    """Only PPO had past selves, which it kept itself. Its games had no lasting opponent.

    So those in progress are finished by self-play.
    """
    learner = state["learner"]
    pool: Snapshot = {"rounds": 0, "past": {}, "wins": {}, "games": {}}
    if isinstance(learner, dict) and learner.keys() >= {*_PPO_KEYS, "mixes_tables"}:
        pool["rounds"] = learner["rounds"]
        pool["past"] = {-number: each for number, each in enumerate(learner.pop("pool"), 1)}
        for games in filter(None, learner["in_progress"]):
            games["pairings"] = np.zeros(len(games["batch"]["games.era"]), np.int64)
    return state | {"pool": pool}


def _games(in_progress: Snapshot) -> Snapshot:
    batch, pending = in_progress["batch"], dict(in_progress["open"])
    pending["slots"] = pending.pop("lanes")
    columns = columns_of_release_bytes(batch["states"])
    games = {f"games.{name}": column for name, column in columns.items()}
    counters = {key: np.asarray(batch[f"_{key}"]) for key in ("episodes", "paid", "random_calls")}
    # The batch's seed was not kept. It only deals later games, so any that is its own will do.
    counters["seed"] = np.asarray(zlib.crc32(batch["states"].tobytes()))
    return {"batch": games | counters, "pending": pending}


def _td(learner: Snapshot) -> Snapshot:
    names = ("steps", "rounds", "examples_seen", "new_examples", "updates")
    examples = learner["memory"]
    return {
        **dict(zip(names, learner["counters"], strict=True)),
        **{key: learner[key] for key in ("weights", "squares", "variances")},
        "average": learner["weights"],
        "means": np.zeros_like(learner["weights"]),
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
