"""The tables that sum up a set of games."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import TypeAlias

from agents.matches.ladder import Rung
from agents.matches.outcomes import CATEGORIES, COUNTS, GameResult
from agents.measuring.measures import (
    MARGIN,
    OPPONENT_ACTIONS,
    OPPONENT_SCORE,
    ORDERS,
    OWN_MOVES,
    SCORE,
    WIN,
    Measure,
    SeatInGame,
    compared_seats,
    entries_of,
    game_points,
    move_points,
    paired,
    points,
    unplotted,
)
from agents.measuring.tables import Cell, CellStyle, Point, ResultTable, TableColumn, tabulate
from anachrony_env.rules import names

_STYLES: dict[str, CellStyle] = {
    "agent": "text",
    "opponent": "text",
    "measure": "phrase",
    "building": "tile",
    "superproject": "tile",
}
_GAMES = TableColumn("games", "Games", "count")

Rows: TypeAlias = dict[tuple[str, ...], Sequence[Sequence[Point]]]


class TableBuilder:
    """Each public method builds one table, and `tables` picks those of a measurement.

    Failed games count in the tables of wins, scores and margins. The others need a finished game.
    """

    def __init__(
        self,
        games: Sequence[GameResult],
        agents: Sequence[str],
        compared: bool,
        rungs: Sequence[Rung] = (),
    ) -> None:
        self._agents, self._compared, self._rungs = agents, compared, rungs
        self._games = [game for game in games if not game.forfeited]
        self._entries, self._finished = entries_of(games), entries_of(self._games)
        self._solo = all(game.difficulty for game in games)
        seats = {len(game.seats) for game in games}
        self._even_share = 1 / seats.pop() if len(seats) == 1 and not self._solo else None
        self._opponents = {game.seats[-1].agent for game in games if self._solo}
        self._usual_rates = {
            agent: fmean(seat.win for _, seat in entries)
            for (agent,), entries in self._groups(self._entries, ["agent"]).items()
        }

    def _label(self, entry: SeatInGame, key: str) -> str:
        if key not in ("rung", "opponent"):
            return entry.label(key)
        rung = self._rungs[entry.game.setup]
        return str(rung.number) if key == "rung" else rung.title

    def _groups(
        self, entries: Iterable[SeatInGame], keys: Sequence[str]
    ) -> dict[tuple[str, ...], list[SeatInGame]]:
        groups = defaultdict(list)
        for entry in entries:
            # A game can fail before its Leaders and Evacuation conditions are settled.
            if all(getattr(entry.seat, key, key) is not None for key in keys):
                groups[tuple(self._label(entry, key) for key in keys)].append(entry)
        known = ORDERS | {"rung": [str(rung.number) for rung in self._rungs]}
        orders = [known.get(key, self._agents) for key in keys]
        places = [{name: place for place, name in enumerate(order)} for order in orders]
        ranked = sorted(groups, key=lambda row: [*map(dict.get, places, row, [-1] * len(row))])
        return {row: groups[row] for row in ranked}

    def _usual_rate(self, entries: Sequence[SeatInGame]) -> float | None:
        """What these seats would win if they did as well as their agents do in all games."""
        return fmean(self._usual_rates[seat.agent] for _, seat in entries) if entries else None

    def _opponent_score(self) -> Measure:
        column, value = OPPONENT_SCORE
        if self._rungs:
            return column._replace(title="Its score"), value
        if self._opponents == {"Chronobot"}:  # the key that the first release gave it
            column = column._replace(key="chronobot_score")
        return column._replace(title=" or ".join(sorted(self._opponents))), value

    def _by_agent(self) -> tuple[str, ...]:
        return ("agent",) if len(self._agents) > 1 else ()

    def _table(
        self,
        heading: tuple[str, str, str],
        labels: Sequence[str],
        measures: Sequence[TableColumn],
        rows: Rows,
        usual_rates: Sequence[float | None] = (),
    ) -> ResultTable:
        key, title, note = heading
        columns, cells = tabulate(_label_columns(labels), measures, rows, self._compared)
        return ResultTable(key, title, columns, cells, note, usual_rates)

    def wins(self, title: str, *keys: str, note: str = "") -> ResultTable:
        """Win rates and scores by these keys, and by agent if there are several."""
        labels = (*self._by_agent(), *keys) if keys and not self._rungs else ("agent", *keys)
        measures = [(WIN[0]._replace(baseline=self._even_share), WIN[1]), SCORE]
        if self._solo:
            measures = [WIN, MARGIN, unplotted(SCORE), self._opponent_score(), OPPONENT_ACTIONS]
        elif labels == ("agent",) and len(self._agents) == 1:
            del measures[0]  # copies of one agent win every game between them
        groups = self._groups(self._entries, labels)
        sizes = [_GAMES]
        if any(len(game_points(entries)) < len(entries) for entries in groups.values()):
            sizes = [_GAMES._replace(title="Seats"), _GAMES._replace(key="distinct_games")]
        columns = [*sizes, *(column for column, _ in measures)]
        rows: Rows = {
            row: [
                *(points(entries, WIN[1]), game_points(entries))[: len(sizes)],
                *(points(entries, value) for _, value in measures),
            ]
            for row, entries in groups.items()
        }
        if any(seat.own_moves is not None for _, seat in self._entries):
            columns.append(OWN_MOVES)
            rows = {row: [*rows[row], move_points(entries)] for row, entries in groups.items()}
        heading = "ladder" if self._rungs else f"by_{'_and_'.join(keys or labels)}", title, note
        usual = [self._usual_rate(e) for e in groups.values()] if keys and not self._rungs else []
        return self._table(heading, labels, columns, rows, usual)

    def differences(self) -> ResultTable:
        keys = ["rung", "opponent"] if self._rungs else []
        columns = [TableColumn("agent", "Agent"), TableColumn("other", "Less")]
        columns += [*_label_columns(keys), _GAMES]
        columns += [
            column._replace(role="change", baseline=0.0)
            for column, _ in (WIN, unplotted(SCORE), MARGIN)
        ]
        # A comparison has paired differences of its own, so this keeps to its first setup.
        counted = [entry for entry in self._entries if not (self._compared and entry.game.setup)]
        rows: list[list[Cell]] = [
            [
                *pair,
                *row,
                len(
                    game_points(
                        e for e in compared_seats(entries, *pair) if e.seat.agent == pair[0]
                    )
                ),
                *(paired(entries, *pair, measure) for measure in (WIN, SCORE, MARGIN)),
            ]
            for pair in combinations(self._agents, 2)
            for row, entries in self._groups(counted, keys).items()
        ]
        return ResultTable(
            "differences", "Paired differences" + " in A" * self._compared, columns, rows
        )

    def categories(self) -> ResultTable:
        measures = [TableColumn("score", "VP", "number")]
        measures += [self._opponent_score()[0]._replace(plotted=True)] * self._solo
        rows: Rows = {
            (*row, category): [
                game_points(entries),
                *[
                    [(g.setup, g.seed, sheet.categories.get(category, 0)) for g, sheet in sheets]
                    for sheets in (entries, [(game, game.seats[-1]) for game, _ in entries])
                ][: len(measures)],
            ]
            for row, entries in self._groups(self._finished, self._by_agent()).items()
            for category in CATEGORIES
        }
        note = "Solo Objectives count as Endgame Conditions." * ("Chronossus" in self._opponents)
        heading = "categories", "Score by category", note
        return self._table(heading, (*self._by_agent(), "category"), [_GAMES, *measures], rows)

    def counts(self, key: str, title: str, topics: Iterable[str]) -> ResultTable:
        measures = [
            _GAMES,
            TableColumn("mean", "Mean", "fine"),
            TableColumn("ever", "At least once", "rate"),
        ]
        counted = [name for topic in topics for name in COUNTS[topic] if name != "moves"]
        rows: Rows = {}
        for row, entries in self._groups(self._finished, self._by_agent()).items():
            for name in counted:
                if having := [entry for entry in entries if name in entry.seat.counts]:
                    times = [(game.setup, game.seed, seat.counts[name]) for game, seat in having]
                    ever = [(setup, seed, n > 0) for setup, seed, n in times]
                    rows[*row, name] = [game_points(having), times, ever]
        heading = key, title, "For one player in one game."
        return self._table(heading, (*self._by_agent(), "measure"), measures, rows)

    def length(self) -> ResultTable:
        rows: Rows = {
            (name,): [[(game.setup, game.seed, getattr(game, name)) for game in self._games]] * 2
            for name in ("eras", "moves")
        }
        note = "Moves are the choices of all players together; a forced one is not counted."
        # Eras and moves cannot share an axis.
        mean = TableColumn("mean", "Mean", "fine", plotted=False)
        return self._table(("length", "Game length", note), ["measure"], [_GAMES, mean], rows)

    def tiles(self, kind: str, tiles: Sequence[str]) -> ResultTable:
        measures = [
            TableColumn("appeared", "Appeared", "count"),
            TableColumn("build_rate", "Built", "rate"),
            TableColumn("built", "Games built", "count"),
            TableColumn("win_rate", "Builder wins", "rate"),
        ]
        built: dict[str, list[Point]] = {tile: [] for tile in tiles}
        builders: dict[str, list[SeatInGame]] = {tile: [] for tile in tiles}
        for game in self._games:
            owners = {tile: seat for _, seat in entries_of([game]) for tile in seat.built}
            for tile in built.keys() & {*game.revealed, *owners}:
                built[tile].append((game.setup, game.seed, tile in owners))
                builders[tile] += [SeatInGame(game, owners[tile])] if tile in owners else []
        rows: Rows = {
            (tile,): [built[tile]] * 2 + [points(builders[tile], WIN[1])] * 2 for tile in tiles
        }
        note = (
            "Built is the share of the games it appeared in that ended with it on a player's "
            "board. A builder's win rate is a correlation: who is ahead can afford more."
        )
        heading = f"{kind}s", f"{kind.capitalize()}s", note
        usual = [self._usual_rate(builders[tile]) for tile in tiles]
        return self._table(heading, [kind], measures, rows, usual)

    def tables(self, kind: str) -> Iterator[ResultTable]:
        if not self._entries:
            return
        if kind == "ladder":
            yield self.wins("Ladder", "rung", "opponent")
            yield self.differences()
            return
        yield self.wins("By agent")
        if kind == "solo" and self._opponents == {"Chronobot"}:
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
        if not self._finished:
            return
        if kind != "arena":
            yield self.categories()
        yield self.counts("modules", "Module Actions", list(COUNTS)[1:])
        if kind == "study":
            yield self.counts("habits", "Warps, Anomalies and Evacuation", ["base"])
            yield self.length()
            yield self.tiles("building", names.BUILDINGS)
            yield self.tiles("superproject", names.SUPERPROJECTS)


def _label_columns(labels: Iterable[str]) -> list[TableColumn]:
    return [TableColumn(name, name.capitalize(), _STYLES.get(name, "name")) for name in labels]
