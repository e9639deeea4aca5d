"""The tables that sum up a set of games."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations, groupby

from agents.matches.ladder import Rung
from agents.matches.outcomes import CATEGORIES, GameResult
from agents.matches.scoring import COUNTS
from agents.measuring.reports import head_to_head
from agents.measuring.reports.tables import Cell, CellStyle, ResultTable, TableColumn
from agents.measuring.reports.tabulating import Rows, Tabulator, finding_of
from agents.measuring.statistics import samples
from agents.measuring.statistics.estimates import Estimate, Figure
from agents.measuring.statistics.samples import ORDERS, Point, SeatInGame, entries_of, game_points
from anachrony_env.rules import names

AGENT = TableColumn("agent", "Agent")
GAMES = TableColumn("games", "Games", "count")
WIN_RATE = TableColumn("win_rate", "Win rate", "rate")
SCORE = TableColumn("score", "Score", "number")
_SCORE_ALONE = SCORE._replace(plotted=False)
"""A page has room for two plots side by side."""
MARGIN = TableColumn("margin", "Margin", "margin")
_ACTIONS = TableColumn("opponent_actions_per_era", "Its Actions an Era", "number", plotted=False)
_STYLES: dict[str, CellStyle] = {
    "agent": "text",
    "opponent": "text",
    "measure": "phrase",
    "building": "tile",
    "superproject": "tile",
}


class TableBuilder:
    """Each public method builds one table, and `tables` picks those of a measurement.

    Failed games count in the tables of wins, scores and margins. The others need a finished game.
    """

    def __init__(
        self,
        games: Sequence[GameResult],
        agents: Sequence[str],
        compared: bool,
        rungs: Sequence[Rung],
        copies: int = 1,
    ) -> None:
        self._agents = agents
        self._rungs = rungs
        self._compared = compared
        self._by_agent = ("agent",) if len(agents) > 1 else ()
        self._counted = games
        self._games = [game for game in games if not game.forfeited]
        self._entries = entries_of(games)
        self._finished = entries_of(self._games)
        self._solo = all(game.difficulty for game in games)
        seats = {len(game.seats) for game in games}
        self._even_share = 1 / seats.pop() if len(seats) == 1 and not self._solo else None
        self._opponents = {game.seats[-1].agent for game in games if self._solo}
        self._tabulator = Tabulator(compared, copies)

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

    def _opponent_score(self) -> TableColumn:
        is_original = self._opponents == {"Chronobot"} and not self._rungs
        key = "chronobot_score" if is_original else "opponent_score"
        title = "Its score" if self._rungs else " or ".join(sorted(self._opponents))
        return TableColumn(key, title, "number", plotted=False)

    def _table(
        self,
        key: str,
        title: str,
        labels: Sequence[str],
        measures: Sequence[TableColumn],
        rows: Rows,
        note: str = "",
        overall: Rows | None = None,
    ) -> ResultTable:
        columns = _label_columns(labels)
        table = self._tabulator.table(key, title, columns, measures, rows, overall or {})
        return replace(table, note=note)

    def wins(self, title: str, *keys: str, note: str = "") -> ResultTable:
        """Win rates and scores by these keys, and by agent if there are several."""
        is_breakdown = keys and not self._rungs
        labels = (*self._by_agent, *keys) if is_breakdown else ("agent", *keys)
        groups = self._groups(self._entries, labels)
        columns = {GAMES: samples.WIN.points}
        if any(len(game_points(entries)) < len(entries) for entries in groups.values()):
            columns = {GAMES._replace(title="Seats"): samples.WIN.points}
            columns[GAMES._replace(key="distinct_games")] = game_points
        if self._solo or labels != ("agent",) or self._by_agent:  # one agent wins all its games
            columns[WIN_RATE._replace(baseline=self._even_share)] = samples.WIN.points
        if self._solo:
            columns[MARGIN] = samples.MARGIN.points
            columns[_SCORE_ALONE] = samples.SCORE.points
            columns[self._opponent_score()] = samples.OPPONENT_SCORE.points
            columns[_ACTIONS] = samples.OPPONENT_ACTIONS.points
        else:
            columns[SCORE] = samples.SCORE.points
        if any(seat.own_moves is not None for _, seat in self._entries):
            own_moves = TableColumn("own_moves", "Own moves", "rate", plotted=False)
            columns[own_moves] = samples.move_points

        def rows_of(groups: Mapping[tuple[str, ...], Sequence[SeatInGame]]) -> Rows:
            return {row: [points(groups[row]) for points in columns.values()] for row in groups}

        key = "ladder" if self._rungs else f"by_{'_and_'.join(keys or labels)}"
        overall = rows_of(self._groups(self._entries, self._by_agent)) if is_breakdown else None
        table = self._table(key, title, labels, list(columns), rows_of(groups), note, overall)
        # A key with one value splits nothing, so the table without that key has the same figures.
        values = [{row[labels.index(key)] for row in groups} for key in keys if is_breakdown]
        return replace(table, is_repeat=any(len(each) == 1 for each in values))

    def differences(self) -> ResultTable:
        keys = ["rung", "opponent"] if self._rungs else []
        columns = [AGENT, TableColumn("other", "Less"), *_label_columns(keys), GAMES]
        measures = WIN_RATE, _SCORE_ALONE, MARGIN
        first = len(columns)
        columns += [column._replace(role="change", baseline=0.0) for column in measures]
        # A comparison has paired differences of its own, so this keeps to its first setup.
        counted = [entry for entry in self._entries if not (self._compared and entry.game.setup)]
        rows: list[list[Cell]] = []
        findings = []
        for pair in combinations(self._agents, 2):
            for row, entries in self._groups(counted, keys).items():
                ours, theirs = samples.compared_seats(entries, *pair)
                cells: list[Cell] = [*pair, *row, len(game_points(ours))]
                for column in columns[first:]:
                    if not ours:
                        cells.append(None)
                        continue
                    measure = samples.PAIRED[column.key]
                    lead = Figure.of(measure.sample(ours)) - Figure.of(measure.sample(theirs))
                    place = len(rows), len(cells)
                    findings.append(finding_of(place, column, lead, 0, self._tabulator.copies))
                    cells.append(lead.interval(is_rate=measure is samples.WIN))
                rows.append(cells)
        title = "Paired differences in A" if self._compared else "Paired differences"
        return ResultTable("differences", title, columns, rows, findings=findings)

    def categories(self) -> ResultTable:
        measures = [GAMES, TableColumn("score", "VP", "number")]
        measures += [self._opponent_score()._replace(plotted=True)] if self._solo else []
        rows: Rows = {}
        for row, entries in self._groups(self._finished, self._by_agent).items():
            opponents = [SeatInGame(game, game.seats[-1]) for game, _ in entries]
            sides = [entries, opponents] if self._solo else [entries]
            for line in CATEGORIES:
                vp = [[(g.setup, g.seed, s.categories.get(line, 0)) for g, s in x] for x in sides]
                rows[*row, line] = [game_points(entries), *vp]
        note = "Solo Objectives count as Endgame Conditions." * ("Chronossus" in self._opponents)
        labels = (*self._by_agent, "category")
        return self._table("categories", "Score by category", labels, measures, rows, note)

    def counts(self, key: str, title: str, topics: Iterable[str]) -> ResultTable:
        mean = TableColumn("mean", "Mean", "fine")
        measures = [GAMES, mean, TableColumn("ever", "At least once", "rate")]
        counted = [name for topic in topics for name in COUNTS[topic] if name != "moves"]
        rows: Rows = {}
        for row, entries in self._groups(self._finished, self._by_agent).items():
            for name in counted:
                if having := [entry for entry in entries if name in entry.seat.counts]:
                    times = [(game.setup, game.seed, seat.counts[name]) for game, seat in having]
                    ever = [(setup, seed, n > 0) for setup, seed, n in times]
                    rows[*row, name] = [game_points(having), times, ever]
        note = "For one player in one game."
        return self._table(key, title, (*self._by_agent, "measure"), measures, rows, note)

    def length(self) -> ResultTable:
        rows: Rows = {
            (name,): [[(game.setup, game.seed, getattr(game, name)) for game in self._games]] * 2
            for name in ("eras", "moves")
        }
        note = "Moves are the choices of all players together; a forced one is not counted."
        # Eras and moves cannot share an axis.
        mean = TableColumn("mean", "Mean", "fine", plotted=False)
        return self._table("length", "Game length", ["measure"], [GAMES, mean], rows, note)

    def tiles(self, kind: str, tiles: Sequence[str]) -> ResultTable:
        measures = [
            TableColumn("appeared", "Appeared", "count"),
            TableColumn("build_rate", "Built", "rate"),
            TableColumn("built", "Games built", "count"),
            TableColumn("win_rate", "Builder wins", "rate"),
        ]
        rows: Rows = {}
        overall: Rows = {}
        for row, entries in self._groups(self._finished, self._by_agent).items():
            built: dict[str, list[Point]] = {tile: [] for tile in tiles}
            builders: dict[str, list[SeatInGame]] = {tile: [] for tile in tiles}
            for _, at_one_table in groupby(entries, lambda entry: entry.game.number):
                seats = list(at_one_table)
                game = seats[0].game
                owners = {tile: entry for entry in seats for tile in entry.seat.built}
                for tile in built.keys() & {*game.revealed, *owners}:
                    built[tile].append((game.setup, game.seed, tile in owners))
                    builders[tile] += [owners[tile]] if tile in owners else []
            for tile in tiles:
                wins = samples.WIN.points(builders[tile])
                rows[*row, tile] = [built[tile], built[tile], wins, wins]
            overall[row] = [[], [*chain(*built.values())], [], samples.WIN.points(entries)]
        owner = "one of that agent's boards" if self._by_agent else "a player's board"
        note = (
            f"Built is the share of the games it appeared in that ended with it on {owner}. "
            "A builder's win rate is a correlation: who is ahead can afford more."
        )
        title = f"{kind.capitalize()}s"
        return self._table(
            f"{kind}s", title, (*self._by_agent, kind), measures, rows, note, overall
        )

    def tables(self, kind: str) -> Iterator[ResultTable]:
        if not self._entries:
            return
        if kind == "ladder":
            yield self.wins("Ladder", "rung", "opponent")
            yield self.differences()
            return
        yield self.wins("By agent")
        if kind == "arena" and len(self._agents) > 1:
            yield head_to_head.matrix(self._counted, self._agents)
        if has_difficulties := kind == "solo" and self._opponents == {"Chronobot"}:
            yield self.wins("By difficulty", "difficulty")
        yield self.wins("By Path", "path")
        if has_difficulties:
            yield self.wins("By difficulty and Path", "difficulty", "path")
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


def rating_tables(
    own: Mapping[str, Estimate], anchored: Mapping[str, Estimate]
) -> list[ResultTable]:
    """Only one is shown: the anchored one, if it rates every agent and not only frozen ones."""
    tells_more = anchored.keys() >= own.keys() and not all(map(_is_held, anchored.values()))
    first = _rating_table("ratings", "Ratings within this run", own, held="set to 0")
    title = "Ratings anchored to frozen agents"
    second = _rating_table("anchored_ratings", title, anchored, held="frozen")
    return [replace(first, is_repeat=tells_more), replace(second, is_repeat=not tells_more)]


def _is_held(rating: Estimate) -> bool:
    return rating.low is None and rating.high is None


def _rating_table(key: str, title: str, ratings: Mapping[str, Estimate], held: str) -> ResultTable:
    """`held` says why a rating has no interval."""
    columns = AGENT, GAMES, TableColumn("rating", "Elo", "count"), TableColumn("basis", "Basis")
    rows = [
        (name, rating.size, rating, held if _is_held(rating) else "these games")
        for name, rating in ratings.items()
    ]
    return ResultTable(key, title, columns, rows)
