"""Tables of figures, which a terminal, a web page and a JSON file all show."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from io import StringIO
from typing import Any, Literal, NamedTuple, TypeAlias

import rich.box
import rich.console
import rich.table

from agents.measuring import estimates
from agents.measuring.estimates import Estimate, Sample
from anachrony_env.render.words.terms import card_name, sentence, title
from anachrony_env.rules.names import TILES

Cell: TypeAlias = Estimate | str | float | None
Point: TypeAlias = tuple[int, int, float]
"""A game's setup, its seed, and a value."""
CellStyle: TypeAlias = Literal[
    "text", "name", "phrase", "tile", "count", "number", "fine", "milliseconds", "rate"
]
SETUPS = ("A", "B")
_TERMS = re.compile("travel|upgrades|actions")


class TableColumn(NamedTuple):
    key: str
    title: str
    style: CellStyle = "text"
    role: Literal["plain", "compared", "change"] = "plain"
    """`compared` is one setup's value, and `change` is a paired difference."""
    baseline: float | None = None
    """What a plot marks for comparison: an even share of the wins, or no difference."""

    def text(self, cell: Cell) -> str:
        if cell is None:
            return "-"
        if isinstance(cell, Estimate):
            cell = cell.value
        if isinstance(cell, str):
            if self.style == "tile":
                return card_name(TILES.index(cell))
            if self.style == "phrase":
                return _TERMS.sub(lambda term: term[0].title(), sentence(cell.replace("_", " ")))
            return title(cell) if self.style == "name" else cell
        return self._figure(cell) + "%" * (self.style == "rate")

    def interval(self, cell: Cell) -> str:
        if not isinstance(cell, Estimate) or cell.low is None or cell.high is None:
            return ""
        return f"{self._figure(cell.low)} to {self._figure(cell.high)}"

    def _figure(self, value: float) -> str:
        change = self.role == "change"
        digits = {"count": 0, "number": 1 + change, "fine": 2, "milliseconds": 3}.get(self.style, 1)
        return f"{value * 100 if self.style == 'rate' else value:{'+' * change}z,.{digits}f}"

    @property
    def is_label(self) -> bool:
        return self.style in ("text", "name", "phrase", "tile")


@dataclass(frozen=True)
class ResultTable:
    key: str
    title: str
    columns: Sequence[TableColumn]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def to_data(self) -> list[dict[str, Any]]:
        return [
            {
                column.key: cell._asdict() if isinstance(cell, Estimate) else cell
                for column, cell in zip(self.columns, row, strict=True)
            }
            for row in self.rows
        ]

    def __str__(self) -> str:
        table = rich.table.Table(box=rich.box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for column in self.columns:
            table.add_column(column.title, justify="left" if column.is_label else "right")
        for row in self.rows:
            table.add_row(*map(_terminal_text, self.columns, row))
        text = StringIO()
        plain: dict[str, Any] = {"markup": False, "emoji": False, "color_system": None}
        rich.console.Console(file=text, width=1000, force_jupyter=False, **plain).print(table)
        return "\n".join([self.title, *map(str.rstrip, text.getvalue().splitlines())])


def _terminal_text(column: TableColumn, cell: Cell) -> str:
    """A terminal has room only for the intervals of rates and differences."""
    wanted = column.role == "change" or (column.style == "rate" and column.role == "plain")
    interval = column.interval(cell) if wanted else ""
    return f"{column.text(cell)} ({interval})" if interval else column.text(cell)


def estimate(column: TableColumn, sample: Sample) -> Estimate | None:
    if not sample:
        return None
    return estimates.rate(sample) if column.style == "rate" else estimates.mean(sample)


def change(column: TableColumn, first: Sample, second: Sample) -> Estimate | None:
    """The paired difference of two samples of what `column` measures."""
    if not first or not second:
        return None
    compare = estimates.rate_difference if column.style == "rate" else estimates.difference
    return compare(first, second)


def tabulate(
    labels: Sequence[TableColumn],
    measures: Sequence[TableColumn],
    rows: Mapping[tuple[str, ...], Sequence[Sequence[Point]]],
    compared: bool,
) -> tuple[list[TableColumn], list[list[Cell]]]:
    """Columns and cells, from each row's labels and its points for each measure.

    A `count` measure is the number of its points. In a comparison, any other becomes three columns.
    """
    columns = [*labels, *(part for measure in measures for part in _parts(measure, compared))]
    cells: list[list[Cell]] = []
    for names, samples in rows.items():
        cells.append([*names])
        for measure, points in zip(measures, samples, strict=True):
            a, b = ([(seed, v) for setup, seed, v in points if setup == which] for which in (0, 1))
            if measure.style == "count":
                cells[-1].append(len(a))
            elif compared:
                cells[-1] += [estimate(measure, a), estimate(measure, b), change(measure, b, a)]
            else:
                cells[-1].append(estimate(measure, a))
    return columns, cells


def _parts(measure: TableColumn, compared: bool) -> Iterable[TableColumn]:
    if not compared or measure.style == "count":
        return [measure]
    key, name, style = measure[:3]
    return [
        *(
            TableColumn(f"{key}_{side.lower()}", f"{name} {side}", style, "compared")
            for side in SETUPS
        ),
        TableColumn(f"{key}_change", "B - A", style, "change", 0.0),
    ]
