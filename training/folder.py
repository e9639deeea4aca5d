"""A run folder: what it holds, and the rules that keep it from being overwritten."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import tomli_w

from agents.loading import LATEST
from anachrony_env import AnachronyError
from anachrony_env.io.formats import Format
from anachrony_env.io.locking import exclusive
from anachrony_env.io.reading import read_toml
from anachrony_env.io.spelling import letters
from anachrony_env.io.writing import write_atomically
from training.agent_names import has_moved, with_frozen_names
from training.config import CONFIG, RunConfig, load_config
from training.learner import is_users_own
from training.versions import FORMAT, VERSIONS, present_versions, read_versions

RUNS = Path("runs")
STATE = "state.safetensors"
BEST = "best.safetensors"
METRICS = "metrics.jsonl"
CURVE = "curve.png"
RESULTS = "results.json"
RESULTS_FORMAT = Format("anachrony-training-result")
_LOCK = ".lock"
_FREE_TO_CHANGE = ("threads", "save_seconds", "ppo.device", "distillation.device")


def default_folder(name: str, resume: bool) -> Path:
    """The first free one of `runs/NAME`, `runs/NAME-2`, ...; to resume, the last that is taken."""
    taken = RUNS / name
    candidates = (RUNS / (name if number == 1 else f"{name}-{number}") for number in count(1))
    while (folder := next(candidates)).exists():
        taken = folder
    return taken if resume else folder


def check_folder(folder: Path, config: RunConfig, resume: bool) -> None:
    if not resume:
        if folder.exists() and (not folder.is_dir() or {*folder.iterdir()} - {folder / _LOCK}):
            raise AnachronyError(
                f"{folder} already exists; continue that run with --resume, or choose another --out"
            )
        return
    if not (folder / CONFIG).is_file():
        raise AnachronyError(f"{folder} holds no run to resume")
    if (folder / VERSIONS).exists():
        read_versions(folder)
    for key in _changed_keys(folder / CONFIG, config):
        if key not in _FREE_TO_CHANGE:
            raise AnachronyError(
                f"{folder} was started with another value of {key}; "
                f"to resume it, give {folder / CONFIG} as the configuration"
            )


def as_begun(folder: Path, config: RunConfig) -> RunConfig:
    """The configuration with the agents that its names meant when the folder's run began."""
    if not (folder / VERSIONS).exists():
        return config
    then = read_versions(folder).agents
    frozen = {name: agent for name, agent in then.items() if agent != LATEST.get(name)}
    return replace(
        config,
        settings=with_frozen_names(config.settings, frozen),
        evaluation=with_frozen_names(config.evaluation, frozen),
    )


def _changed_keys(file: Path, config: RunConfig) -> Iterator[str]:
    """Reading a configuration imports its learner, so only the one that the user named is read."""
    stored = {letters(key): value for key, value in read_toml(file).items()}.get("learner")
    if is_users_own(stored) and not _is_same(stored, config.run.learner):
        return iter(["learner"])
    then = load_config(file, learner=config.run.learner if is_users_own(stored) else None)
    written_out = (replace(each, evaluation_follows_games=False) for each in (then, config))
    return _differences(*(each.to_dict() for each in written_out))


def _differences(then: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for key in then | now:
        old, new = then.get(key), now.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from (f"{key}.{inner}" for inner in _differences(old, new))
        elif not _is_same(old, new):
            yield key


def _is_same(old: object, new: object) -> bool:
    """A file that has moved with its project is the same file."""
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_same, old, new))
    return old == new or (isinstance(old, str) and isinstance(new, str) and has_moved(old, new))


@contextmanager
def locked(folder: Path, config: RunConfig, resume: bool) -> Iterator[None]:
    """Lock the folder against other processes, and write a new run's first files."""
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder / _LOCK, f"another process is training in {folder}"):
        check_folder(folder, config, resume)
        if not resume:
            write_atomically(folder / CONFIG, tomli_w.dumps(config.to_dict()))
        if not (folder / VERSIONS).exists():
            write_json(folder / VERSIONS, FORMAT, present_versions(config.games, config.threads))
        for draft in folder.glob(".*.part"):  # left by a process that was killed as it saved
            draft.unlink()
        yield


def write_json(path: Path, stored: Format, data: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(stored.header | data, indent=2) + "\n")
