"""Measuring agents: the solo benchmark, duplicate matches, studies and data sets."""

from agents.datasets.dataset import Dataset
from agents.datasets.exporting import export
from agents.matches.batches import BatchWarning
from agents.matches.outcomes import Failure, FailureWarning, GameResult, SeatResult
from agents.measuring.estimates import Estimate
from agents.measuring.measurements import arena, ladder, solo, study
from agents.measuring.results import Results
from agents.measuring.session import Interrupted, UnfinishedError

__all__ = [
    "BatchWarning",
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
    "ladder",
    "solo",
    "study",
]
