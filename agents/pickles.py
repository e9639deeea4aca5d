"""Opens the agents of earlier releases, which a pickled environment holds as its opponents.

Each is made anew from what it was made from, and keeps its name and its random state.
"""

import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeAlias

from agents.base import Agent
from agents.baselines import greedy, heuristic
from agents.bots import BotAgent, ClassAgent
from agents.checkpoint import Checkpoint, FitCheck
from agents.policy import EvaluatorAgent, PolicyAgent
from agents.sb3 import SB3Network
from agents.search.afterstate import AfterstateAgent
from agents.search.rollout import RolloutSearch
from agents.search.tree import SearchResult, TreeSearch
from agents.storage.migrations import CHECKPOINT
from agents.storage.trained_on import TrainedOn
from agents.storage.vec_normalize import ObservationStatistics
from agents.text.agent import RETRIES, TextAgent
from agents.user.code import NamedCode
from agents.user.torch_modules import ModuleEvaluator
from agents.value import ValueAgent
from anachrony_env.io.modules import add_moved_modules

Stored: TypeAlias = dict[str, Any]


class _Part:
    """Takes the place of an object whose attributes are only read here, if at all."""

    from_buffer_copy = bytes

    def __init__(self, *arguments: object) -> None:
        pass


def _checkpoint(old: Stored) -> Checkpoint:
    fields = CHECKPOINT.read(CHECKPOINT.header | {"format_version": 1 + ("network" in old)} | old)
    return Checkpoint(
        architecture=fields["architecture"],
        weights=fields["weights"],
        games=tuple(TrainedOn(**vars(game)) for game in fields["games"]),
        extras=fields["extras"],
        source=fields["source"],
        observation=fields["observation"],
        network=fields["network"],
    )


def _lookahead(old: Stored) -> Agent:
    agent: Agent
    if "checkpoint" in old:
        agent = ValueAgent(old["checkpoint"])
    else:
        is_heuristic = old["settings" if "settings" in old else "style"][0]
        agent = heuristic() if is_heuristic else greedy()
    simulations = int.from_bytes(bytes(old["budget"])[:4], sys.byteorder)
    turns = 2 if isinstance(agent, ValueAgent) else None
    return RolloutSearch(agent, simulations, turns=turns) if simulations else agent


def _policy(old: Stored) -> Agent:
    if "checkpoint" in old:
        source = getattr(old.get("_module"), "_source", None)
        return PolicyAgent(old["checkpoint"], temperature=old["temperature"], network=source)
    network = object.__new__(SB3Network)
    vars(network).update({"_layout": None, "_statistics": None} | old | {"_fitting": frozenset()})
    return EvaluatorAgent(network)


def _evaluator(old: Stored) -> Any:
    return getattr(old["evaluator"], "_agent", old["evaluator"])


def _afterstates(old: Stored) -> Agent:
    options = {key: old[key] for key in ("samples", "breadth", "reward")}
    return AfterstateAgent(_evaluator(old), **options)


def _tree(old: Stored) -> Agent:
    keys = ("simulations", "considered", "gumbel_scale", "value_scale", "reward")
    return TreeSearch(_evaluator(old), **{key: old[key] for key in keys})


def _named_class(old: Stored) -> Agent:
    return ClassAgent(old["_source"], old["_seed"], **old["_options"])


def _adopt(self: object, new: object, old: Stored) -> None:
    vars(self).update(vars(new))
    if isinstance(new, Agent):
        vars(self).update({key: old[key] for key in ("name", "built_in", "rng") if key in old})


def _moved(make: Callable[[Stored], object]) -> type:
    """A class whose objects turn into what `make` gives for their stored attributes."""

    def restore(self: object, old: Stored) -> None:
        new = make(old)
        _adopt(self, new, old)
        object.__setattr__(self, "__class__", type(new))

    return type("Moved", (), {"__setstate__": restore})


def _changed(kind: Any, key: str, make: Callable[[Stored], object]) -> None:
    """Teach a class that has kept its name to open the objects that lack the attribute `key`."""

    def restore(self: object, state: Stored) -> None:
        vars(self).update(state)
        if key not in state:
            _adopt(self, make(state), state)

    kind.__setstate__ = restore


def register() -> None:
    modules: dict[str, dict[str, object]] = {
        "batching": {"Batching": _Part},
        "checkpoints": {},
        "checkpoints.checkpoint": {"Checkpoint": _moved(_checkpoint), "FitCheck": FitCheck},
        "checkpoints.trained_on": {"TrainedOn": TrainedOn},
        "checkpoints.value_weights": {"ValueWeights": _Part},
        "checkpoints.vec_normalize": {"ObservationStatistics": ObservationStatistics},
        "custom": {
            "AgentsEvaluator": _Part,
            "BotAgent": _moved(lambda old: BotAgent(old["bot"])),
            "CustomAgent": _moved(_named_class),
            "_recreate": lambda spec, seed, options: ClassAgent(spec, seed, **options),
        },
        "lookahead": {},
        "lookahead.evaluator": {"LookaheadSettings": _Part},
        "lookahead.judge": {"Style": _Part},
        "lookahead.network": {"InputKind": _Part},
        "lookahead.search": {"Budget": _Part},
        "modules": {"ModuleEvaluator": ModuleEvaluator, "StoredModule": _Part},
        "planner": {"Planner": _moved(_lookahead)},
        "search.evaluator_agents": {
            kind.__name__: kind
            for kind in (AfterstateAgent, EvaluatorAgent, SearchResult, TreeSearch)
        },
        "search.halving": {"Budget": _Part},
        "search.planner": {"Planner": _moved(_lookahead)},
        "search.value": {"ValueAgent": _moved(_lookahead)},
        "user_code": {"NamedCode": NamedCode},
        "value_weights": {"ValueWeights": _Part},
    }
    add_moved_modules({f"agents.{name}": contents for name, contents in modules.items()})
    _changed(Checkpoint, "architecture", _checkpoint)
    _changed(AfterstateAgent, "player", _afterstates)
    _changed(TreeSearch, "player", _tree)
    _changed(EvaluatorAgent, "temperature", lambda old: EvaluatorAgent(old["evaluator"]))
    _changed(PolicyAgent, "evaluator", _policy)
    _changed(ValueAgent, "settings", _lookahead)
    _changed(TextAgent, "retries", lambda old: SimpleNamespace(retries=RETRIES, fallbacks=0))
