"""The games of a `solo`, an `arena` or a `study`, and what they show."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter

from agents.matches.outcomes import MAX_AGENTS, Count, Failure, GameResult, Seed, Text
from agents.matches.stored import RecordedSetup, read_checked
from agents.measuring import report, spreadsheet
from agents.measuring.estimates import Estimate
from agents.measuring.ratings import Rating, rate_agents
from agents.measuring.summaries import (
    ORDERS,
    SCORE,
    WIN,
    Measure,
    SeatInGame,
    TableBuilder,
    entries_of,
    paired,
    points,
)
from agents.measuring.tables import SETUPS, ResultTable, TableColumn, estimate
from anachrony_env import AnachronyError
from anachrony_env.errors import unknown
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import FilePath
from anachrony_env.io.spelling import lookup
from anachrony_env.io.writing import write_atomically

FORMAT = Format("anachrony-results")
MAX_BYTES = 2**29


@dataclass(frozen=True)
class Results:
    """Printing it gives its tables. Runs of the same games are equal, however long they took."""

    kind: Literal["solo", "arena", "study"]
    version: Text
    """The release of anachrony that played the games."""
    suite_version: Count | None
    agents: Annotated[tuple[Text, ...], Field(min_length=1, max_length=MAX_AGENTS)]
    setups: Annotated[tuple[RecordedSetup, ...], Field(min_length=1, max_length=len(SETUPS))]
    seeds: tuple[Seed, Seed]
    """The first and the last of the schedule."""
    planned: Count
    games: tuple[GameResult, ...] = field(repr=False)
    failures: tuple[Failure, ...] = field(repr=False)
    seconds: dict[Text, Annotated[float, Field(ge=0, le=1e12)]] = field(compare=False)
    """The CPU time of each agent's moves in the finished games."""

    def win_rate(self, agent: str | None = None, **where: str | int) -> Estimate:
        """For one seat. `where` filters by path, leader, evacuation, seat, difficulty or setup."""
        return self._estimate(WIN, agent, where)

    def mean_score(self, agent: str | None = None, **where: str | int) -> Estimate:
        return self._estimate(SCORE, agent, where)

    def difference(self, agent: str, other: str, **where: str | int) -> Estimate:
        """One agent's win rate less another's, paired by seed."""
        entries = self._select(agent, where) + self._select(other, where)
        return _known(paired(entries, agent, other, WIN))

    def _estimate(
        self, measure: Measure, agent: str | None, where: dict[str, str | int]
    ) -> Estimate:
        sample = [point[1:] for point in points(self._select(agent, where), measure[1])]
        return _known(estimate(measure[0], sample))

    def _select(self, agent: str | None, where: dict[str, str | int]) -> list[SeatInGame]:
        if agent is not None and agent not in self.agents:
            raise AnachronyError(unknown("agent", agent, self.agents))
        choices = ORDERS | {"setup": SETUPS[: len(self.setups)]}
        wanted = {lookup("filter", key, list(choices)): str(name) for key, name in where.items()}
        wanted = {key: lookup(key, name, choices[key]) for key, name in wanted.items()}
        setup = SETUPS.index(wanted.pop("setup", SETUPS[0]))
        return [
            entry
            for entry in entries_of(game for game in self.games if game.setup == setup)
            if agent in (None, entry.seat.agent)
            and all(entry.label(key) == name for key, name in wanted.items())
        ]

    def ratings(self) -> dict[str, Rating]:
        """OpenSkill's Plackett-Luce ratings, the strongest first."""
        return rate_agents(game for game in self.games if game.setup == 0)

    def milliseconds_per_move(self) -> dict[str, float]:
        moves: Counter[str] = Counter()
        for _, seat in entries_of(self.games):
            moves[seat.agent] += seat.counts.get("moves", 0)
        return {
            name: 1000 * taken / moves[name] for name, taken in self.seconds.items() if moves[name]
        }

    @cached_property
    def tables(self) -> dict[str, ResultTable]:
        """Every table that has rows, by the key that it has in a result file's `summary`."""
        tables = [
            *TableBuilder(self.paired_games, self.agents, len(self.setups) > 1).tables(self.kind)
        ]
        agent = TableColumn("agent", "Agent")
        if self.kind == "arena" and len(self.agents) > 1:
            columns = (
                agent,
                TableColumn("mu", "Rating", "fine"),
                TableColumn("sigma", "Sigma", "fine"),
            )
            rows = [(name, *rating) for name, rating in self.ratings().items()]
            tables.append(
                ResultTable("ratings", "Ratings (OpenSkill, Plackett-Luce)", columns, rows)
            )
        speed = agent, TableColumn("milliseconds_per_move", "CPU ms a move", "milliseconds")
        tables.append(ResultTable("speed", "Speed", speed, [*self.milliseconds_per_move().items()]))
        return {table.key: table for table in tables if table.rows}

    @property
    def paired_games(self) -> Sequence[GameResult]:
        """The games, without any seed that only one setup of a comparison has finished."""
        seeds = [{g.seed for g in self.games if g.setup == s} for s in range(len(self.setups))]
        shared = set.intersection(*seeds)
        return [game for game in self.games if game.seed in shared]

    def notes(self) -> list[str]:
        """The lines that say what was played."""
        suite = f", suite version {self.suite_version}" if self.suite_version else ""
        played = f"{len(self.games):,} games on seeds {self.seeds[0]} to {self.seeds[1]}"
        setups = [f"{name}: {setup}" for name, setup in self._named_setups()]
        return [f"anachrony {self.version} {self.kind}{suite}: {played}", *setups]

    def caveats(self) -> list[str]:
        """The lines that warn of stand-in values, failed games and a run that stopped early."""
        caveats = [
            f"{name} uses stand-in values, not the printed ones: {', '.join(setup.stand_ins)}"
            for name, setup in self._named_setups()
            if setup.stand_ins
        ]
        if self.failures:
            caveats.append(f"{len(self.failures):,} more failed, and are in none of the figures")
        if (missing := self.planned - len(self.games) - len(self.failures)) > 0:
            caveats.append(f"Stopped early: {missing:,} of {self.planned:,} games were not played")
        return caveats

    def _named_setups(self) -> list[tuple[str, RecordedSetup]]:
        letters = SETUPS if len(self.setups) > 1 else [""]
        return [
            (f"Setup {x}".strip(), setup) for x, setup in zip(letters, self.setups, strict=True)
        ]

    def to_text(self, without: Sequence[str] = ()) -> str:
        """The notes and the tables, except the tables whose keys are in `without`."""
        tables = [str(table) for key, table in self.tables.items() if key not in without]
        head = "\n".join([*self.notes(), *self.caveats(), "Brackets hold 95% intervals."])
        return "\n\n".join([head, *tables])

    def __str__(self) -> str:
        return self.to_text()

    def to_json(self) -> str:
        """A result file, with one game a line. `load` works its `summary` out again."""
        data = TypeAdapter(Results).dump_python(self, mode="json")
        games = ",\n".join(json.dumps(game, separators=(",", ":")) for game in data.pop("games"))
        head = {**FORMAT.header, **data}
        lines = [f'"{key}": {json.dumps(value)}' for key, value in head.items()]
        summary = {key: table.to_data() for key, table in self.tables.items()}
        lines += [f'"summary": {json.dumps(summary, indent=1)}', f'"games": [\n{games}\n]']
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def save(self, path: FilePath) -> None:
        write_atomically(path, self.to_json())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        return read_checked(path, cls, FORMAT, MAX_BYTES)

    def save_csv(self, path: FilePath) -> None:
        """One row for each finished game."""
        write_atomically(path, spreadsheet.to_csv(self.games, self.setups, self.version))

    def save_html(self, path: FilePath) -> None:
        """A report with plots and every game, in one page that fetches nothing."""
        page = report.to_html(
            kind=self.kind,
            agents=self.agents,
            setups=self.setups,
            notes=self.notes(),
            caveats=self.caveats(),
            tables=self.tables.values(),
            games=self.games,
            failures=self.failures,
        )
        write_atomically(path, page)


def _known(figure: Estimate | None) -> Estimate:
    if figure is None:
        raise AnachronyError("no finished game fits")
    return figure
