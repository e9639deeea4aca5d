"""What the command line asks for, and whether the saved game is that game."""

from dataclasses import dataclass

from anachrony_app.table.controller import GameController
from anachrony_app.table.players import human, is_human
from anachrony_env import AnachronyError, GameConfig
from anachrony_env.arguments import whole_number
from anachrony_env.records import GameRecord


@dataclass(frozen=True)
class RequestedGame:
    config: GameConfig
    has_default_config: bool
    """No option describes the configuration, so a saved game may have any."""
    opponents: list[str]
    seat: int | None
    name: str
    seed: int | None

    def set_up(self, controller: GameController, new: bool, has_form: bool) -> str:
        """Resume or start the game, or leave that to the form. Returns a notice, if any."""
        players = self._players()
        if new:
            return controller.start(self.config, players, self.seed)
        try:
            controller.resume()
        except AnachronyError as error:
            problem = f"Cannot resume {error}. The file is unchanged"
            if has_form:
                return f"{problem}, and is kept if you start a new game."
            raise AnachronyError(f"{problem}; --new keeps it and starts a new game") from None
        is_unspecified = (
            self.has_default_config
            and not self.opponents
            and (self.seat, self.seed) == (None, None)
        )
        if has_form and is_unspecified:
            return ""
        if (
            (snapshot := controller.snapshot)
            and not snapshot.game.is_over
            and self._fits(snapshot.record)
        ):
            return ""
        return controller.start(self.config, players, self.seed)

    def _players(self) -> list[str]:
        """The last opponent fills the spare seats. An empty name is the default agent."""
        spare = self.config.players - 1 - len(self.opponents)
        if spare < 0:
            needed = 1 + len(self.opponents)
            raise AnachronyError(f"--players: you and the opponents need {needed} seats")
        players = self.opponents + (self.opponents[-1:] or [""]) * spare
        players.insert(whole_number("--seat", self.seat or 0, 0, len(players)), human(self.name))
        return players

    def _fits(self, record: GameRecord) -> bool:
        return (
            (self.has_default_config or record.config == self.config)
            and all(opponent in record.players for opponent in self.opponents)
            and sum(map(is_human, record.players)) > sum(map(is_human, self.opponents))
            and (self.seat is None or any(map(is_human, record.players[self.seat :][:1])))
            and self.seed in (None, record.seed)
        )
