"""Measuring agents: the solo benchmark, duplicate matches, studies and data sets."""

from agents.datasets.dataset import Dataset
from agents.datasets.exporting import export
from agents.matches.outcomes import (
    BatchWarning,
    Failure,
    FailureWarning,
    GameResult,
    SeatLuck,
    SeatResult,
)
from agents.measuring.measurements import arena, ladder, solo, study
from agents.measuring.options import RunOptions
from agents.measuring.results import Results
from agents.measuring.run import Interrupted, UnfinishedError
from agents.measuring.statistics.estimates import Estimate
from agents.measuring.statistics.sequential import Verdict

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
    "SeatLuck",
    "SeatResult",
    "UnfinishedError",
    "Verdict",
    "arena",
    "export",
    "ladder",
    "solo",
    "study",
]
