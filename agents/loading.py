"""Agents by name, by file or by class."""

import os
import re
import warnings
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from agents.base import Agent
from agents.baselines import RandomAgent, greedy, has_frozen_weights, heuristic
from agents.checkpoints.checkpoint import WEIGHTS_FILE, Checkpoint
from agents.custom import AgentsEvaluator, CustomAgent, evaluator_of
from agents.policy import PolicyAgent
from agents.search.evaluator_agents import TreeSearch
from agents.search.planner import Planner
from agents.search.value import ValueAgent
from agents.specs import AgentSpec
from agents.user_code import CLASS_SPEC
from anachrony_env import AnachronyError
from anachrony_env.errors import unknown
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.spelling import normalise

_FIRST_NAMES = ("random", "greedy", "heuristic", "mcts", "champion", "champion-search")
"""These win over a run folder of that name. Later ones do not, since such a folder once loaded."""
NAMES = (
    *_FIRST_NAMES,
    "champion-policy",
    *("champion-v1", "champion-search-v1", "champion-v2", "champion-search-v2"),
    "champion-policy-v1",
)
LATEST = {
    "champion": "champion-v2",
    "champion-search": "champion-search-v2",
    "champion-policy": "champion-policy-v1",
}
"""The frozen agent that each of these names means in this release."""
NETWORKS = {
    name: Path(__file__).with_name("data") / f"{name}.safetensors"
    for name in ("champion-v1", "champion-v2", "champion-policy-v1")
}
SEARCHES = {
    "mcts": ("heuristic", 24),
    "champion-search-v1": ("champion-v1", 16),
    "champion-search-v2": ("champion-v2", 32),
}
"""Each search's evaluator, and its simulations a move."""
TREE_OPTIONS = ("considered", "gumbel_scale", "value_scale", "reward")
"""After `@`, these go to the `TreeSearch` and not to its evaluator."""

_SPELLINGS = {normalise(name): name for name in NAMES}


class AmbiguousAgentWarning(UserWarning):
    """A name means both a built-in agent and weights in the working folder."""


def load(spec: FilePath, seed: int | None = 0, **options: Any) -> Agent:
    """The agent with this name, checkpoint path, `module:Class` or `file.py:Class`.

    `NAME@200` sets a search's simulations, and puts any other evaluator under search. A search
    also takes the options `simulations` and `evaluator`, and an SB3 `.zip` takes `vec_normalize`.
    The weights of your own torch module take its class as `network`. A class gets the options
    itself. Options may also follow the name, as in `bot.py:Bot,depth=2,label=Deep`, where `label`
    becomes the agent's `name`.
    """
    if not isinstance(spec, str | os.PathLike):
        raise AnachronyError(f"an agent is a name, a path or module:Class, not {spec!r:.60}")
    if not isinstance(spec, str) or not (parsed := AgentSpec.parse(spec)).written:
        return _load(spec, seed, options)
    given = parsed.options
    if "seed" in given:
        raise AnachronyError(f"{spec}: a name takes no seed, since whoever runs a game gives one")
    for key in given.keys() & options.keys():
        raise AnachronyError(f"{spec}: the option {key!r} is given twice")
    label = parsed.text("label").strip() if "label" in given else spec
    if not label:
        raise AnachronyError(f"{spec}: the label is empty")
    given.pop("label", None)
    agent = _load(parsed.name, seed, given | options)
    agent.name = label
    return agent


def _load(spec: FilePath, seed: int | None, options: dict[str, Any]) -> Agent:
    text = os.fspath(spec)
    name = _built_in_name(spec) if isinstance(spec, str) else None
    if name is not None:
        agent = _built_in(name, seed, options)
    elif text.endswith((".py", ".py:")) and not os.path.isdir(as_path(text)):  # noqa: PTH112
        raise AnachronyError(f"{text}: name the class too, as in {text.rstrip(':')}:MyBot")
    elif text and os.path.exists(as_path(text)):  # noqa: PTH110  # Path's raises on a long name
        agent = _stored(as_path(text), seed, options)
    elif budgeted := re.fullmatch(r"(.+)@(-?\d{1,12})", text):
        return _under_search(text, budgeted[1], int(budgeted[2]), seed, options)
    elif CLASS_SPEC.fullmatch(text):
        return CustomAgent(text, seed, **options)
    elif re.search(r"[./\\]", text):
        advice = "; a class is module:Class or file.py:Class" if re.search(r":\w*$", text) else ""
        raise AnachronyError(f"{text}: there is no such checkpoint or run folder{advice}")
    else:
        raise AnachronyError(unknown("agent", text, NAMES))
    if options:
        raise AnachronyError(f"{text} takes no option {next(iter(options))!r}")
    return agent


