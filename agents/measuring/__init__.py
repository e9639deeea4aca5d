"""Measuring agents: the Chronobot benchmark, duplicate matches, studies and data sets."""

from agents.measuring.estimates import Estimate
from agents.measuring.measurements import arena, solo, study
from agents.measuring.outcomes import Failure, GameResult, SeatResult
from agents.measuring.results import Results
from agents.measuring.session import FailureWarning, Interrupted, UnfinishedError

__all__ = [
    "Estimate",
    "Failure",
    "FailureWarning",
    "GameResult",
    "Interrupted",
    "Results",
    "SeatResult",
    "UnfinishedError",
    "arena",
    "solo",
    "study",
]
