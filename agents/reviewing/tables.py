"""The tables of a review's report. Those of one game alone leave its name out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import wrap
from typing import NamedTuple

from agents.measuring.reports.markup import Markup, paragraphs, titled_table
from agents.measuring.statistics.estimates import Estimate
from agents.reviewing.games import ReviewedGame, ReviewedMove, luckiest
from agents.reviewing.players import PlayerReview

SHOWN_HABITS = 5
SHOWN_MISTAKES = 10
SHOWN_EVENTS = 5
TEXT_WIDTH = 56


class ReviewTable(NamedTuple):
    title: str
    headings: Sequence[str]
    alignment: str
    """`<` or `>` for each column."""
    rows: Sequence[Sequence[str]]

    def written_as(self, markup: Markup) -> str:
        if not self.rows:
            return paragraphs([f"{self.title}: none that stand out from the noise."], markup)
        on_the_left = [side == "<" for side in self.alignment]
        return titled_table(self.title, self.headings, self.rows, on_the_left, markup)


def with_interval(loss: Estimate | ReviewedMove) -> str:
    value = loss.value if isinstance(loss, Estimate) else loss.loss
    return f"{value:z.1f} ({loss.low:z.1f} to {loss.high:z.1f})"


def of_players(players: Mapping[str, PlayerReview], is_one_game: bool) -> Iterator[ReviewTable]:
    headings = ["Player", "Games", "Margin", "Luck", "Loss by choices", "Number of mistakes"]
    rows = [_overview(name, player) for name, player in players.items()]
    yield ReviewTable("Choices and luck, a game", headings, "<>>>>>", rows)
    for name, player in players.items():
        yield _habits(name, player, is_one_game)
    eras = sorted({era for player in players.values() for era in player.by_era})
    kinds = dict.fromkeys(kind for player in players.values() for kind in player.by_kind)
    by_era = {str(era): [each.by_era.get(era) for each in players.values()] for era in eras}
    by_kind = {kind: [each.by_kind.get(kind) for each in players.values()] for kind in kinds}
    for heading, split in {"Era": by_era, "decision": by_kind}.items():
        rows = [
            [key, *(with_interval(loss) if loss else "" for loss in losses)]
            for key, losses in split.items()
        ]
        headings = [heading.capitalize(), *players]
        yield ReviewTable(f"Loss a game, by {heading}", headings, "<" + ">" * len(players), rows)


def _overview(name: str, player: PlayerReview) -> list[str]:
    return [
        name,
        f"{player.games:,}",
        "unfinished" if player.margin is None else f"{player.margin:+z.1f}",
        f"{player.luck:+z.1f}",
        with_interval(player.loss),
        f"{player.mistakes:.1f}",
    ]


def _habits(name: str, player: PlayerReview, is_one_game: bool) -> ReviewTable:
    headings = ["Habit", "Loss a game", "Times a game", "Surest example"]
    rows = [
        [
            habit.name,
            with_interval(habit.loss),
            f"{habit.times:.1f}",
            _place(habit.example, is_one_game),
        ]
        for habit in player.habits[:SHOWN_HABITS]
    ]
    return ReviewTable(f"Costliest habits of {name}", headings, "<>><", rows)


def _place(move: ReviewedMove, is_one_game: bool) -> str:
    return f"move {move.number}" if is_one_game else f"{Path(move.game).name}, move {move.number}"


def of_mistakes(mistakes: Sequence[ReviewedMove], is_one_game: bool, markup: Markup) -> ReviewTable:
    are_many = len(mistakes) > SHOWN_MISTAKES
    title = f"The worst {SHOWN_MISTAKES} of {len(mistakes):,} mistakes" if are_many else "Mistakes"
    return of_moves(title, mistakes[:SHOWN_MISTAKES], is_one_game, markup)


def of_moves(
    title: str, moves: Iterable[ReviewedMove], is_one_game: bool, markup: Markup
) -> ReviewTable:
    """A terminal has room for the judge's move only below the one played."""
    rows = []
    for move in moves:
        loss = with_interval(move) if move.rollouts else "none"
        best = move.best_text * bool(move.rollouts)
        where = _place(move, is_one_game)
        rows.append([where, str(move.era), str(move.seat), move.player, loss, move.played_text])
        if markup != "text":
            rows[-1].append(best)
        elif best:
            start = "  better: " if move.is_mistake else "  the judge's: "
            lines = wrap(best, TEXT_WIDTH, initial_indent=start, subsequent_indent="    ")
            rows += [[*[""] * 5, line] for line in lines]
    headings = ["Where", "Era", "Seat", "Player", "Loss", "Played", "The judge's move"]
    shown = len(headings) - (markup == "text")
    return ReviewTable(title, headings[:shown], "<>><><<"[:shown], rows)


def of_luck(game: ReviewedGame) -> ReviewTable:
    rows = [
        [
            f"move {event.number}",
            game.players[event.seat],
            f"{event.luck[event.seat]:+.1f}",
            event.text,
        ]
        for event in luckiest(game.events, SHOWN_EVENTS)
    ]
    headings = ["Where", "For", "Luck", "What happened"]
    return ReviewTable("Luckiest and unluckiest rolls and draws", headings, "<<><", rows)
