"""A run in play: it takes in each game that ends, and says at any time what counts."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby, starmap
from math import lcm
from statistics import fmean

from agents.matches import workers
from agents.matches.groups import Group, grouped
from agents.matches.outcomes import ON_A_BATCH, GameResult, SeatResult, batch_remarks
from agents.matches.progress import progress_bar
from agents.matches.referee import PlayedGame, Referee
from agents.matches.threads import repeating
from agents.measuring.folders import GameFolders
from agents.measuring.journal import Journal
from agents.measuring.merging import KeptGame, machines_of, with_games
from agents.measuring.options import RunOptions
from agents.measuring.results import Results
from agents.measuring.statistics.samples import MARGIN, PAIRED, compared_seats, entries_of
from agents.measuring.statistics.sequential import SequentialTest
from agents.measuring.tally import GroupEnds, Tally
from anachrony_env.io.spelling import printable
from anachrony_env.records import MAX_NAME

FIRST_STRETCH = 32
STOPPED_BY_TEST = (
    "A sequential test chose when to stop. The intervals do not allow for that, and a gap that "
    "ended the run is likely to be overstated"
)


class _DecidedError(Exception):
    """The sequential test needs no more games."""


class RunInPlay:
    """`plan` is its results without any games."""

    def __init__(
        self,
        plan: Results,
        rounds: Sequence[Group],
        options: RunOptions,
        test: SequentialTest | None,
        journal: Journal | None,
        folders: GameFolders,
    ) -> None:
        earlier = journal.earlier if journal else []
        remarks = [remark for part in earlier for remark in part.remarks if ON_A_BATCH in remark]
        self.tally = Tally(rounds)
        self._plan = replace(plan, remarks=(*plan.remarks, *remarks))
        self._machines = list(machines_of(earlier))
        self._batch_errors: dict[str, tuple[int, str]] = {}
        self._options = options
        self._test = test
        self._journal = journal
        self._folders = folders

    @property
    def batch_errors(self) -> dict[str, str]:
        """Each agent's first in the schedule."""
        return {name: cause for name, (_, cause) in sorted(self._batch_errors.copy().items())}

    @property
    def _is_decided(self) -> bool:
        return self._test is not None and self._test.verdict.is_decided

    def results(self, *remarks: str) -> Results:
        """Of the games that count."""
        if not self._test or not self._is_decided:
            return self._results_of(self.tally.counted, *remarks)
        results = self._results_of(self.tally.counted, STOPPED_BY_TEST, *remarks)
        return replace(results, planned=len(self.tally.counted), verdict=self._test.verdict)

    def _results_of(self, games: Sequence[KeptGame], *more: str) -> Results:
        remarks = dict.fromkeys([*self._plan.remarks, *batch_remarks(self.batch_errors), *more])
        return replace(
            with_games(self._plan, games),
            machines=tuple(self._machines),
            remarks=tuple(printable(remark[:MAX_NAME]) for remark in remarks),
        )

    def play(self, referee: Referee, schedule: Group, reused: Sequence[KeptGame]) -> None:
        """Play the games of the schedule that are not among the `reused`."""
        journal = self._journal
        self._count(reused)
        writing: AbstractContextManager[None] = nullcontext()
        if journal:
            journal.start(self._results_of(reused))
            referee.begun = journal.begun.copy()
            writing = repeating(partial(journal.write, self._results_of))
        known = {game.result.number for game in reused}
        lacking = [game for game in schedule if game[0] not in known]
        try:
            with writing, suppress(_DecidedError):
                if lacking and not self._is_decided:
                    self._play(referee, lacking)
        finally:
            if self._is_decided or not journal:  # so these games will never count
                for game in self.tally.waiting.values():
                    self._folders.remove_record(game)

    def _play(self, referee: Referee, games: Group) -> None:
        copies = lcm(*(len(each) for by_setup in referee.copies.values() for each in by_setup))
        # A test may soon stop the run, so its batches start small, and then double.
        first = FIRST_STRETCH if self._test else self._plan.planned
        stretches = groupby(games, lambda game: (game[0] // first).bit_length())
        groups = [g for _, part in stretches for g in grouped(part, referee.group_size, copies)]
        ends = GroupEnds(groups)
        note = self._journal.note if self._journal else None

        def keep(played: PlayedGame) -> None:
            self._folders.write_transcripts(played)  # at once, since they cost money
            if group := ends.add(played):
                self._take(group)
            advance()

        wanted = self._options.get("progress", True)
        with progress_bar(self._plan.kind, len(games), wanted) as advance:
            if (address := self._options.get("ray")) is not None:
                workers.on_ray(referee, groups, keep, address, note)
            else:
                threads = referee.threads(self._options.get("threads"))
                with workers.watching(referee, note):
                    workers.on_threads(referee, groups, keep, threads)

    def _take(self, group: Sequence[PlayedGame]) -> None:
        games = [KeptGame(played.result, played.seconds, played.luck) for played in group]
        if group[0].machine not in self._machines:
            self._machines.append(group[0].machine)
        for name, cause in group[-1].batch_errors.items():
            error = min(game.result.number for game in games), cause
            self._batch_errors[name] = min(self._batch_errors.get(name, error), error)
        self._count(games)
        for played in group:
            self._folders.write_record(played)
        if self._journal:
            self._journal.add(games)
        if self._is_decided:
            raise _DecidedError

    def _count(self, games: Iterable[KeptGame]) -> None:
        self.tally.add(games)
        while not self._is_decided and (counted := self.tally.count_round()):
            if self._test:
                self._test.add(
                    _lead_in(with_games(self._plan, counted), self._test.verdict.measure)
                )


def _lead_in(results: Results, measure: str) -> float:
    """The first agent's lead over the second. Any luck in a margin is taken out whole."""

    def value(game: GameResult, seat: SeatResult) -> float:
        luck = results.luck[game.number][seat.seat].margin if results.judge else 0.0
        return (PAIRED[measure].value(game, seat) or 0.0) - luck * (measure == MARGIN.key)

    sides = compared_seats(entries_of(results.counted_games), *results.agents)
    ours, theirs = (fmean(starmap(value, side)) for side in sides)
    return ours - theirs
