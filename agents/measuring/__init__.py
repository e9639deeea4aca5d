"""Measuring agents: the Chronobot benchmark, duplicate matches, studies and data sets."""

from agents.measuring.dataset import Dataset
from agents.measuring.estimates import Estimate
from agents.measuring.exporting import export
from agents.measuring.measurements import arena, solo, study
from agents.measuring.outcomes import Failure, GameResult, SeatResult
from agents.measuring.results import Results
from agents.measuring.session import FailureWarning, Interrupted, UnfinishedError

__all__ = [
    "Dataset",
    "Estimate",
    "Failure",
    "FailureWarning",
    "GameResult",
    "Interrupted",
    "Results",
    "SeatResult",
    "UnfinishedError",
    "arena",
    "export",
    "solo",
    "study",
]
