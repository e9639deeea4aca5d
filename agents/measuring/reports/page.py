"""The results as one web page, with a plot beside each figure that has an interval."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil, floor, log10
from typing import Any, NamedTuple

from agents.matches.stored import RecordedSetup
from agents.measuring.reports import head_to_head, marks
from agents.measuring.reports.tables import Cell, ResultTable, ShownCell, TableColumn
from agents.measuring.reports.templates import render
from agents.measuring.statistics.estimates import Estimate
from anachrony_env import AnachronyError
from anachrony_env.components import Components, load_components
from anachrony_env.render.words import card_text
from anachrony_env.render.words.terms import titles
from anachrony_env.rules.names import TILES

MOST_LABELS = 3


class Axis(NamedTuple):
    """A plot's range, which ends on round values."""

    low: float
    high: float
    step: float

    @classmethod
    def around(
        cls, column: TableColumn, cells: Sequence[Cell], baselines: Iterable[float | None]
    ) -> "Axis | None":
        figures = [cell for cell in cells if isinstance(cell, Estimate)]
        if not figures or column.role == "compared" or not column.plotted:
            return None
        # A rare row's wide interval would squeeze all the others, so it runs off the plot instead.
        most = max(figure.size for figure in figures)
        ends = [figure.value for figure in figures]
        ends += [end for f in figures if f.size * 10 >= most for end in f[1:3] if end is not None]
        marks = [baseline for baseline in baselines if baseline is not None]
        ends += marks or [0.0] * (column.style in ("rate", "fine", "margin"))
        span = max(max(ends) - min(ends), 0.02 if column.style == "rate" else 0.2)
        unit = 10.0 ** floor(log10(span / 3))
        step = next(unit * times for times in (1, 2, 5, 10) if span / (unit * times) <= 3.001)
        low = floor(min(ends) / step + 1e-9) * step
        return cls(low, max(ceil(max(ends) / step - 1e-9) * step, low + step), step)

    def place(self, value: float) -> str:
        return f"{min(max((value - self.low) / (self.high - self.low), 0), 1):.1%}"

    def ticks(self, column: TableColumn) -> list[tuple[str, str]]:
        scale, sign = (100, "%") if column.style == "rate" else (1, "")
        steps = range(round(self.low / self.step), round(self.high / self.step) + 1)
        named = steps if len(steps) <= MOST_LABELS else [n for n in steps if n % 2 == 0]
        return [
            (self.place(n * self.step), f"{n * self.step * scale:g}{sign}" * (n in named))
            for n in steps
        ]


def to_html(tables: Iterable[ResultTable], setup: RecordedSetup, **fields: Any) -> str:
    """The page for these tables, with the cards of `setup`. The template names the `fields`."""
    return render(
        "page.html",
        sections=[_section(table) for table in tables if not table.is_repeat],
        cards=_card_texts(setup),
        meaning_of_marks=marks.MEANING,
        titles=titles,
        **fields,
    )


def _card_texts(setup: RecordedSetup) -> dict[str, str]:
    if setup.boxes:
        return dict.fromkeys(TILES, "")
    try:
        overrides = setup.config.get("components")
        box = (Components(overrides) if overrides else load_components()).box
    except AnachronyError:  # values that only another release reads
        return dict.fromkeys(TILES, "")
    return {tile: card_text(box, card) for card, tile in enumerate(TILES)}


def _section(table: ResultTable) -> dict[str, Any]:
    if table.key == head_to_head.KEY:
        picture = head_to_head.picture(replace(table, caveats=()))  # the page's top has them
        return {"table": table, "picture": picture, "parts": []}
    by_heading = {"": table.shown_rows}
    if has_headings := table.columns[0].key == "agent" and table.columns[1].style == "tile":
        by_agent = groupby(table.shown_rows, lambda row: str(row[0].cell))
        by_heading = {agent: list(rows) for agent, rows in by_agent}
    parts = [
        _part(table, heading, rows, part[has_headings:])
        for heading, rows in by_heading.items()
        for part in table.parts
    ]
    return {"table": table, "picture": "", "parts": parts}


def _part(
    table: ResultTable, heading: str, rows: Sequence[Sequence[ShownCell]], places: Sequence[int]
) -> dict[str, Any]:
    axes = {
        place: Axis.around(
            table.columns[place],
            [row[place].cell for row in rows],
            [row[place].column.baseline for row in rows],
        )
        for place in places
    }
    return {
        "heading": heading,
        "columns": [(table.columns[place], axes[place]) for place in places],
        "rows": [[(*row[place], axes[place]) for place in places] for row in rows],
    }
