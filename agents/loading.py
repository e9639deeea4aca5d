"""Agents by name, by file or by class."""

import os
import re
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from agents.base import Agent
from agents.baselines import RandomAgent, greedy, heuristic
from agents.checkpoints.checkpoint import Checkpoint
from agents.custom import CLASS_SPEC, CustomAgent
from agents.policy import PolicyAgent
from agents.search.planner import Planner
from agents.search.value import ValueAgent
from anachrony_env import AnachronyError
from anachrony_env.errors import unknown
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.spelling import normalise

NAMES = ("random", "greedy", "heuristic", "mcts", "champion", "champion-search")
CHAMPION_FILE = Path(__file__).with_name("data") / "champion.safetensors"
SEARCHES = {"mcts": ("heuristic", 24), "champion-search": ("champion", 16)}
"""Each search's evaluator, and its simulations a move."""

_SPELLINGS = {normalise(name): name for name in NAMES}


def load(spec: FilePath, seed: int | None = 0, **options: Any) -> Agent:
    """The agent with this name, checkpoint path, `module:Class` or `file.py:Class`.

    `NAME@200` sets a search's simulations, and puts any other evaluator under search. A search
    also takes the options `simulations` and `evaluator`. A class gets the options itself.
    """
    if not isinstance(spec, str | os.PathLike):
        raise AnachronyError(f"an agent is a name, a path or module:Class, not {spec!r:.60}")
    text = os.fspath(spec)
    name = _SPELLINGS.get(normalise(text)) if isinstance(spec, str) else None
    if name in SEARCHES:
        evaluator, simulations = SEARCHES[name]
        evaluator = options.pop("evaluator", evaluator)
        agent = _search(name, load(evaluator, seed), options.pop("simulations", simulations))
    elif name is not None:
        agent = _named(name, seed)
    elif text.endswith((".py", ".py:")) and not os.path.isdir(as_path(text)):  # noqa: PTH112
        raise AnachronyError(f"{text}: name the class too, as in {text.rstrip(':')}:MyBot")
    elif text and os.path.exists(as_path(text)):  # noqa: PTH110  # Path's raises on a long name
        agent = _stored(as_path(text), seed)
    elif budgeted := re.fullmatch(r"(.+)@(-?\d{1,12})", text):
        return _search(text, load(budgeted[1], seed, **options), int(budgeted[2]))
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


@cache
def _champion() -> Checkpoint:
    stored = Checkpoint.load(CHAMPION_FILE, "value")
    return Checkpoint(stored.kind, stored.weights, stored.games, stored.extras, "champion")


def _named(name: str, seed: int | None) -> Agent:
    if name == "champion":
        return ValueAgent(deepcopy(_champion()), seed, name)
    return {"random": RandomAgent, "greedy": greedy, "heuristic": heuristic}[name](seed)


def _stored(path: Path, seed: int | None) -> Agent:
    agent: Agent
    if path.suffix.lower() == ".zip":
        from agents.sb3 import SB3Agent  # needs torch

        agent = SB3Agent(path, seed=seed)
    else:
        checkpoint = Checkpoint.load(path)
        agent = (ValueAgent if checkpoint.kind == "value" else PolicyAgent)(checkpoint, seed)
    agent.name = str(path)
    return agent


def _search(name: str, evaluator: Agent, simulations: int) -> Agent:
    if not isinstance(evaluator, Planner):
        raise AnachronyError(
            f"{name}: a search needs an evaluator of positions (greedy, heuristic, champion or a "
            f"value checkpoint), which {evaluator.name} is not"
        )
    return evaluator.searching(name, simulations)
