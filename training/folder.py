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
from anachrony_env import AnachronyError, ConfigError
from anachrony_env.io.formats import Format
from anachrony_env.io.locking import exclusive
from anachrony_env.io.reading import read_toml
from anachrony_env.io.writing import write_atomically
from training.agent_names import with_frozen_names
from training.changes import with_changes
from training.config import CONFIG, RunConfig
from training.resuming import LASTING_CHANGES, resumed
from training.versions import FORMAT, VERSIONS, present_versions, read_versions

RUNS = Path("runs")
STATE = "state.safetensors"
BEST = "best.safetensors"
KEPT = "checkpoints"
METRICS = "metrics.jsonl"
CURVE = "curve.png"
RESULTS = "results.json"
RESULTS_FORMAT = Format("anachrony-training-result")
_LOCK = ".lock"


def default_folder(name: str, resume: bool) -> Path:
    """The first free one of `runs/NAME`, `runs/NAME-2`, ...; to resume, the last that is taken."""
    taken = RUNS / name
    candidates = (RUNS / (name if number == 1 else f"{name}-{number}") for number in count(1))
    while (folder := next(candidates)).exists():
        taken = folder
    return taken if resume else folder


def check_folder(folder: Path, config: RunConfig, resume: bool) -> None:
    if not resume:
        for refusal in config.idle:
            raise ConfigError(refusal)
        if folder.exists() and (not folder.is_dir() or {*folder.iterdir()} - {folder / _LOCK}):
            raise AnachronyError(
                f"{folder} already exists; continue that run with --resume, or choose another --out"
            )
        return
    if not (folder / CONFIG).is_file():
        raise AnachronyError(f"{folder} holds no run to resume")
    if (folder / VERSIONS).exists():
        read_versions(folder)
    resumed(folder / CONFIG, config)


def as_begun(folder: Path, config: RunConfig) -> RunConfig:
    """The configuration that the folder's run has: its stored settings, and its frozen agents."""
    if not (folder / CONFIG).exists():
        return config.with_derived_defaults()  # `start_from` may be newer than the configuration
    config = resumed(folder / CONFIG, config)
    if not (folder / VERSIONS).exists():
        return config
    then = read_versions(folder).agents
    frozen = {name: agent for name, agent in then.items() if agent != LATEST.get(name)}
    return replace(
        config,
        settings=with_frozen_names(config.settings, frozen),
        pool=with_frozen_names(config.pool, frozen),
        evaluation=with_frozen_names(config.evaluation, frozen),
    )


@contextmanager
def locked(folder: Path, config: RunConfig, resume: bool) -> Iterator[None]:
    """Lock the folder against other processes, and write a new run's first files."""
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder / _LOCK, f"another process is training in {folder}"):
        check_folder(folder, config, resume)
        if not resume:
            write_atomically(folder / CONFIG, tomli_w.dumps(as_begun(folder, config).to_dict()))
        if not (folder / VERSIONS).exists():
            write_json(folder / VERSIONS, FORMAT, present_versions(config.games, config.threads))
        # These are left by a process that was killed as it saved.
        for draft in [*folder.glob(".*.part"), *folder.glob(f"{KEPT}/.*.part")]:
            draft.unlink()
        yield


def note_changes(folder: Path, config: RunConfig) -> None:
    """Put what resuming has changed for good into config.toml. All else stays as it was written."""
    stored = read_toml(folder / CONFIG)
    changed = with_changes(stored, {key: getattr(config.run, key) for key in LASTING_CHANGES})
    if changed != stored:
        write_atomically(folder / CONFIG, tomli_w.dumps(changed))


def write_json(path: Path, stored: Format, data: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(stored.header | data, indent=2) + "\n")
