"""The games of a `solo`, a `ladder`, an `arena` or a `study`, and what they show."""

import json
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from agents.matches.outcomes import GameResult
from agents.matches.stored import RecordedSetup, read_checked
from agents.measuring import merging
from agents.measuring.contents import ResultContents
from agents.measuring.migrations import FORMAT
from agents.measuring.reports import head_to_head, marks, page, spreadsheet, studies
from agents.measuring.reports.luck import luck_tables
from agents.measuring.reports.markup import Markup, paragraphs, plural
from agents.measuring.reports.summaries import AGENT, TableBuilder, rating_tables
from agents.measuring.reports.tables import SETUPS, ResultTable, TableColumn
from agents.measuring.reports.usage import usage_table
from agents.measuring.statistics import samples
from agents.measuring.statistics.estimates import Estimate
from agents.measuring.statistics.luck import LuckAdjusted, without_luck
from agents.measuring.statistics.ratings import REFERENCES, rate_agents, rate_anchored
from agents.measuring.statistics.samples import ORDERS, PAIRED, Measure, SeatInGame, entries_of
from anachrony_env import AnachronyError
from anachrony_env.episodes.episode import FORFEIT_VP
from anachrony_env.io.paths import FilePath, as_path, unused
from anachrony_env.io.spelling import lookup, normalise
from anachrony_env.io.writing import write_atomically

SHOWN_FAILURES = 20
MAX_BYTES = 2**29


