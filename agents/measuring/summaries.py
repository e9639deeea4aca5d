"""The tables that sum up a set of games."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

from agents.matches.outcomes import CATEGORIES, COUNTS, DIFFICULTIES, GameResult, SeatResult
from agents.measuring.estimates import Estimate
from agents.measuring.tables import (
    Cell,
    CellStyle,
    Point,
    ResultTable,
    TableColumn,
    change,
    tabulate,
)
from anachrony_env.config import PATHS
from anachrony_env.rules import names

ORDERS: dict[str, Sequence[str]] = {
    "difficulty": DIFFICULTIES,
    "path": PATHS,
    "leader": names.LEADERS,
    "evacuation": names.EVACUATIONS,
    "seat": tuple(map(str, range(names.MAX_SEATS))),
}
"""What seats can be grouped by, apart from their agent."""
_STYLES: dict[str, CellStyle] = {
    "agent": "text",
    "measure": "phrase",
    "building": "tile",
    "superproject": "tile",
}


class SeatInGame(NamedTuple):
    """A player's seat in a game."""

    game: GameResult
    seat: SeatResult

    def label(self, key: str) -> str:
        return str(getattr(self.game if key == "difficulty" else self.seat, key))


Rows: TypeAlias = dict[tuple[str, ...], Sequence[Sequence[Point]]]
Measure: TypeAlias = tuple[TableColumn, Callable[[SeatInGame], float | None]]
WIN: Measure = TableColumn("win_rate", "Win rate", "rate"), lambda entry: entry.seat.win
SCORE: Measure = TableColumn("score", "Score", "number"), lambda entry: entry.seat.score


def entries_of(games: Iterable[GameResult]) -> list[SeatInGame]:
    return [SeatInGame(game, seat) for game in games for seat in game.seats if seat.path]


def points(
    entries: Iterable[SeatInGame], value: Callable[[SeatInGame], float | None]
) -> list[Point]:
    return [(e.game.setup, e.game.seed, v) for e in entries if (v := value(e)) is not None]


def paired(
    entries: Sequence[SeatInGame], first: str, second: str, measure: Measure
) -> Estimate | None:
    """One agent's lead over another, on the seeds that both have played."""
    samples = [
        [point[1:] for point in points((e for e in entries if e.seat.agent == agent), measure[1])]
        for agent in (first, second)
    ]
    shared = set.intersection(*({seed for seed, _ in sample} for sample in samples))
    return change(measure[0], *([p for p in sample if p[0] in shared] for sample in samples))


