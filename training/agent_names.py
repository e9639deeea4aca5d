"""Agents, code and files that a configuration names, relative to the configuration's folder."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationInfo

from agents.checkpoint import Checkpoint, CheckpointError
from agents.loading import LATEST, NETWORKS, built_in_name, network_name
from agents.specs import AgentSpec, file_of
from agents.user.code import CLASS_SPEC, NamedCode
from anachrony_env.io.paths import as_path
from anachrony_env.io.spelling import normalise

T = TypeVar("T", bound=BaseModel)
_exists = os.path.exists  # Path's own raises on a long name
_FILE_OPTIONS = ("network", "evaluator", "vec_normalize")
"""The options of `agents.load` that name a file, a class or an agent."""


class Given(str):
    """Text that changes a configuration from outside, as `--set` does."""


def as_given(value: Any) -> Any:
    """The value with all the text in it marked as `Given`."""
    if isinstance(value, Mapping):
        return {key: as_given(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [*map(as_given, value)]
    return Given(value) if isinstance(value, str) else value


def folder_of(name: str, folder: Path) -> Path:
    """Where a file's name starts from, in a configuration that is in `folder`."""
    return Path.cwd() if isinstance(name, Given) else folder


def anchored(name: str, folder: Path) -> str:
    """A name that `agents.load` reads from any working folder as it would read `name` in this."""
    spec = AgentSpec.parse(name, folder)
    # Only a class knows what its own options mean.
    is_class = CLASS_SPEC.fullmatch(re.sub(r"@-?\d+$", "", spec.name))
    for key in () if is_class else spec.written.keys() & _FILE_OPTIONS:
        spec = spec.with_text(key, anchored(spec.text(key), folder))
    return str(spec._replace(name=_anchored(spec.name, folder)))


def _anchored(name: str, folder: Path) -> str:
    if not name:
        return name
    if built_in_name(re.sub(r"@-?\d+$", "", name)):
        return name
    if not _exists(folder / as_path(name)):
        if budgeted := re.fullmatch(r"(.+)(@-?\d+)", name):
            return _anchored(budgeted[1], folder) + budgeted[2]
        if CLASS_SPEC.fullmatch(name):
            where, _, kind = name.rpartition(":")
            file = folder / as_path(where if where.endswith(".py") else f"{where}.py")
            is_file = where.endswith(".py") or (where.isidentifier() and _exists(file))
            return f"{file.resolve()}:{kind}" if is_file else name
        if re.fullmatch(r"[\w -]+", name) and not _exists(name):
            return name  # probably misspelt, and `agents.load` will suggest the nearest
    return os.path.normpath(folder.resolve() / as_path(name))


def start_name(name: str, folder: Path) -> str:
    """The whole path of the weights to fine-tune, or the name of a built-in network."""
    file = folder / as_path(name)
    return network_name(name) or str(file.resolve())


def start_checkpoint(name: str, learner: str) -> Checkpoint:
    """The weights of a built-in network or at a whole path, if this learner can fine-tune them."""
    if name not in NETWORKS and not _exists(name):
        _refuse_an_agent(AgentSpec.parse(name))
    start = replace(Checkpoint.load(NETWORKS.get(name, name)), source=name)
    if start.kind == "policy" and learner == "td":
        raise CheckpointError(
            f"{name}: holds a policy, not a value network; to start from it, "
            'set learner = "ppo", "distillation" or "expert_iteration"'
        )
    if start.kind == "value" and learner in ("ppo", "distillation"):
        raise CheckpointError(
            f"{name}: holds a value network, not a policy; to start from it, "
            'set learner = "td", or have it teach a policy as distillation.teacher'
        )
    return start


def _refuse_an_agent(spec: AgentSpec) -> None:
    """An agent's name may say more than which weights it has."""
    if spec.written:
        advice = "; name the class in ppo.network" if "network" in spec.written else ""
        raise CheckpointError(
            f"start_from: an agent's options do not apply to weights, so leave out "
            f"{', '.join(spec.written)}{advice}"
        )
    name = Path(spec.name).name
    base, _, budget = name.partition("@")
    is_bot = CLASS_SPEC.fullmatch(name)
    if is_bot or budget.isdecimal() or (built_in_name(base) and not network_name(base)):
        networks = ", ".join(filter(network_name, LATEST))
        raise CheckpointError(
            f"start_from: the agent {name} has no weights of its own; "
            f"name a checkpoint, a run folder or a built-in network ({networks})"
        )


def with_options_of(trained: str, name: str) -> str:
    """`name`, with any further arguments that the trained network was made with."""
    spec = AgentSpec.parse(name)
    return str(spec._replace(written=AgentSpec.parse(trained).written | spec.written))


def with_frozen_names(table: T, frozen: Mapping[str, str]) -> T:
    """The table with each agent that `frozen` has a key for replaced, as in `champion@16`."""
    return table.model_validate(table.model_dump(), context=frozen) if frozen else table


def _frozen(name: str, frozen: Mapping[str, str]) -> str:
    spec = AgentSpec.parse(name)
    base, at, budget = spec.name.partition("@")
    if "evaluator" in spec.written and not CLASS_SPEC.fullmatch(base):
        spec = spec.with_text("evaluator", _frozen(spec.text("evaluator"), frozen))
    for old, new in frozen.items():
        if normalise(old) == normalise(base):
            return str(spec._replace(name=new + at + budget))
    return str(spec)


def has_moved(then: str, now: str) -> bool:
    """Whether two names can mean the same files, with the same options."""
    new = AgentSpec.parse(now)
    old = AgentSpec.parse(then, keys=new.written)
    if old.written.keys() != new.written.keys():
        return False
    pairs = [(old.name, new.name), *((old.text(key), new.text(key)) for key in old.written)]
    return all(first == second or _file_has_moved(first, second) for first, second in pairs)


def _file_has_moved(then: str, now: str) -> bool:
    """The names end alike, and the first leads nowhere now."""
    file = file_of(then)
    return file.is_absolute() and not _exists(file) and Path(then).name == Path(now).name


def _agent(name: Any, info: ValidationInfo) -> Any:
    """When a file is read, the context is its folder."""
    if not isinstance(name, str) or info.context is None:
        return name
    if isinstance(info.context, Mapping):  # from `with_frozen_names`
        return _frozen(name, info.context)
    return anchored(name, folder_of(name, info.context))


def code_name(name: Any, info: ValidationInfo) -> Any:
    """`module:name` or `file.py:name`, which may have arguments after it, as in `,width=64`."""
    folder = folder_of(name, info.context) if isinstance(info.context, Path) else Path()
    code = AgentSpec.parse(name, folder).name if isinstance(name, str) else name
    NamedCode(code)  # checks the spelling, and imports nothing
    return _agent(name, info)


def _file(name: Any, info: ValidationInfo) -> Any:
    if not isinstance(name, str) or not isinstance(info.context, Path):
        return name
    return os.path.normpath(folder_of(name, info.context).resolve() / as_path(name))


AgentName: TypeAlias = Annotated[str, BeforeValidator(_agent)]
"""The type of a key that names an agent."""
CodeName: TypeAlias = Annotated[str, BeforeValidator(code_name)]
"""The type of a key that names a class or a function, as `file.py:Net,width=64` does."""
FileName: TypeAlias = Annotated[str, BeforeValidator(_file)]
