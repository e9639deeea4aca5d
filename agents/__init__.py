"""Players for Anachrony, and the means to measure them. Nothing here needs torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from agents.base import Agent
from agents.loading import NAMES, load

if TYPE_CHECKING:
    from agents.measuring import arena, export, solo, study

__all__ = ["NAMES", "Agent", "arena", "export", "load", "solo", "study"]


def __getattr__(name: str) -> Any:
    # The statistics libraries are slow to import, so measuring loads when it is first used.
    if name in __all__:
        return getattr(import_module("agents.measuring"), name)
    raise AttributeError(f"module 'agents' has no attribute {name!r}")
