"""The results as one web page, with a plot beside each figure that has an interval."""

from collections.abc import Iterable, Sequence
from functools import cache
from math import ceil, floor, log10
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from agents.matches.stored import RecordedSetup
from agents.measuring.reports.tables import Cell, ResultTable, TableColumn
from agents.measuring.statistics.estimates import Estimate
from anachrony_env import AnachronyError
from anachrony_env.components import Components, load_components
from anachrony_env.render.words import card_text
from anachrony_env.render.words.terms import titles
from anachrony_env.rules.names import TILES

TEMPLATE = Path(__file__).with_name("page.html")
COMPARED_SIDE_BY_SIDE = 2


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
        return [(self.place(n * self.step), f"{n * self.step * scale:g}{sign}") for n in steps]


@cache
def _template() -> jinja2.Template:
    pages = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.tests["estimate"] = lambda cell: isinstance(cell, Estimate)
    return pages.from_string(TEMPLATE.read_text(encoding="utf-8"))


def to_html(tables: Iterable[ResultTable], setup: RecordedSetup, **fields: Any) -> str:
    """The page for these tables, with the cards of `setup`. The template names the `fields`."""
    return _template().render(
        sections=[_section(table) for table in tables],
        cards=_card_texts(setup),
        stands_out=_stands_out,
        titles=titles,
        **fields,
    )


def _card_texts(setup: RecordedSetup) -> dict[str, str]:
    try:
        overrides = setup.config.get("components")
        box = (Components(overrides) if overrides else load_components()).box
    except AnachronyError:  # values that only another release reads
        return dict.fromkeys(TILES, "")
    return {tile: card_text(box, card) for card, tile in enumerate(TILES)}


def _section(table: ResultTable) -> dict[str, Any]:
    """A comparison of many measures is shown in two parts, so that each fits a laptop's screen."""
    places = list(range(len(table.columns)))
    parts = [places]
    of_a = [place for place in places if table.columns[place].role == "compared"][::2]
    if len(of_a) > COMPARED_SIDE_BY_SIDE:
        labels = [place for place in places if table.columns[place].is_label]
        cut = of_a[COMPARED_SIDE_BY_SIDE]
        parts = [places[:cut], labels + places[cut:]]
    return {"table": table, "parts": [_part(table, part) for part in parts]}


def _part(table: ResultTable, places: Sequence[int]) -> dict[str, Any]:
    rows = [(table.columns_of(number), cells) for number, cells in enumerate(table.rows)]
    axes = {
        place: Axis.around(
            table.columns[place],
            [cells[place] for _, cells in rows],
            [columns[place].baseline for columns, _ in rows],
        )
        for place in places
    }
    return {
        "columns": [(table.columns[place], axes[place]) for place in places],
        "rows": [[(columns[p], axes[p], cells[p]) for p in places] for columns, cells in rows],
    }


def _stands_out(column: TableColumn, cell: Estimate) -> bool:
    """Whether the interval excludes the column's baseline."""
    if column.baseline is None or cell.low is None or cell.high is None:
        return False
    return not cell.low <= column.baseline <= cell.high
