"""The table of what text agents have asked of their models."""

from agents.measuring.contents import ResultContents
from agents.measuring.reports.summaries import AGENT
from agents.measuring.reports.tables import ResultTable, TableColumn
from agents.transcripts import USAGE

_TITLES = ("Calls", "Characters sent", "Characters received")


def usage_table(results: ResultContents) -> ResultTable:
    columns = [AGENT]
    for key, title in zip(USAGE, _TITLES, strict=True):
        columns += TableColumn(key, title, "count"), TableColumn(f"{key}_a_game", "A game", "count")
    rows = []
    for agent in results.agents:
        if any(totals := results.usage(agent).values()):
            games = sum(any(s.agent == agent for s in game.seats) for game in results.counted_games)
            rows.append([agent, *(cell for total in totals for cell in (total, total / games))])
    return ResultTable("usage", "Calls to models", columns, rows)
