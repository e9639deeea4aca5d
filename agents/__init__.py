"""Players for Anachrony, and the means to measure them. Nothing here needs torch."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING

from agents import pickles
from agents.base import Agent, AgentUnavailableError, Bot
from agents.decision import Decision
from agents.evaluator import Evaluator, ValueNetwork
from agents.loading import NAMES, load
from agents.policy import EvaluatorAgent
from agents.search.afterstate import AfterstateAgent
from agents.search.base import Search
from agents.search.rollout import RolloutSearch
from agents.search.tree import SearchResult, TreeSearch
from agents.text.agent import TextAgent
from agents.text.counts import ReplyWarning
from agents.text.env import TextEnv
from agents.transcripts import Transcript, chat_messages
from agents.user.torch_modules import ModuleEvaluator

if TYPE_CHECKING:
    from agents.measuring import arena, export, ladder, solo, study
    from agents.reviewing.reviews import Review
    from agents.reviewing.run import review

__all__ = [
    "NAMES",
    "AfterstateAgent",
    "Agent",
    "AgentUnavailableError",
    "Bot",
    "Decision",
    "Evaluator",
    "EvaluatorAgent",
    "ModuleEvaluator",
    "ReplyWarning",
    "Review",
    "RolloutSearch",
    "Search",
    "SearchResult",
    "TextAgent",
    "TextEnv",
    "Transcript",
    "TreeSearch",
    "ValueNetwork",
    "arena",
    "chat_messages",
    "export",
    "ladder",
    "load",
    "review",
    "solo",
    "study",
]

# Modules in a project's own agents/ folder stay importable beside ours.
__path__ = extend_path(__path__, __name__)
pickles.register()

if not TYPE_CHECKING:  # a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        # The statistics libraries are slow to import, so measuring loads when it is first used.
        if name not in __all__:
            raise AttributeError(f"module 'agents' has no attribute {name!r}")
        home = {"review": "reviewing.run", "Review": "reviewing.reviews"}.get(name, "measuring")
        return getattr(import_module(f"agents.{home}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
