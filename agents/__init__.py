"""Players for Anachrony, and the means to measure them. Nothing here needs torch."""

from agents.base import Agent
from agents.loading import NAMES, load

__all__ = ["NAMES", "Agent", "load"]
