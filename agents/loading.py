"""Agents by name, by file, by class or by object."""

import os
import re
from copy import deepcopy
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from agents.base import Agent, Bot
from agents.baselines import RandomAgent, greedy, has_frozen_weights, heuristic
from agents.bots import WAYS, ClassAgent, adapted
from agents.checkpoint import Checkpoint
from agents.evaluator import Evaluator, ValueNetwork
from agents.policy import EvaluatorAgent, PolicyAgent
from agents.search.base import Search
from agents.search.budgeted import SIMULATIONS
from agents.search.rollout import RolloutSearch
from agents.search.tree import TreeSearch
from agents.specs import AgentSpec
from agents.user.code import CLASS_SPEC, NamedCode
from agents.value import ValueAgent
from anachrony_env import AnachronyError, BatchEnv
from anachrony_env.errors import unknown
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.spelling import normalise

NAMES = (
    "random",
    "greedy",
    "heuristic",
    "mcts",
    "champion",
    "champion-search",
    "champion-policy",
    "champion-v1",
    "champion-search-v1",
    "champion-v2",
    "champion-search-v2",
    "champion-policy-v1",
    "champion-v3",
    "champion-search-v3",
    "champion-policy-v2",
)
LATEST = {
    "champion": "champion-v3",
    "champion-search": "champion-search-v3",
    "champion-policy": "champion-policy-v2",
}
"""The frozen agent that each of these names means in this release."""
NETWORKS = {
    name: Path(__file__).with_name("data") / f"{name}.safetensors"
    for name in NAMES
    if re.fullmatch(r"champion(-policy)?-v\d+", name)
}
SEARCHES: dict[str, tuple[str, int, dict[str, int]]] = {
    "mcts": ("heuristic", 24, {}),
    "champion-search-v1": ("champion-v1", 16, {"turns": 2}),
    "champion-search-v2": ("champion-v2", 32, {"turns": 2}),
    "champion-search-v3": ("champion-v3", 40, {}),
}
"""Each search's network, its simulations a move, and its further options."""
ROLLOUT_OPTIONS = ("candidates", "turns", "reward", "seconds", "threads")
ONLY_TREE_OPTIONS = ("considered", "gumbel_scale", "value_scale")
TREE_OPTIONS = (*ONLY_TREE_OPTIONS, "reward", "seconds")
SEARCH_OPTIONS = {"simulations", *ROLLOUT_OPTIONS, *TREE_OPTIONS}

_SPELLINGS = {normalise(name): name for name in NAMES}


class BatchBot(Protocol):
    def act_batch(self, batch: BatchEnv) -> Any: ...


class DecidingBot(Protocol):
    def decide(self, batch: BatchEnv) -> Any: ...


AgentLike: TypeAlias = (
    FilePath | Checkpoint | Bot | BatchBot | DecidingBot | Evaluator | ValueNetwork | type
)
"""Whatever `load` takes."""


def load(spec: AgentLike, seed: int | None = 0, **options: Any) -> Agent:
    """The agent with this name, or for this file, class or object.

    Args:
        spec: One of `NAMES`, a checkpoint, a run folder, a Stable-Baselines3 `.zip`,
            `module:Class`, `file.py:Class`, or your own class or object. `NAME@200` puts a network
            under a search of 200 simulations, and `NAME,seconds=2` under one that takes up to two
            seconds a move. Options may follow a name, as in
            `bot.py:Bot,depth=2,label=Deep`, where `label` becomes the agent's `name`.
        seed: The seed of its random choices, or None for a fresh one.
        **options: The options of that kind of agent. Your own class gets them as arguments.
    """
    if isinstance(spec, type):
        return ClassAgent(spec, seed, **options)
    if isinstance(spec, Checkpoint):
        return _without_options(_player(spec, seed, options), options)
    if not isinstance(spec, str | os.PathLike):
        return _without_options(adapted(spec, seed), options)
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


def built_in_name(text: str) -> str | None:
    """The one of `NAMES` that `text` spells. It wins over a file or folder of that name."""
    return _SPELLINGS.get(normalise(text))


def network_name(text: str) -> str | None:
    """The key of `NETWORKS` that `text` names."""
    name = built_in_name(text) or ""
    frozen = LATEST.get(name, name)
    return frozen if frozen in NETWORKS else None


def _load(spec: FilePath, seed: int | None, options: dict[str, Any]) -> Agent:
    text = os.fspath(spec)
    is_name = isinstance(spec, str)
    is_timed = options.get("seconds") is not None
    budgeted = re.fullmatch(r"(.+)@(-?\d{1,12})", text)
    if is_name and (name := built_in_name(text)):
        if is_timed and LATEST.get(name, name) not in SEARCHES:
            return _under_search(name, None, seed, options)
        return _built_in(name, seed, options)
    if text.endswith((".py", ".py:")) and not os.path.isdir(as_path(text)):  # noqa: PTH112
        raise AnachronyError(f"{text}: name the class too, as in {text.rstrip(':')}:MyBot")
    is_built_in = is_name and budgeted and built_in_name(budgeted[1])
    if text and not is_built_in and os.path.exists(as_path(text)):  # noqa: PTH110  # for long names
        if is_timed:
            return _under_search(as_path(text), None, seed, options)
        return _stored(as_path(text), seed, options)
    if budgeted:
        agent = _under_search(budgeted[1], int(budgeted[2]), seed, options)
        agent.name = text
        return agent
    if CLASS_SPEC.fullmatch(text):
        if is_timed and _is_only_a_network(NamedCode(text).found_class):
            return _under_search(text, None, seed, options)
        return ClassAgent(text, seed, **options)
    if re.fullmatch(r".+@\d*\.\d+", text):
        raise AnachronyError(
            f"{text}: the simulations are a whole number; for a time, use seconds="
        )
    if re.search(r"[./\\]", text):
        advice = "; a class is module:Class or file.py:Class" if re.search(r":\w*$", text) else ""
        raise AnachronyError(f"{text}: there is no such checkpoint or run folder{advice}")
    raise AnachronyError(unknown("agent", text, NAMES))


