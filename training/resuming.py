"""The settings that a run goes on with: those that it stored, whatever today's defaults are."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from anachrony_env import AnachronyError
from anachrony_env.io.reading import read_toml
from anachrony_env.io.spelling import letters
from training.agent_names import has_moved
from training.config import RunConfig, stored_config
from training.learner import table_name
from training.table import Table

T = TypeVar("T", bound=Table)
_FREE_TO_CHANGE = {
    "threads",
    "save_seconds",
    "ppo.device",
    "distillation.device",
    "expert_iteration.device",
}
LASTING_CHANGES = ("steps", "keep_every")
"""A resumed run may change these too, and its config.toml then has the new values."""
_NAMES_CODE = re.compile(r":[^\W\d]")


def resumed(file: Path, config: RunConfig) -> RunConfig:
    """The configuration in a run's config.toml. It is refused if the user asks for another."""
    learner = {letters(key): value for key, value in read_toml(file).items()}.get("learner", "ppo")
    if not _is_same(learner, config.run.learner):
        raise _refusal(file, "learner")
    stored = stored_config(file, config.run.learner)
    then = stored.by_dotted_key()
    now = config.by_dotted_key()
    renewed = set(_FREE_TO_CHANGE)
    if _extends(file, stored, config):
        renewed.add("steps")
    if "keep_every" in now.keys() - config.assumed.keys():
        renewed.add("keep_every")
    for key in then | now:
        if key in (*_FREE_TO_CHANGE, *LASTING_CHANGES) or then.get(key) == now.get(key):
            continue
        is_assumed = now.get(key) == config.assumed.get(key)
        if _is_same(then.get(key), now.get(key)):
            renewed.add(key)
        # Code that only the folder names is never imported.
        elif not is_assumed or _NAMES_CODE.search(str(then.get(key))):
            raise _refusal(file, key)

    def merged(old: T, new: T, prefix: str) -> T:
        # Every key then counts as given, so no default is derived again.
        changed = {key: value for key, value in new if prefix + key in renewed}
        return old.model_copy(update=dict(old) | changed)

    return replace(
        stored,
        name=config.name,
        run=merged(stored.run, config.run, ""),
        settings=merged(stored.settings, config.settings, f"{table_name(config.run.learner)}."),
        evaluation=merged(stored.evaluation, config.evaluation, "evaluation."),
        pool=merged(stored.pool, config.pool, "pool."),
        sets_steps=True,
    )


def _extends(file: Path, stored: RunConfig, config: RunConfig) -> bool:
    """A budget cannot be lowered again, so a larger one in the user's file is not enough."""
    then = stored.run.steps
    now = config.run.steps
    begun = f"{file.parent} has a budget of {then:,} steps"
    if config.sets_steps and now < then:
        raise AnachronyError(f"{begun}, and a resumed run can only raise it")
    if not config.sets_steps and now > then and now != config.assumed.get("steps"):
        raise AnachronyError(f"{begun}; add --steps {then} to keep it, or --steps {now}")
    return config.sets_steps


def _refusal(file: Path, key: str) -> AnachronyError:
    return AnachronyError(
        f"{file.parent} was started with another value of {key}; "
        f"to resume it, give {file} as the configuration"
    )


def _is_same(old: object, new: object) -> bool:
    """A file that has moved with its project is the same file."""
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_same, old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_is_same(old[key], new[key]) for key in old)
    return old == new or (isinstance(old, str) and isinstance(new, str) and has_moved(old, new))
