"""Marks the figures that stand out. The tests of all a report's tables are judged together."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace
from math import inf
from statistics import fmean
from typing import TypeAlias

from agents.measuring.reports.tables import ResultTable
from agents.measuring.statistics.discoveries import (
    FALSE_DISCOVERY_RATE,
    Finding,
    TrainingNoise,
    discoveries,
)
from agents.measuring.statistics.estimates import Estimate

MEANING = (
    f"The false discovery rate of the marks is {FALSE_DISCOVERY_RATE:.0%}: where nothing differs, "
    f"at most one report in {1 / FALSE_DISCOVERY_RATE:.0f} has any."
)
LEGEND = (
    "A * marks a figure that differs from its agent's overall one, or else from par or no change.",
    MEANING,
)

CellPlace: TypeAlias = tuple[str, int, int]
"""A table's key, a row and a column."""


def marked(
    tables: Iterable[ResultTable], leading: Container[CellPlace] = (), copies: int = 1
) -> list[ResultTable]:
    """The `leading` cells are what the run asked about. `copies` took the seeds in turn."""
    tables = list(tables)
    noise = [f.disagreement for table in tables for f in table.findings if f.disagreement]
    if noise:
        tables = [_with_training_noise(table, fmean(noise), copies) for table in tables]
    tests = {(t.key, f.row, f.column): f.p_value for t in tables for f in t.findings}
    found = discoveries([*tests.values()], [place in leading for place in tests])
    is_marked = dict(zip(tests, found, strict=True))

    def judged(table: ResultTable) -> list[Finding]:
        return [f._replace(is_marked=is_marked[table.key, f.row, f.column]) for f in table.findings]

    return [replace(table, findings=judged(table)) for table in tables]


def _with_training_noise(table: ResultTable, usual: float, copies: int) -> ResultTable:
    """A few copies can agree by chance, so a figure is at least as noisy as those around it."""
    by_column = defaultdict(list)
    for finding in table.findings:
        if finding.disagreement:
            by_column[finding.column].append(finding.disagreement)
    rows = [list(row) for row in table.rows]
    findings = []
    for finding in table.findings:
        ratio = max(finding.disagreement or 0, fmean(by_column[finding.column] or [0]), usual)
        cell = rows[finding.row][finding.column]
        if ratio > 1 and isinstance(cell, Estimate):
            column = table.columns[finding.column]
            most = 1 if column.style == "rate" else inf
            least = -most if column.role == "change" else 0
            noise = TrainingNoise(ratio, copies)
            rows[finding.row][finding.column] = noise.widened(cell, least, most)
            finding = finding._replace(p_value=noise.p_value(finding.p_value))
        findings.append(finding)
    return replace(table, rows=rows, findings=findings)
