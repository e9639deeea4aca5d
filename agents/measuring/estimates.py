"""The former path, which the benchmarks still import."""

from agents.measuring.statistics.estimates import Estimate, difference, mean, rate, rate_difference

__all__ = ["Estimate", "difference", "mean", "rate", "rate_difference"]
