"""The former path, which the benchmarks still import."""

from agents.measuring.statistics.ratings import rate_anchored

__all__ = ["rate_anchored"]
