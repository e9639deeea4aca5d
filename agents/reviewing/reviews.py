"""A review of some games, and its file."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

from agents.matches.outcomes import Text
from agents.matches.stored import read_checked
from agents.measuring.reports.markup import Markup, paragraphs
from agents.measuring.statistics.estimates import Estimate
from agents.reviewing import tables
from agents.reviewing.games import ReviewedGame, ReviewedMove
from agents.reviewing.players import PlayerReview
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import FilePath
from anachrony_env.io.writing import write_atomically

FORMAT = Format("anachrony-review")
MAX_BYTES = 2**31


@dataclass(frozen=True, repr=False)
class Review:
    """What `agents.review` found. Printing it gives the report."""

    version: Text
    judge: Text
    checksum: Text | None
    """Of the judge's weights."""
    rollouts: int
    seed: int
    records: int
    """How many were given, of which `games` may be a sample."""
    caveats: tuple[Text, ...]
    games: tuple[ReviewedGame, ...]

    @cached_property
    def moves(self) -> tuple[ReviewedMove, ...]:
        """Every reviewed decision, in the order of play."""
        return tuple(move for game in self.games for move in game.moves)

    @cached_property
    def mistakes(self) -> tuple[ReviewedMove, ...]:
        """The moves that are sure losses, the worst first."""
        found = (move for move in self.moves if move.is_mistake)
        return tuple(sorted(found, key=lambda move: -move.loss))

    @cached_property
    def players(self) -> dict[str, PlayerReview]:
        """By the names in the records."""
        seats = defaultdict(list)
        for game in self.games:
            for seat in game.seats:
                seats[game.players[seat]].append((game, seat))
        return {name: PlayerReview.of(own) for name, own in seats.items()}

    def of_seat(self, seat: int, game: int = 0) -> PlayerReview:
        """One reviewed `seat` alone, in the one of `games` with the index `game`."""
        return PlayerReview.of([(self.games[game], seat)])

    def written_as(self, markup: Markup = "text", every_move: bool = False) -> str:
        """The report.

        Args:
            markup: `"text"`, `"markdown"` or `"latex"`.
            every_move: Whether it lists all decisions, in place of the worst mistakes.
        """
        if not self.moves:
            return "These records have no decision to review."
        is_one_game = self.records == 1
        extent = "one game" if is_one_game else f"{len(self.games):,} of {self.records:,} games"
        notes = [
            f"Review of {extent}, judged by {self.judge}.",
            "Luck and losses are VP of the final margin. Brackets hold 95% intervals.",
            "A loss is how much better the judge's move did than the one played, on the same luck.",
            "A mistake is a sure loss of at least 1 VP.",
            *self.caveats,
        ]
        parts = [*tables.of_players(self.players, is_one_game)]
        if every_move:
            parts.append(tables.of_moves("Every decision", self.moves, is_one_game, markup))
        else:
            parts.append(tables.of_mistakes(self.mistakes, is_one_game, markup))
        if is_one_game:
            parts.append(tables.of_luck(self.games[0]))
        return "\n\n".join(
            [paragraphs(notes, markup), *(part.written_as(markup) for part in parts)]
        )

    def to_json(self) -> str:
        """The review's file. `load` works out its `players` again."""
        data = asdict(self)
        players = {name: _plain(asdict(player)) for name, player in self.players.items()}
        games = data.pop("games")
        return json.dumps({**FORMAT.header, **data, "players": players, "games": games}, indent=1)

    def save(self, path: FilePath) -> None:
        """Write `to_json` to the file at `path`."""
        write_atomically(path, self.to_json() + "\n")

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read the file at `path`, which any release may have written."""
        return read_checked(path, cls, FORMAT, MAX_BYTES)

    def __repr__(self) -> str:
        return self.written_as()


def _plain(value: Any) -> Any:
    """JSON would write an `Estimate` as a list, without its names."""
    if isinstance(value, Estimate):
        return value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