def _built_in_name(text: str) -> str | None:
    """The built-in agent that `text` names. If it could mean a file too, a warning says which."""
    name = _SPELLINGS.get(normalise(text))
    if normalise(re.sub(r"@\d+$", "", text)) not in _SPELLINGS:
        return name
    if not _holds_weights(Path(text)):
        return name
    if name in _FIRST_NAMES:
        message = f"{text} is the built-in agent. For your own weights of that name, write ./{text}"
    else:
        name, spelling = None, built_in_spelling(text)
        message = f"{text} is your own weights of that name. For the built-in, write {spelling}"
    warnings.warn(message, AmbiguousAgentWarning, stacklevel=4)
    return name


def _holds_weights(path: Path) -> bool:
    return any(map(os.path.isfile, (path, path / WEIGHTS_FILE)))


def means_built_in(text: str, folder: Path) -> bool:
    """Whether `load` would give a built-in agent for this plain name, in that working folder."""
    name = _SPELLINGS.get(normalise(text))
    return name in _FIRST_NAMES or (name is not None and not _holds_weights(folder / text))


def built_in_spelling(name: str) -> str:
    """The name, or another spelling if weights in the working folder have taken it."""
    if not _holds_weights(Path(name)):
        return name
    return name.replace("-", "_") if "-" in name else name.swapcase()


def load_built_in(name: str) -> Agent:
    """One of `NAMES`, whatever the working folder holds."""
    return _built_in(name, 0, {})


def _built_in(name: str, seed: int | None, options: dict[str, Any]) -> Agent:
    """Takes the options that it knows out of `options`."""
    frozen, is_standard = LATEST.get(name, name), not options
    agent: Agent
    if frozen in SEARCHES:
        default, simulations = SEARCHES[frozen]
        evaluator = (
            load(options.pop("evaluator"), seed)
            if "evaluator" in options
            else _built_in(default, seed, {})
        )
        agent = _search(name, evaluator, options.pop("simulations", simulations))
        is_standard = is_standard and evaluator.built_in is not None
    elif frozen in NETWORKS:
        agent = _player(replace(deepcopy(_network(frozen)), source=name), seed, {})
        agent.name = name
    else:
        agent = {"random": RandomAgent, "greedy": greedy, "heuristic": heuristic}[name](seed)
        is_standard = is_standard and (name != "heuristic" or has_frozen_weights())
    agent.built_in = frozen if is_standard else None
    return agent


def network_name(text: str, folder: Path) -> str | None:
    """The key of `NETWORKS` that `text` names, unless weights in that folder have the name."""
    name = "" if _holds_weights(folder / text) else _SPELLINGS.get(normalise(text), "")
    return frozen if (frozen := LATEST.get(name, name)) in NETWORKS else None


@cache
def _network(frozen: str) -> Checkpoint:
    return Checkpoint.load(NETWORKS[frozen])


def _player(checkpoint: Checkpoint, seed: int | None, options: dict[str, Any]) -> Agent:
    if checkpoint.kind == "value":
        return ValueAgent(checkpoint, seed)
    return PolicyAgent(checkpoint, seed, network=options.pop("network", None))


def _stored(path: Path, seed: int | None, options: dict[str, Any]) -> Agent:
    agent: Agent
    if path.suffix.lower() == ".zip":
        from agents.sb3 import SB3Agent  # needs torch

        agent = SB3Agent(path, seed, options.pop("vec_normalize", None))
    else:
        agent = _player(Checkpoint.load(path), seed, options)
    # In a table, a folder must not pass for the built-in agent of its name.
    agent.name = f"./{path}" if normalise(str(path)) in _SPELLINGS else str(path)
    return agent


def _under_search(
    name: str, spec: str, simulations: int, seed: int | None, options: dict[str, Any]
) -> Agent:
    """A policy or a user's evaluator gets a `TreeSearch` that plays its best move."""
    settings = {key: options.pop(key) for key in TREE_OPTIONS if key in options}
    agent = _load(spec, seed, options)
    if evaluator_of(agent) is None:
        agent = _search(name, agent, simulations)
        for key in settings:
            raise AnachronyError(f"{name} takes no option {key!r}")
        return agent
    settings.setdefault("gumbel_scale", 0)
    agent = TreeSearch(AgentsEvaluator(agent), simulations, seed, **settings)
    agent.name = name
    return agent


def _search(name: str, evaluator: Agent, simulations: int) -> Agent:
    if not isinstance(evaluator, Planner):
        raise AnachronyError(
            f"{name}: a search needs an evaluator of positions (greedy, heuristic, champion or a "
            f"value checkpoint, or before @ any Evaluator), which {evaluator.name} is not"
        )
    return evaluator.searching(name, simulations)