class TableBuilder:
    """Each public method builds one table, and `tables` picks those of a measurement."""

    def __init__(self, games: Sequence[GameResult], agents: Sequence[str], compared: bool) -> None:
        self._games, self._agents, self._compared = games, agents, compared
        self._entries = entries_of(games)
        self._solo = all(game.difficulty for game in games)
        seats = {len(game.seats) for game in games}
        self._even_share = 1 / seats.pop() if len(seats) == 1 else None

    def _groups(self, keys: Sequence[str]) -> dict[tuple[str, ...], list[SeatInGame]]:
        groups = defaultdict(list)
        for entry in self._entries:
            groups[tuple(map(entry.label, keys))].append(entry)
        orders = [ORDERS.get(key, self._agents) for key in keys]
        places = [{name: place for place, name in enumerate(order)} for order in orders]
        ranked = sorted(groups, key=lambda row: [*map(dict.get, places, row, [-1] * len(row))])
        return {row: groups[row] for row in ranked}

    def _by_agent(self) -> tuple[str, ...]:
        return ("agent",) if len(self._agents) > 1 else ()

    def _table(
        self,
        heading: tuple[str, str, str],
        labels: Sequence[str],
        measures: Sequence[TableColumn],
        rows: Rows,
    ) -> ResultTable:
        key, title, note = heading
        columns = [
            TableColumn(name, name.capitalize(), _STYLES.get(name, "name")) for name in labels
        ]
        return ResultTable(key, title, *tabulate(columns, measures, rows, self._compared), note)

    def wins(self, title: str, *keys: str, note: str = "") -> ResultTable:
        """Win rates and scores by these keys, and by agent if there are several."""
        labels = (*self._by_agent(), *keys) if keys else ("agent",)
        size = TableColumn("games", "Games" if self._solo else "Seats", "count")
        measures = [(size, WIN[1]), (WIN[0]._replace(baseline=self._even_share), WIN[1]), SCORE]
        if labels == ("agent",) and len(self._agents) == 1 and not self._solo:
            del measures[1]  # copies of one agent win every game between them
        if self._solo:
            opponent = TableColumn("chronobot_score", "Chronobot", "number")
            measures.append((opponent, lambda entry: entry.game.seats[-1].score))
        rows: Rows = {
            row: [points(entries, value) for _, value in measures]
            for row, entries in self._groups(labels).items()
        }
        heading = f"by_{'_and_'.join(keys or labels)}", title, note
        return self._table(heading, labels, [column for column, _ in measures], rows)

    def differences(self) -> ResultTable:
        measures = (WIN, SCORE)
        columns = [TableColumn("agent", "Agent"), TableColumn("other", "Less")]
        columns += [column._replace(role="change", baseline=0.0) for column, _ in measures]
        # A comparison has paired differences of its own, so this keeps to its first setup.
        entries = [entry for entry in self._entries if entry.game.setup == 0]
        rows: list[list[Cell]] = [
            [first, second, *(paired(entries, first, second, measure) for measure in measures)]
            for first, second in combinations(self._agents, 2)
        ]
        return ResultTable(
            "differences", "Paired differences" + " in A" * self._compared, columns, rows
        )

    def categories(self) -> ResultTable:
        measures = [TableColumn("score", "VP", "number")]
        measures += [TableColumn("chronobot_score", "Chronobot", "number")] * self._solo
        rows: Rows = {
            (*row, category): [
                [(g.setup, g.seed, sheet.categories.get(category, 0)) for g, sheet in sheets]
                for sheets in (entries, [(game, game.seats[-1]) for game, _ in entries])
            ][: len(measures)]
            for row, entries in self._groups(self._by_agent()).items()
            for category in CATEGORIES
        }
        heading = "categories", "Score by category", ""
        return self._table(heading, (*self._by_agent(), "category"), measures, rows)

    def counts(self, key: str, title: str, topics: Iterable[str]) -> ResultTable:
        measures = [
            TableColumn("mean", "Mean", "fine"),
            TableColumn("ever", "At least once", "rate"),
        ]
        counted = [name for topic in topics for name in COUNTS[topic] if name != "moves"]
        rows: Rows = {}
        for row, entries in self._groups(self._by_agent()).items():
            for name in counted:
                times = [(g.setup, g.seed, s.counts[name]) for g, s in entries if name in s.counts]
                if times:
                    rows[*row, name] = [times, [(setup, seed, n > 0) for setup, seed, n in times]]
        heading = key, title, "For one player in one game."
        return self._table(heading, (*self._by_agent(), "measure"), measures, rows)

    def length(self) -> ResultTable:
        rows: Rows = {
            (name,): [[(game.setup, game.seed, getattr(game, name)) for game in self._games]]
            for name in ("eras", "moves")
        }
        note = "Moves are the choices of all players together; a forced one is not counted."
        mean = TableColumn("mean", "Mean", "fine")
        return self._table(("length", "Game length", note), ["measure"], [mean], rows)

    def tiles(self, kind: str, tiles: Sequence[str]) -> ResultTable:
        measures = [
            TableColumn("appeared", "Appeared", "count"),
            TableColumn("build_rate", "Built", "rate"),
            TableColumn("win_rate", "Builder wins", "rate", baseline=self._even_share),
        ]
        built: dict[str, list[Point]] = {tile: [] for tile in tiles}
        won: dict[str, list[Point]] = {tile: [] for tile in tiles}
        for game in self._games:
            wins = {tile: seat.win for seat in game.seats for tile in seat.built}
            for tile in built.keys() & {*game.revealed, *wins}:
                built[tile].append((game.setup, game.seed, tile in wins))
                won[tile] += [(game.setup, game.seed, wins[tile])] if tile in wins else []
        rows: Rows = {(tile,): [built[tile], built[tile], won[tile]] for tile in tiles}
        note = (
            "Built is the share of the games it appeared in that ended with it on a player's "
            "board. A builder's win rate is a correlation: who is ahead can afford more."
        )
        return self._table((f"{kind}s", f"{kind.capitalize()}s", note), [kind], measures, rows)

    def tables(self, kind: str) -> Iterator[ResultTable]:
        if not self._entries:
            return
        yield self.wins("By agent")
        if kind == "solo":
            yield self.wins("By difficulty", "difficulty")
            yield self.wins("By Path", "path")
            yield self.wins("By difficulty and Path", "difficulty", "path")
        else:
            yield self.wins("By Path", "path")
        if kind == "study":
            picked = "Unless Leaders were dealt, one that no agent picks has no row."
            yield self.wins("By Leader", "leader", note=picked)
            yield self.wins("By Evacuation condition", "evacuation")
        if kind == "study" and not self._solo:
            yield self.wins("By seat", "seat")
        yield self.differences()
        if kind != "arena":
            yield self.categories()
        yield self.counts("modules", "Module Actions", list(COUNTS)[1:])
        if kind == "study":
            yield self.counts("habits", "Warps, Anomalies and Evacuation", ["base"])
            yield self.length()
            yield self.tiles("building", names.BUILDINGS)
            yield self.tiles("superproject", names.SUPERPROJECTS)