def _is_only_a_network(kind: type) -> bool:
    """Such a class chooses no moves, so a time for a move is meant for a search over it."""
    return not any(hasattr(kind, way) for way in WAYS)


def _without_options(agent: Agent, options: dict[str, Any]) -> Agent:
    for key in options:
        raise AnachronyError(f"{agent.name} takes no option {key!r}{_advice(agent, key)}")
    return agent


def _advice(agent: Agent, key: str) -> str:
    if key not in SEARCH_OPTIONS:
        return "".join(
            f"; did you mean {near!r}?" for near in get_close_matches(key, SEARCH_OPTIONS, 1)
        )
    if isinstance(agent, Search):
        return ""
    return "; to search with a network, name it as in champion@32, or use agents.RolloutSearch"


def _taken(options: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: options.pop(key) for key in keys if key in options}


def _built_in(name: str, seed: int | None, options: dict[str, Any]) -> Agent:
    frozen = LATEST.get(name, name)
    is_standard = options.keys() <= {"threads"}
    agent: Agent
    if frozen in SEARCHES:
        default, simulations, further = SEARCHES[frozen]
        options = options if "evaluator" in options else further | options
        network = load(options.pop("evaluator", default), seed)
        if "simulations" in options:
            _refuse_seconds(name, options)
        if options.get("seconds") is not None:
            simulations = SIMULATIONS
        simulations = options.pop("simulations", simulations)
        agent = RolloutSearch(network, simulations, seed, **_taken(options, ROLLOUT_OPTIONS))
        is_standard = is_standard and network.built_in is not None
    elif frozen in NETWORKS:
        agent = _player(replace(deepcopy(_network(frozen)), source=name), seed, options)
    else:
        agent = {"random": RandomAgent, "greedy": greedy, "heuristic": heuristic}[name](seed)
        is_standard = is_standard and (name != "heuristic" or has_frozen_weights())
    agent.name = name
    agent.built_in = frozen if is_standard else None
    return _without_options(agent, options)


@cache
def _network(frozen: str) -> Checkpoint:
    return Checkpoint.load(NETWORKS[frozen])


def _player(checkpoint: Checkpoint, seed: int | None, options: dict[str, Any]) -> Agent:
    """Takes the options that it uses out of `options`."""
    if checkpoint.kind == "value":
        return ValueAgent(checkpoint, seed)
    own = tuple(key for key in options if key not in SEARCH_OPTIONS or checkpoint.network)
    return PolicyAgent(checkpoint, seed, **_taken(options, own))


def _stored(path: Path, seed: int | None, options: dict[str, Any]) -> Agent:
    agent: Agent
    if path.suffix.lower() == ".zip":
        from agents.sb3 import SB3Agent  # needs torch

        agent = SB3Agent(path, seed, **_taken(options, ("vec_normalize", "temperature")))
    else:
        agent = _player(Checkpoint.load(path), seed, options)
    # In a table, a folder must not pass for the built-in agent of its name.
    agent.name = f"./{path}" if built_in_name(str(path).partition("@")[0]) else str(path)
    return _without_options(agent, options)


def _refuse_seconds(name: FilePath, options: dict[str, Any]) -> None:
    if options.get("seconds") is not None:
        raise AnachronyError(f"{name}: give a number of simulations or seconds, not both")


def _under_search(
    spec: FilePath, simulations: int | None, seed: int | None, options: dict[str, Any]
) -> Agent:
    """A network gets rollouts, unless an option asks for a tree. A search gets the budget."""
    settings = _taken(options, (*TREE_OPTIONS, *ROLLOUT_OPTIONS))
    budget: dict[str, Any] = {} if simulations is None else {"simulations": simulations}
    network = _load(spec, seed, dict(options))
    if isinstance(network, ClassAgent) and isinstance(network.bot, Search):
        if not _is_only_a_network(NamedCode(os.fspath(spec)).found_class):
            return ClassAgent(os.fspath(spec), seed, **budget, **options, **settings)
        network = network.bot
    if budget:
        _refuse_seconds(spec, settings)
    if isinstance(network, EvaluatorAgent) and network.temperature:
        raise AnachronyError(
            f"{spec} takes no temperature under a search; gumbel_scale=1 makes a search explore"
        )
    suits_a_tree = network.as_network() and not isinstance(network, RolloutSearch)
    agent: Agent
    if settings.keys() & ONLY_TREE_OPTIONS and suits_a_tree:
        agent = TreeSearch(network, seed=seed, **budget, **_taken(settings, TREE_OPTIONS))
    else:
        agent = RolloutSearch(network, seed=seed, **budget, **_taken(settings, ROLLOUT_OPTIONS))
    return _without_options(agent, settings)
