"""Tables of figures, which a terminal, a web page and a JSON file all show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

from agents.measuring.reports.markup import Markup, paragraphs, titled_table
from agents.measuring.statistics.discoveries import Finding
from agents.measuring.statistics.estimates import Estimate
from anachrony_env.render.words.terms import card_name, sentence, title
from anachrony_env.rules.names import TILES

Cell: TypeAlias = Estimate | str | float | None
CellStyle: TypeAlias = Literal[
    "text", "name", "phrase", "tile", "count", "number", "margin", "fine", "milliseconds", "rate"
]
SETUPS = ("A", "B")
COMPARED_SIDE_BY_SIDE = 2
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


class ShownCell(NamedTuple):
    column: TableColumn
    """With the baseline and the style that it has in this row."""
    cell: Cell
    is_marked: bool


@dataclass(frozen=True)
class ResultTable:
    """One table of figures. Printing it gives its text."""

    key: str
    title: str
    columns: Sequence[TableColumn]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    caveats: Sequence[str] = ()
    """Those of its results, which go with it wherever it is shown alone."""
    findings: Sequence[Finding] = ()
    styles: Sequence[CellStyle] = ()
    """Where the rows are of different measures, the style of each one's figures."""
    is_repeat: bool = False
    """Whether it only repeats another table of its results, which then do not show it."""

    @property
    def shown_rows(self) -> list[list[ShownCell]]:
        rows = []
        for number, cells in enumerate(self.rows):
            columns = [
                column._replace(style=self.styles[number])
                if self.styles and not column.is_label
                else column
                for column in self.columns
            ]
            rows.append([ShownCell(*pair, False) for pair in zip(columns, cells, strict=True)])
        for finding in self.findings:
            column, cell, _ = rows[finding.row][finding.column]
            column = column._replace(baseline=finding.baseline)
            rows[finding.row][finding.column] = ShownCell(column, cell, finding.is_marked)
        return rows

    @property
    def parts(self) -> list[list[int]]:
        """Places of columns. A comparison of many measures is cut up, so that it fits a screen."""
        places = range(len(self.columns))
        labels = [place for place in places if self.columns[place].is_label]
        of_a = [place for place in places if self.columns[place].role == "compared"][::2]
        cuts = [0, *of_a[COMPARED_SIDE_BY_SIDE::COMPARED_SIDE_BY_SIDE], len(places)]
        return [sorted({*labels, *places[start:end]}) for start, end in pairwise(cuts)]

    def to_data(self) -> list[dict[str, Any]]:
        """Its rows, as dictionaries by column. An `Estimate` becomes a dictionary too.

        In a table with tests, each row lists the keys of its marked columns under `marked`.
        """
        return [
            {
                column.key: cell._asdict() if isinstance(cell, Estimate) else cell
                for column, cell, _ in row
            }
            | (
                {"marked": [each.column.key for each in row if each.is_marked]}
                if self.findings
                else {}
            )
            for row in self.shown_rows
        ]

    def written_as(self, markup: Markup) -> str:
        parts = self.parts if markup == "text" else [list(range(len(self.columns)))]
        return "\n\n".join(self._part_as(markup, places) for places in parts)

    def _part_as(self, markup: Markup, places: Sequence[int]) -> str:
        headings = [self.columns[place].title for place in places]
        rows = [[_cell_text(*row[place]) for place in places] for row in self.shown_rows]
        on_the_left = [self.columns[place].is_label for place in places]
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


def _cell_text(column: TableColumn, cell: Cell, is_marked: bool) -> str:
    """A line has room only for the intervals of rates, margins, ratings and differences."""
    is_main = column.style in ("rate", "margin", "count") and column.role == "plain"
    wanted = column.role == "change" or (is_main and column.plotted)
    interval = column.interval(cell) if wanted else ""
    return "* " * is_marked + column.text(cell) + f" ({interval})" * bool(interval)
