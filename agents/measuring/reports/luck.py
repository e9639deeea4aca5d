"""The tables of a run whose luck was judged."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import TypeAlias

from agents.measuring.contents import ResultContents
from agents.measuring.reports.summaries import AGENT, GAMES, MARGIN, WIN_RATE
from agents.measuring.reports.tables import Cell, ResultTable, TableColumn
from agents.measuring.statistics import samples
from agents.measuring.statistics.luck import without_luck
from agents.measuring.statistics.samples import SeatInGame, compared_seats, entries_of, game_points
from anachrony_env.config import PATHS

_Parts: TypeAlias = Mapping[tuple[str, ...], Sequence[SeatInGame]]
"""Seats, by the labels of their row."""

_FIGURES = (
    GAMES,
    WIN_RATE,
    MARGIN,
    TableColumn("luck", "Luck in VP", "margin", plotted=False),
    TableColumn("worth", "Plain games for one", "number", plotted=False),
)
_CHANGES = GAMES, *(each._replace(role="change", baseline=0.0) for each in (WIN_RATE, MARGIN))
_NOTE = (
    "Luck is the VP a game that the rolls and draws gave, as {judge} judges them. The last column "
    "says how many games with their luck left in tell as much of the margin as one without it."
)


def luck_tables(results: ResultContents) -> Iterator[ResultTable]:
    wins = without_luck(results, samples.WIN)
    margins = without_luck(results, samples.MARGIN)

    def figures(parts: _Parts) -> Iterator[list[Cell]]:
        for agent in results.agents:
            for labels, part in parts.items():
                if own := _seats_of(agent, part):
                    estimates = wins.estimate(own), margins.estimate(own)
                    luck = fmean(margins.luck_of(own)), margins.worth(own)
                    yield [agent, *labels, len(game_points(own)), *estimates, *luck]

    def leads(ours: Sequence[SeatInGame], theirs: Sequence[SeatInGame]) -> list[Cell]:
        return [len(game_points(ours)), wins.lead(ours, theirs), margins.lead(ours, theirs)]

    entries = entries_of(results.counted_games)
    setup = [TableColumn("setup", "Setup")] * (results.is_comparison or bool(results.rungs))
    by_setup = {
        (name,) * len(setup): [entry for entry in entries if entry.game.setup == place]
        for place, name in enumerate(results.setup_names)
    }
    first = next(iter(by_setup.values()))
    note = _NOTE.format(judge=results.judge)
    # One agent in every seat wins all its games, by no margin.
    has_margins = len(results.agents) > 1 or any(game.difficulty for game, _ in first)
    if has_margins:
        columns = [AGENT, *setup, *_FIGURES]
        rows = [*figures(by_setup)]
        yield ResultTable("without_luck", "With luck taken out", columns, rows, note)
    if results.kind == "study":
        columns = [AGENT, TableColumn("path", "Path", "name"), *_FIGURES]
        rows = [*figures({(path,): [e for e in first if e.seat.path == path] for path in PATHS})]
        title = f"By Path{' in A' * results.is_comparison}, with luck taken out"
        yield ResultTable("by_path_without_luck", title, columns, rows, note)
    rows = [
        [*pair, *labels, *leads(*sides)]
        for pair in combinations(results.agents, 2)
        for labels, part in by_setup.items()
        if all(sides := compared_seats(part, *pair))
    ]
    columns = [AGENT, TableColumn("other", "Less"), *setup, *_CHANGES]
    title = "Paired differences, with luck taken out"
    yield ResultTable("differences_without_luck", title, columns, rows)
    # The interval of a change must allow for the noise of any fine-tuning, and this one does not.
    if results.is_comparison and has_margins and not any(results.adaptations.values()):
        old, new = by_setup.values()
        rows = [
            [each, *leads(_seats_of(each, new), _seats_of(each, old))] for each in results.agents
        ]
        title = "B - A, with luck taken out"
        yield ResultTable("change_without_luck", title, [AGENT, *_CHANGES], rows)


def _seats_of(agent: str, entries: Sequence[SeatInGame]) -> list[SeatInGame]:
    return [entry for entry in entries if entry.seat.agent == agent]
