"""One moment of a game between people and agents. A move makes a new one."""

from dataclasses import dataclass, replace

from anachrony_app.table.players import HUMAN, is_human, name_of
from anachrony_env import AnachronyError, Game
from anachrony_env.records import GameRecord
from anachrony_env.render import facts
from anachrony_env.render.log import Entry, LogLine, describe
from anachrony_env.render.words import seat_name
from anachrony_env.rules.vocabulary import Do


@dataclass(frozen=True)
class TableSnapshot:
    record: GameRecord
    game: Game
    """The position, with manual chance, so that each roll reaches the record and the logs."""
    logs: dict[int, tuple[Entry, ...]]
    """For each person's seat, one entry a move, without the other seats' secrets."""
    earlier: "TableSnapshot | None" = None
    """The moment before a person's last choice, which is where undo leads."""

    @staticmethod
    def of(record: GameRecord) -> "TableSnapshot":
        logs: dict[int, tuple[Entry, ...]] = {
            seat: () for seat, player in enumerate(record.players) if is_human(player)
        }
        if not logs:
            raise AnachronyError("no seat is played by a person, so there is none for you")
        opening = Game(record.config, record.seed, manual_chance=True)
        snapshot = TableSnapshot(replace(record, moves=()), opening, logs)
        for move in record.moves:
            snapshot = snapshot._stepped(move)
        return snapshot._rolled()

    def after(self, action: int) -> "TableSnapshot":
        return self._stepped(action)._rolled()

    def _stepped(self, move: int) -> "TableSnapshot":
        game = self.game.clone()
        game.step(move)
        return TableSnapshot(
            replace(self.record, moves=(*self.record.moves, move)),
            game,
            {seat: (*log, describe(self.game, move, seat)) for seat, log in self.logs.items()},
            self if self.awaits_person else self.earlier,
        )

    def _rolled(self) -> "TableSnapshot":
        snapshot = self
        while snapshot.game.is_chance:
            snapshot = snapshot._stepped(snapshot.game.sample_chance())
        return snapshot

    @property
    def awaits_person(self) -> bool:
        return self.game.seat in self.logs

    @property
    def awaits_agent(self) -> bool:
        return not self.game.is_over and not self.awaits_person

    @property
    def viewer(self) -> int:
        """The person to move, or else the one who moved last."""
        if self.awaits_person:
            return self.game.seat
        return self.earlier.game.seat if self.earlier else min(self.logs)

    @property
    def names(self) -> list[str]:
        """What to call each player."""
        unnamed = "you" if len(self.logs) == 1 else HUMAN
        return [
            name_of(player) or unnamed if is_human(player) else player
            for player in self.record.players
        ]

    @property
    def first_unseen(self) -> int:
        """The place in the log of the viewer's own last choice, after which all is new to them."""
        snapshot = self.earlier
        while snapshot and snapshot.game.seat != self.viewer:
            snapshot = snapshot.earlier
        return len(snapshot.record.moves) if snapshot else 0

    def lines_from(self, start: int) -> list[LogLine]:
        """The viewer's log, from the move with this index."""
        return [line for entry in self.logs[self.viewer][start:] for line in entry.lines]

    @property
    def needs_cover(self) -> bool:
        """Whether the viewer holds a secret or is to choose one, at a screen that people share."""
        if len(self.logs) == 1:
            return False
        held = facts.secrets_of(self.game, self.viewer, self.viewer)
        is_warping = self.awaits_person and self.game.state.task.kind == Do.WARP
        return bool(is_warping or held.warp or held.hand or held.picks)

    @property
    def viewer_name(self) -> str:
        """The viewer's own name, or else their Path."""
        return name_of(self.record.players[self.viewer]) or seat_name(self.game.state, self.viewer)
