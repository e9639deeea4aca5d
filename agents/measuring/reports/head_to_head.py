"""How often each agent finished ahead of each other, as a table and as a picture."""

from collections.abc import Iterable, Sequence

from agents.matches.outcomes import GameResult
from agents.measuring.reports.tables import Cell, ResultTable, TableColumn
from agents.measuring.reports.tabulating import finding_of
from agents.measuring.reports.templates import render
from agents.measuring.statistics.estimates import Figure, rate
from agents.measuring.statistics.samples import meetings
from anachrony_env import AnachronyError
from anachrony_env.io.paths import FilePath, as_path

KEY = "head_to_head"
MOST_WITH_INTERVALS = 5
"""A line of text has no room for the intervals of more agents."""


def matrix(games: Iterable[GameResult], agents: Sequence[str]) -> ResultTable:
    has_room = len(agents) <= MOST_WITH_INTERVALS
    columns = [TableColumn("agent", "Finished ahead of:")]
    columns += [
        TableColumn(f"against {rival}", rival, "rate", baseline=0.5, plotted=has_room)
        for rival in agents
    ]
    met = meetings(games)
    rows: list[list[Cell]] = []
    findings = []
    for row, agent in enumerate(agents):
        rows.append([agent])
        for place, rival in enumerate(agents, 1):
            sample = met.get((agent, rival))
            rows[row].append(rate(sample) if sample else None)
            if sample:
                findings.append(finding_of((row, place), columns[place], Figure.of(sample), 0.5))
    note = "A tie counts as a half. With two players, these are the win rates."
    return ResultTable(
        KEY, "Head to head", columns, rows, note, findings=findings, is_repeat=len(agents) < 3
    )


def picture(table: ResultTable) -> str:
    """That table as SVG."""
    return render("head_to_head.svg.jinja", table=table)


def check_picture(path: FilePath, has_matrix: bool) -> None:
    if not has_matrix:
        raise AnachronyError(f"{path}: only an arena of several agents has a picture")
    if as_path(path).suffix.lower() != ".svg":
        raise AnachronyError(f"{path}: the picture is SVG, so its name must end in .svg")
