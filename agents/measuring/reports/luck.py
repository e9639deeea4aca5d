"""The tables of a run whose luck was judged."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from agents.measuring.contents import ResultContents
from agents.measuring.reports.tables import Cell, ResultTable, TableColumn
from agents.measuring.statistics.estimates import Estimate
from agents.measuring.statistics.luck import LuckAdjusted, without_luck
from agents.measuring.statistics.samples import (
    MARGIN,
    WIN,
    SeatInGame,
    compared_seats,
    entries_of,
)
from anachrony_env.config import PATHS

_AGENT = TableColumn("agent", "Agent")
_GAMES = TableColumn("games", "Games", "count")
_FIGURES = TableColumn("win_rate", "Win rate", "rate"), TableColumn("margin", "Margin", "margin")
_LUCK = TableColumn("luck", "Luck", "margin", plotted=False)
_WORTH = TableColumn("worth", "A game is worth", "number", plotted=False)
_NOTE = (
    "Luck is the VP a game that the rolls and draws gave, as {judge} judges them. A game's worth "
    "is the number of unadjusted games that would give the margin as narrow an interval."
)


def luck_tables(results: ResultContents) -> Iterator[ResultTable]:
    entries = entries_of(results.counted_games)
    measures = [without_luck(results, measure) for measure in (WIN, MARGIN)]
    by_setup = {
        name: [entry for entry in entries if entry.game.setup == setup]
        for setup, name in enumerate(results.setup_names)
    }
    first = by_setup[results.setup_names[0]]
    setup = TableColumn("setup", "Setup")
    note = _NOTE.format(judge=results.judge)
    # One agent in every seat wins all its games, by no margin.
    has_margins = len(results.agents) > 1 or any(game.difficulty for game, _ in first)
    if has_margins:
        rows = _rows(results.agents, by_setup, measures)
        columns = [_AGENT, setup, _GAMES, *_FIGURES, _LUCK, _WORTH]
        yield _table("without_luck", "With luck taken out", columns, rows, note, results)
    if results.kind == "study":
        by_path = {path: [entry for entry in first if entry.seat.path == path] for path in PATHS}
        rows = _rows(results.agents, by_path, measures)
        columns = [_AGENT, TableColumn("path", "Path", "name"), _GAMES, *_FIGURES, _LUCK, _WORTH]
        title = f"By Path{' in A' * results.is_comparison}, with luck taken out"
        yield ResultTable("by_path_without_luck", title, columns, rows, note)
    rows = []
    for pair in combinations(results.agents, 2):
        for name, own in by_setup.items():
            ours, theirs = compared_seats(own, *pair)
            if ours:
                leads = [measure.lead(ours, theirs) for measure in measures]
                rows.append([*pair, name, _count(ours), *leads])
    changes = [column._replace(role="change", baseline=0.0) for column in _FIGURES]
    columns = [_AGENT, TableColumn("other", "Less"), setup, _GAMES, *changes]
    title = "Paired differences, with luck taken out"
    yield _table("differences_without_luck", title, columns, rows, "", results)
    # The interval of a change must allow for the noise of any fine-tuning, and this one does not.
    if results.is_comparison and has_margins and not any(results.adaptations.values()):
        rows = []
        for agent in results.agents:
            old, new = ([e for e in own if e.seat.agent == agent] for own in by_setup.values())
            rows.append([agent, _count(new), *(measure.lead(new, old) for measure in measures)])
        title = "B - A, with luck taken out"
        yield ResultTable("change_without_luck", title, [_AGENT, _GAMES, *changes], rows)


def _rows(
    agents: Sequence[str], parts: dict[str, list[SeatInGame]], measures: Sequence[LuckAdjusted]
) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for agent in agents:
        for name, entries in parts.items():
            if own := [entry for entry in entries if entry.seat.agent == agent]:
                win_rate, margin = (measure.estimate(own) for measure in measures)
                luck = sum(measures[1].luck_of(own)) / len(own)
                worth = games_saved(MARGIN.estimate(own), margin)
                rows.append([agent, name, _count(own), win_rate, margin, luck, worth])
    return rows


def games_saved(plain: Estimate | None, adjusted: Estimate | None) -> float | None:
    """How many times as many games the plain figure needs for an interval as narrow."""
    widths = [
        each.high - each.low
        for each in (plain, adjusted)
        if each and each.high is not None and each.low is not None
    ]
    return (widths[0] / widths[1]) ** 2 if len(widths) == 2 else None


def _count(entries: Sequence[SeatInGame]) -> int:
    return len({game.number for game, _ in entries})


def _table(
    key: str,
    title: str,
    columns: list[TableColumn],
    rows: list[list[Cell]],
    note: str,
    results: ResultContents,
) -> ResultTable:
    """It leaves out the column of the setups if there is only one."""
    if len(results.setups) == 1 and not results.rungs:
        place = [column.key for column in columns].index("setup")
        del columns[place]
        for row in rows:
            del row[place]
    return ResultTable(key, title, columns, rows, note)
