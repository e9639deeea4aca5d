"""A user's own class, named as `module:Class` or `file.py:Class`."""

import inspect
from functools import cached_property
from typing import Any, Self

from agents.base import Agent, Bot
from agents.text.agent import TextAgent
from agents.text.counts import ReplyCounts
from agents.user_code import NamedCode
from anachrony_env import AnachronyError, Game
from anachrony_env.runtime.game_log import LogReceiver, log_receiver


class CustomAgent(Agent):
    """Shows the user's bot only determinized copies. Each seed gets a fresh bot."""

    def __init__(self, spec: str, seed: int | None = 0, **options: Any) -> None:
        super().__init__(seed)
        self.name = spec
        self._source = NamedCode(spec)
        self._options = options
        self._seed = self._bot_seed(seed)
        self.bot = self._create()

    @cached_property
    def bot(self) -> Bot:
        """After unpickling it is made when first used, so that a Ray worker reports any error."""
        return self._create()

    def _bot_seed(self, seed: int | None) -> int:
        return self.next_seed() if seed is None else seed

    def _create(self) -> Bot:
        kind = self._source.found_class
        if not callable(getattr(kind, "act", None)):
            raise AnachronyError(f"{self.name}: the class needs a method act(self, game)")
        seeded = {"seed": self._seed} if "seed" in inspect.signature(kind).parameters else {}
        try:
            bot: Bot = kind(**seeded, **self._options)
        except (Exception, SystemExit) as error:
            raise AnachronyError(f"{self.name} could not be created: {error!r}") from error
        return bot

    def with_seed(self, seed: int) -> Self:
        other = super().with_seed(seed)
        other._seed = other._bot_seed(seed)
        other.bot = other._create()
        if isinstance(other.bot, TextAgent) and self.counts:
            other.bot.counts = self.counts
        return other

    @property
    def counts(self) -> ReplyCounts | None:
        """If the bot is a `TextAgent`, the counts of all the bots that were made for its games."""
        return self.bot.counts if isinstance(self.bot, TextAgent) else None

    @property
    def receive_log(self) -> LogReceiver | None:
        return log_receiver(self.bot)

    def choose(self, game: Game) -> int:
        return self.bot.act(game.determinize(game.seat, self.next_seed()))

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "bot"}