@dataclass(frozen=True)
class Results(ResultContents):
    """The games of a measurement, and what they show.

    Printing it gives its tables. Runs of the same games are equal, however long they took.
    """

    @classmethod
    def merged(cls, parts: Iterable[Self | FilePath]) -> Self:
        """The games of several runs with the same setups, as if one run had played them.

        Args:
            parts: Results or their files. They may have other agents or other seeds. A game that
                two have counts once.
        """
        given = list(parts)
        names = [f"part {n}" if isinstance(x, Results) else x for n, x in enumerate(given, 1)]
        return merging.merged([x if isinstance(x, Results) else cls.load(x) for x in given], names)

    def win_rate(
        self, agent: str | None = None, *, adjust_luck: bool = False, **where: str | int
    ) -> Estimate:
        """The share of its games that one seat wins. A shared win counts as its share.

        Args:
            agent: One of `agents`, or None for all of them together.
            adjust_luck: Take the luck out. The run must have had that option.
            **where: Count only the seats with this `path`, `leader`, `evacuation`, `seat`,
                `difficulty`, `opponent` (another agent in the game), and `setup` (by default
                `"A"`) or `rung` (by default all).
        """
        measure = self._measure(samples.WIN, adjust_luck, where)
        return _known(measure.estimate(self._select(agent, where)))

    def mean_score(self, agent: str | None = None, **where: str | int) -> Estimate:
        """The final VP of one seat, with the filters of `win_rate`."""
        return _known(samples.SCORE.estimate(self._select(agent, where)))

    def mean_margin(
        self, agent: str | None = None, *, adjust_luck: bool = False, **where: str | int
    ) -> Estimate:
        """The lead in VP over the mean of the other seats, with the arguments of `win_rate`."""
        measure = self._measure(samples.MARGIN, adjust_luck, where)
        return _known(measure.estimate(self._select(agent, where)))

    def opponent_actions_per_era(self, agent: str | None = None, **where: str | int) -> Estimate:
        """The solo opponent's Actions, failed ones included, with the filters of `win_rate`."""
        return _known(samples.OPPONENT_ACTIONS.estimate(self._select(agent, where)))

    def difference(
        self,
        agent: str,
        other: str,
        *,
        measure: str = "win_rate",
        adjust_luck: bool = False,
        **where: str | int,
    ) -> Estimate:
        """One agent's figure less another's, paired by seed.

        Args:
            agent: One of `agents`.
            other: Another. Unless the games are solo ones, only those in which the two met count.
            measure: `"win_rate"`, `"score"` or `"margin"`.
            adjust_luck: Take the luck out of a win rate or a margin.
            **where: The filters of `win_rate`.
        """
        plain = PAIRED[lookup("measure", measure, list(PAIRED))]
        chosen = self._measure(plain, adjust_luck, where)
        entries = self._select(agent, where) + self._select(other, where)
        return _known(chosen.lead(*samples.compared_seats(entries, agent, other)))

    def _measure(
        self, plain: Measure, adjust_luck: bool, where: Iterable[str]
    ) -> Measure | LuckAdjusted:
        return without_luck(self, plain, map(normalise, where)) if adjust_luck else plain

    def _select(self, agent: str | None, where: dict[str, str | int]) -> list[SeatInGame]:
        where = dict(where)
        opponent = where.pop("opponent", None)
        self._require_agent(agent)
        self._require_agent(opponent)
        by_setup = "rung" if self.rungs else "setup"
        setups = [str(rung.number) for rung in self.rungs] or SETUPS[: len(self.setups)]
        choices = ORDERS | {by_setup: setups}
        wanted = {lookup("filter", key, list(choices)): str(name) for key, name in where.items()}
        wanted = {key: lookup(key, name, choices[key]) for key, name in wanted.items()}
        # Unless one is named, a comparison means its first setup, and a ladder all its rungs.
        setup = wanted.pop(by_setup, None if self.rungs else SETUPS[0])
        return [
            entry
            for entry in entries_of(self.counted_games)
            if setup in (None, setups[entry.game.setup])
            and agent in (None, entry.seat.agent)
            and opponent in (None, *(s.agent for s in entry.game.seats if s is not entry.seat))
            and all(entry.label(key) == name for key, name in wanted.items())
        ]

    def ratings(self) -> dict[str, Estimate]:
        """Elo ratings, the strongest first. One agent is at 0, so they hold only in this run."""
        games = [game for game in self.counted_games if self.rungs or game.setup == 0]
        return rate_agents(games, self.agents)

    def anchored_ratings(self) -> dict[str, Estimate]:
        """Elo ratings that compare across runs, the strongest first. They need a frozen agent."""
        if not self._anchored:
            raise AnachronyError(
                f"anchored ratings need an arena in which one of these meets another agent: "
                f"{', '.join(REFERENCES)}"
            )
        return dict(self._anchored)

    @cached_property
    def _anchored(self) -> dict[str, Estimate]:
        known = self.built_in.items()
        fixed = {agent: REFERENCES[name] for agent, name in known if name in REFERENCES}
        games = [game for game in self.counted_games if game.setup == 0 and not game.difficulty]
        return rate_anchored(games, fixed)

    @cached_property
    def tables(self) -> dict[str, ResultTable]:
        """Every table that has rows, by the key that it has in a result file's `summary`."""
        games = self._paired_games()
        copies = studies.copies_of(self.adaptations)
        builder = TableBuilder(games, self.agents, self.is_comparison, self.rungs, copies)
        tables = [*builder.tables(self.kind)]
        if self.judge:
            tables[1:1] = luck_tables(self)  # beside the plain figures, which come first
        if self.kind == "arena" and len(self.agents) > 1:
            tables += rating_tables(self.ratings(), self._anchored)
        if self.kind != "ladder":
            speed = AGENT, TableColumn("milliseconds_per_move", "CPU ms a move", "milliseconds")
            rows = [*self.milliseconds_per_move().items()]
            tables.append(ResultTable("speed", "Speed", speed, rows))
        tables.append(usage_table(self))
        if self.kind == "study":
            tables = studies.study_tables(tables, self.setups, self.adaptations)
        else:
            tables = marks.marked(tables)
        caveats = self.caveats()
        return {table.key: replace(table, caveats=caveats) for table in tables if table.rows}

    def _paired_games(self) -> Sequence[GameResult]:
        """The games that count, without any seed that only one setup of a comparison has played."""
        games = self.counted_games
        if not self.is_comparison:
            return games
        ours, theirs = ({game.seed for game in games if game.setup == side} for side in (0, 1))
        shared = ours & theirs
        return [game for game in games if game.seed in shared]

    def notes(self) -> list[str]:
        """The lines that say what was played."""
        version = f", {'suite ' * (not self.rungs)}version {self.suite_version}"
        first, last = self.seeds
        seeds = f"seed {first}" if first == last else f"seeds {first} to {last}"
        played = f"{plural(len(self.counted_games), 'game')} on {seeds}"
        limit = f", with {self.time_limit:g} s for a move" if self.time_limit else ""
        head = f"anachrony {self.version} {self.kind}{version * bool(self.suite_version)}"
        setups = [f"{name}: {setup}" for name, setup in self._named_setups()]
        verdict = [str(self.verdict)] if self.verdict else []
        opening = studies.opening(self.setups, self.adaptations) if self.kind == "study" else []
        return [*opening, f"{head}: {played}{limit}", *([] if self.rungs else setups), *verdict]

    def caveats(self) -> list[str]:
        """What a reader of the figures must know. Every table and file carries these lines."""
        caveats = [
            f"{name} uses stand-in values, not the printed ones: {', '.join(setup.stand_ins)}"
            for name, setup in self._named_setups()
            if setup.stand_ins
        ]
        caveats += [
            f"{name} draws each game's component values from {setup.boxes}, not the printed ones"
            for name, setup in self._named_setups()
            if setup.boxes
        ]
        if any(setup.config.get("handicap") for setup in self.setups):
            caveats.append("A handicap in VP is this project's option, not the publisher's")
        caveats += self.lapses()
        if self.only is not None:
            caveats.append(f"This is only seed {self.only} of a longer run")
        if missing := self.missing:
            share = f"{missing:,} of {plural(self.planned, 'game')}"
            caveats.append(f"Stopped early: {share} {'is' if missing == 1 else 'are'} missing")
        return [*caveats, *self.remarks]

    def lapses(self) -> list[str]:
        """The caveats that say which moves were fallbacks, and which games failed."""
        moves: Counter[str] = Counter()
        fallbacks: Counter[str] = Counter()
        for game in self.counted_games:
            for seat in game.seats:
                if seat.own_moves is not None:
                    moves[seat.agent] += seat.counts["moves"]
                    fallbacks[seat.agent] += min(seat.counts["fallbacks"], seat.counts["moves"])
        lines = [
            f"{agent} chose {1 - fallbacks[agent] / made:.1%} of its moves itself: "
            f"{fallbacks[agent]:,} of {made:,} were fallbacks"
            for agent, made in moves.items()
        ]
        if lost := sum(failure.forfeit is not None for failure in self.failures):
            lines.append(f"{lost:,} failed, and each counts as a loss with {-FORFEIT_VP:g} VP")
        if left_out := len(self.failures) - lost:
            lines.append(f"{left_out:,} more failed, and are in none of the figures")
        if self.failures:
            lines.append(f"The first failure: {self.failures[0]}")
        return lines

    def _named_setups(self) -> list[tuple[str, RecordedSetup]]:
        names = self.setup_names if len(self.setups) > 1 else [""]
        return [(f"Setup {x}".strip(), setup) for x, setup in zip(names, self.setups, strict=True)]

    def written_as(self, markup: Markup, without: Sequence[str] = ()) -> str:
        """The notes, the caveats and the tables.

        Args:
            markup: `"text"`, `"markdown"` or `"latex"`.
            without: The keys of tables to leave out.
        """
        shown = [t for t in self.tables.values() if t.key not in without and not t.is_repeat]
        lines = [*self.notes(), *self.caveats(), "Brackets hold 95% intervals."]
        lines += marks.LEGEND * any(table.findings for table in shown)
        tables = [table.written_as(markup) for table in shown]
        return "\n\n".join([paragraphs(lines, markup), *tables])

    def to_text(self, without: Sequence[str] = ()) -> str:
        """What printing it gives, less the tables whose keys are in `without`."""
        return self.written_as("text", without)

    def to_markdown(self) -> str:
        """All its tables as Markdown."""
        return self.written_as("markdown")

    def to_latex(self) -> str:
        """All its tables as LaTeX, which needs no package."""
        return self.written_as("latex")

    def __str__(self) -> str:
        return self.to_text()

    def to_json(self, summary: bool = True) -> str:
        """A result file, with one game a line. `load` works out `caveats` and `summary` again.

        Args:
            summary: Whether it has the tables too.
        """
        data = TypeAdapter(Results).dump_python(self, mode="json")
        games = ",\n".join(json.dumps(game, separators=(",", ":")) for game in data.pop("games"))
        luck = json.dumps(data.pop("luck"), separators=(",", ":"))
        head = {**FORMAT.header, **data, "caveats": self.caveats()}
        lines = [f'"{key}": {json.dumps(value)}' for key, value in head.items()]
        if summary:
            tables = {key: table.to_data() for key, table in self.tables.items()}
            lines.append(f'"summary": {json.dumps(tables, indent=1)}')
        lines += [f'"luck": {luck}', f'"games": [\n{games}\n]']
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def save(self, path: FilePath) -> Path:
        """Write the result file, and return where it went.

        Args:
            path: The file. A part of a run never replaces one, but goes beside it.
        """
        return self._write(path, self.to_json())

    def _write(self, path: FilePath, text: str) -> Path:
        file = as_path(path)
        if (self.missing or self.only is not None) and file.is_file():
            file = unused(file.with_stem(f"{file.stem}-partial"))
            message = f"{path} is kept, and this part of a run goes to {file}"
            warnings.warn(message, stacklevel=3)
        write_atomically(file, text)
        return file

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read the result file at `path`, which any release may have written."""
        return read_checked(path, cls, FORMAT, MAX_BYTES)

    def save_csv(self, path: FilePath) -> Path:
        """Write one row for each game that counts to `path`, as `save` writes."""
        errors = {failure.number: failure.error for failure in self.failures}
        names = self.setup_names
        rows = [
            spreadsheet.row_of(
                game,
                self.version,
                names[game.setup],
                self.setups[game.setup],
                errors.get(game.number),
            )
            | self._luck_cells(game.number)
            for game in self.counted_games
        ]
        return self._write(path, spreadsheet.to_csv(rows, self.caveats()))

    def _luck_cells(self, number: int) -> dict[str, float]:
        return {
            f"seat{seat}_{key}_luck": value
            for seat, luck in enumerate(self.luck.get(number, ()))
            for key, value in luck._asdict().items()
        }

    def save_html(self, path: FilePath) -> Path:
        """Write one page with plots and every game to `path`, as `save` writes."""
        html = page.to_html(
            self.tables.values(),
            self.setups[0],
            kind=self.kind,
            agents=self.agents,
            notes=self.notes(),
            warnings=[*self.caveats(), *self.failures[1:SHOWN_FAILURES]],
            games=self.counted_games,
            compared=self.is_comparison,
            setups=self.setup_names,
        )
        return self._write(path, html)

    def save_picture(self, path: FilePath) -> Path:
        """Write an arena's head-to-head matrix to `path` as SVG, as `save` writes."""
        head_to_head.check_picture(path, has_matrix=head_to_head.KEY in self.tables)
        return self._write(path, head_to_head.picture(self.tables[head_to_head.KEY]))


def _known(figure: Estimate | None) -> Estimate:
    if figure is None:
        raise AnachronyError("no finished game fits")
    return figure
