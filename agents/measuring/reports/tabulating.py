"""Turns each row's points into estimates, and tests them against what the row is judged by."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import sub
from typing import TypeAlias

from agents.measuring.reports.tables import Cell, ResultTable, TableColumn
from agents.measuring.statistics.discoveries import Finding, disagreement
from agents.measuring.statistics.estimates import Figure, Sample, change, estimate
from agents.measuring.statistics.samples import Point

Rows: TypeAlias = dict[tuple[str, ...], Sequence[Sequence[Point]]]
"""By a row's labels, its points for each measure."""


@dataclass(frozen=True)
class Tabulator:
    is_comparison: bool
    copies: int
    """How many copies of an adapted agent took the seeds in turn."""

    def table(
        self,
        key: str,
        title: str,
        labels: Sequence[TableColumn],
        measures: Sequence[TableColumn],
        rows: Rows,
        overall: Rows,
    ) -> ResultTable:
        """A `count` measure is the number of its points.

        In a comparison it becomes two columns, any other measure becomes three, and every change
        is tested. Otherwise only win rates are. A row is tested against the row of `overall` that
        its labels begin with, or else against its column's baseline.
        """
        columns = [*labels, *(part for measure in measures for part in self._parts(measure))]
        wholes = {names: [*map(self._figure, samples)] for names, samples in overall.items()}
        cells: list[list[Cell]] = []
        findings = []
        for row, (names, samples) in enumerate(rows.items()):
            cells.append([*names])
            whole = _beginning(names, wholes) or [None] * len(measures)
            for measure, points, against in zip(measures, samples, whole, strict=True):
                cells[row] += self._cells(measure, points)
                column = len(cells[row]) - 1
                tested = columns[column]
                baseline = tested.baseline if against is None else against
                is_tested = tested.role == "change" or tested.key == "win_rate"
                if is_tested and baseline is not None and (figure := self._figure(points)):
                    findings.append(
                        finding_of((row, column), tested, figure, baseline, self.copies)
                    )
        return ResultTable(key, title, columns, cells, findings=findings)

    def _parts(self, measure: TableColumn) -> Iterable[TableColumn]:
        if not self.is_comparison:
            return [measure]
        key, name, style = measure[:3]
        if style == "count":
            return [
                measure._replace(title=f"{name} A"),
                TableColumn(f"{key}_b", f"{name} B", style),
            ]
        return [
            TableColumn(f"{key}_a", f"{name} A", style, "compared"),
            TableColumn(f"{key}_b", f"{name} B", style, "compared"),
            TableColumn(f"{key}_change", "B - A", style, "change", 0.0, measure.plotted),
        ]

    def _sides(self, points: Sequence[Point]) -> list[Sample]:
        if not self.is_comparison:
            return [[point[1:] for point in points]]
        return [[point[1:] for point in points if point[0] == setup] for setup in (0, 1)]

    def _cells(self, measure: TableColumn, points: Sequence[Point]) -> list[Cell]:
        sides = self._sides(points)
        if measure.style == "count":
            return [*map(len, sides)]
        is_rate = measure.style == "rate"
        cells: list[Cell] = [estimate(side, is_rate) for side in sides]
        return [*cells, change(sides[1], sides[0], is_rate)] if self.is_comparison else cells

    def _figure(self, points: Sequence[Point]) -> Figure | None:
        """The mean, or in a comparison its change."""
        sides = self._sides(points)
        return reduce(sub, map(Figure.of, reversed(sides))) if all(sides) else None


def finding_of(
    place: tuple[int, int],
    column: TableColumn,
    figure: Figure,
    baseline: Figure | float,
    copies: int = 1,
) -> Finding:
    """The test of the cell in this row and column."""
    if isinstance(baseline, Figure):
        excess = figure - baseline
        baseline = baseline.value
    else:
        excess = replace(figure, value=figure.value - baseline)
    # The interval is of the figure and the test is of its excess, and one ratio serves both.
    ratios = filter(None, (disagreement(each, copies) for each in (figure, excess)))
    return Finding(
        *place, baseline, excess.p_value(column.style == "rate"), max(ratios, default=None)
    )


def _beginning(
    names: tuple[str, ...], rows: Mapping[tuple[str, ...], list[Figure | None]]
) -> list[Figure | None]:
    return next((rows[first] for first in rows if names[: len(first)] == first), [])
