"""Measuring agents: the solo benchmark, duplicate matches, studies and data sets."""

from agents.datasets.dataset import Dataset
from agents.datasets.exporting import export
from agents.matches.outcomes import BatchWarning, Failure, FailureWarning, GameResult, SeatResult
from agents.measuring.measurements import arena, ladder, solo, study
from agents.measuring.results import Results
from agents.measuring.run import Interrupted, RunOptions, UnfinishedError
from agents.measuring.statistics.estimates import Estimate

__all__ = [
    "BatchWarning",
    "Dataset",
    "Estimate",
    "Failure",
    "FailureWarning",
    "GameResult",
    "Interrupted",
    "Results",
    "RunOptions",
    "SeatResult",
    "UnfinishedError",
    "arena",
    "export",
    "ladder",
    "solo",
    "study",
]
