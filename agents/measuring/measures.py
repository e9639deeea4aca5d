"""The former path, which the benchmarks still import."""

from typing import Any

from agents.measuring.statistics import samples
from agents.measuring.statistics.samples import entries_of

__all__ = ["MARGIN", "entries_of"]

MARGIN: Any = "margin", lambda entry: samples.MARGIN.value(*entry)
