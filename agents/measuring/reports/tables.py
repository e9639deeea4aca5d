"""Tables of figures, which a terminal, a web page and a JSON file all show."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from agents.measuring.reports.markup import Markup, paragraphs, titled_table
from agents.measuring.statistics.estimates import Estimate, change, estimate
from agents.measuring.statistics.samples import Point
from anachrony_env.render.words.terms import card_name, sentence, title
from anachrony_env.rules.names import TILES

Cell: TypeAlias = Estimate | str | float | None
CellStyle: TypeAlias = Literal[
    "text", "name", "phrase", "tile", "count", "number", "margin", "fine", "milliseconds", "rate"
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
    plotted: bool = True

    def text(self, cell: Cell) -> str:
        if cell is None:
            return "-"
        if isinstance(cell, Estimate):
            if cell.high is None and cell.low is not None:
                return f"at least {self.text(cell.low)}"
            if cell.low is None and cell.high is not None:
                return f"at most {self.text(cell.high)}"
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
        is_change = self.role == "change"
        digits = {"count": 0, "rate": 1, "fine": 2, "milliseconds": 3}.get(
            self.style, 1 + is_change
        )
        sign = "+" if is_change or self.style == "margin" else ""
        return f"{value * 100 if self.style == 'rate' else value:{sign}z,.{digits}f}"

    @property
    def is_label(self) -> bool:
        return self.style in ("text", "name", "phrase", "tile")


@dataclass(frozen=True)
class ResultTable:
    """One table of figures. Printing it gives its text."""

    key: str
    title: str
    columns: Sequence[TableColumn]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    usual_rates: Sequence[float | None] = ()
    """For each row, the win rate that its agents have over all their games."""
    caveats: Sequence[str] = ()
    """Those of its results, which go with it wherever it is shown alone."""

    def columns_of(self, row: int) -> list[TableColumn]:
        """The columns, with that row's usual win rate as their baseline."""
        return [
            column._replace(baseline=self.usual_rates[row])
            if self.usual_rates and column.key == "win_rate"
            else column
            for column in self.columns
        ]

    def to_data(self) -> list[dict[str, Any]]:
        """Its rows, as dictionaries by column. An `Estimate` becomes a dictionary too."""
        return [
            {
                column.key: cell._asdict() if isinstance(cell, Estimate) else cell
                for column, cell in zip(self.columns, row, strict=True)
            }
            for row in self.rows
        ]

    def written_as(self, markup: Markup) -> str:
        headings = [column.title for column in self.columns]
        rows = [list(map(_cell_text, self.columns, row)) for row in self.rows]
        on_the_left = [column.is_label for column in self.columns]
        return titled_table(self.title, headings, rows, on_the_left, markup)

    def _alone(self, markup: Markup) -> str:
        return f"{self.written_as(markup)}\n\n{paragraphs(self.caveats, markup)}".rstrip()

    def to_markdown(self) -> str:
        """The table and its caveats as Markdown."""
        return self._alone("markdown")

    def to_latex(self) -> str:
        """The table and its caveats as LaTeX."""
        return self._alone("latex")

    def __str__(self) -> str:
        return self._alone("text")


def _cell_text(column: TableColumn, cell: Cell) -> str:
    """A line has room only for the intervals of rates, margins, ratings and differences."""
    is_main = column.style in ("rate", "margin", "count") and column.role == "plain"
    wanted = column.role == "change" or (is_main and column.plotted)
    interval = column.interval(cell) if wanted else ""
    return f"{column.text(cell)} ({interval})" if interval else column.text(cell)


def tabulate(
    labels: Sequence[TableColumn],
    measures: Sequence[TableColumn],
    rows: Mapping[tuple[str, ...], Sequence[Sequence[Point]]],
    compared: bool,
) -> tuple[list[TableColumn], list[list[Cell]]]:
    """Columns and cells, from each row's labels and its points for each measure.

    A `count` measure is the number of its points. In a comparison it becomes two columns, and any
    other measure becomes three.
    """
    columns = [*labels, *(part for measure in measures for part in _parts(measure, compared))]
    cells: list[list[Cell]] = []
    for names, samples in rows.items():
        cells.append([*names])
        for measure, points in zip(measures, samples, strict=True):
            sides = [
                [(seed, value) for setup, seed, value in points if setup == side or not compared]
                for side in range(1 + compared)
            ]
            if measure.style == "count":
                cells[-1] += map(len, sides)
            else:
                is_rate = measure.style == "rate"
                cells[-1] += [estimate(side, is_rate) for side in sides]
                cells[-1] += [change(sides[1], sides[0], is_rate)] if compared else []
    return columns, cells


def _parts(measure: TableColumn, compared: bool) -> Iterable[TableColumn]:
    if not compared:
        return [measure]
    key, name, style = measure[:3]
    if style == "count":
        return [measure._replace(title=f"{name} A"), TableColumn(f"{key}_b", f"{name} B", style)]
    return [
        TableColumn(f"{key}_a", f"{name} A", style, "compared"),
        TableColumn(f"{key}_b", f"{name} B", style, "compared"),
        TableColumn(f"{key}_change", "B - A", style, "change", 0.0, measure.plotted),
    ]
