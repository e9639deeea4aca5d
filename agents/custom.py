"""A user's own bot: an object, or a class named as `module:Class` or `file.py:Class`."""

import copy
import inspect
import sys
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent, ask_for_batch, ask_for_one, chosen_id, games_to_play, observation_of
from agents.batching import Batching, batching_of
from agents.evaluator import Evaluator, check_game
from agents.search.evaluator_agents import EvaluatorAgent
from agents.text.agent import TextAgent
from agents.text.counts import ReplyCounts
from agents.user_code import NamedCode
from anachrony_env import AnachronyError, BatchEnv, Game, GameConfig
from anachrony_env.native.record import Int8s, Int64s
from anachrony_env.runtime.game_log import LogReceiver, log_receiver


def has_method(bot: object, *names: str) -> bool:
    return any(callable(getattr(bot, name, None)) for name in names)


def move_of(bot: Any, game: Game) -> int:
    action: int = bot.act(game) if hasattr(bot, "act") else ask_for_one(bot, game)
    return action


class BotAgent(Agent):
    """A user's object. Each seed gets a copy of it, so that no game affects another."""

    def __init__(self, bot: object) -> None:
        super().__init__()
        self.name = type(bot).__name__
        self.bot: Any = bot
        self.batching = batching_of(bot)

    def with_seed(self, seed: int) -> Self:
        other = super().with_seed(seed)
        other.bot = self.copy_of_bot(seed)
        return other

    @property
    def _copies_itself(self) -> bool:
        """Every `Agent` has `with_seed`, so in one that plays move by move it proves nothing."""
        is_plain_agent = self.batching is Batching.NONE and isinstance(self.bot, Agent)
        return has_method(self.bot, "with_seed") and not is_plain_agent

    def copy_of_bot(self, seed: int) -> Any:
        """A bot can share its weights among its copies, by `with_seed`."""
        bot = self.bot
        if not self._copies_itself:
            return copy.deepcopy(bot)
        is_inherited = getattr(type(bot), "with_seed", None) is Agent.with_seed
        if self.batching is Batching.ACT_BATCH and is_inherited:
            bot = copy.deepcopy(bot)  # the inherited method shares all of the subclass's state
        return bot.with_seed(seed)

    @property
    def receive_log(self) -> LogReceiver | None:
        return log_receiver(self.bot)

    def _shown(self, game: Game) -> Game:
        """Only a referee holds this kind of agent, and it has redrawn the secrets already."""
        return game

    def check(self, config: GameConfig) -> None:
        if isinstance(self.bot, Agent):
            self.bot.check(config)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        return self.bot.caveats(config) if isinstance(self.bot, Agent) else ()

    @property
    def checksum(self) -> str | None:
        """That of the bot's file, together with the bot's own `checksum` if it has one."""
        source = getattr(sys.modules.get(self._class.__module__), "__file__", None)
        code = Path(source).read_bytes() if source and Path(source).is_file() else b""
        return sha256(code + str(getattr(self.bot, "checksum", None)).encode()).hexdigest()

    @property
    def _class(self) -> type:
        return type(self.bot)

    @property
    def fallbacks(self) -> int | None:
        return self.bot.fallbacks if isinstance(self.bot, Agent) else None

    def choose(self, game: Game) -> int:
        return move_of(self.bot, self._shown(game))

    @property
    def has_action_values(self) -> bool:
        return getattr(self.bot, "has_action_values", has_method(self.bot, "action_values"))

    def action_values(self, game: Game) -> dict[int, float]:
        if game.seat < 0 or not self.has_action_values:
            return {}
        return dict(self.bot.action_values(self._shown(game)))

    def win_chances(self, game: Game) -> list[float] | None:
        if game.seat < 0 or not has_method(self.bot, "win_chances"):
            return None
        chances: list[float] | None = self.bot.win_chances(self._shown(game))
        return chances


class CustomAgent(BotAgent):
    """A named class, whose bots see only determinized copies. An evaluator plays by its logits.

    A class with only `act` is constructed anew for each seed, unless it has `with_seed`.
    """

    def __init__(self, spec: str, seed: int | None = 0, **options: Any) -> None:
        Agent.__init__(self, seed)
        self.name = spec
        self._source = NamedCode(spec)
        self._options = options
        self._seed = self.next_seed() if seed is None else seed
        self.batching = batching_of(self.bot)

    @cached_property
    def bot(self) -> Any:
        """After unpickling it is made when first used, so that a Ray worker reports any error."""
        return self._create(self._seed)

    @property
    def _class(self) -> type:
        return self._source.found_class

    @property
    def _takes_seed(self) -> bool:
        return "seed" in inspect.signature(self._source.found_class).parameters

    def _create(self, seed: int) -> Any:
        kind = self._source.found_class
        plays = has_method(kind, "act", "act_batch")
        if not plays and not has_method(kind, "evaluate"):
            raise AnachronyError(
                f"{self.name}: the class needs a method act(self, game), act_batch(self, batch) "
                "or evaluate(self, observations, masks)"
            )
        try:
            bot = kind(**{"seed": seed} if self._takes_seed else {}, **self._options)
        except (Exception, SystemExit) as error:
            raise AnachronyError(f"{self.name} could not be created: {error!r}") from error
        return bot if plays else EvaluatorAgent(bot, seed)

    def with_seed(self, seed: int) -> Self:
        other = Agent.with_seed(self, seed)
        other._seed = other.next_seed() if seed is None else seed
        if not self._copies_itself and (self.batching is Batching.NONE or self._takes_seed):
            other.bot = self._create(other._seed)
        else:
            other.bot = self.copy_of_bot(other._seed)
        if isinstance(other.bot, TextAgent) and self.counts:
            other.bot.counts = self.counts
        return other

    def copy_of_bot(self, seed: int) -> Any:
        try:
            return super().copy_of_bot(seed)
        except (TypeError, RuntimeError, copy.Error):  # it holds a lock, a connection or the like
            return self._create(seed)

    @property
    def counts(self) -> ReplyCounts | None:
        """If the bot is a `TextAgent`, the counts of all the bots that were made for its games."""
        return self.bot.counts if isinstance(self.bot, TextAgent) else None

    def _shown(self, game: Game) -> Game:
        return game.determinize(game.seat, self.next_seed())

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        if self.batching is Batching.NONE or not _takes_a_batch(self.bot):
            return super().act_batch(batch, only)
        return _ask_without_secrets(self.bot, batch, only, self.next_seed())

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "bot"}


def _takes_a_batch(bot: Any) -> bool:
    """A bot may have a helper of its own by that name, such as `act_batch(observations, masks)`."""
    signature = inspect.signature(bot.act_batch)
    try:
        signature.bind(None, **{"only": None} if "only" in signature.parameters else {})
    except TypeError:
        return not has_method(bot, "act")
    return True


def _ask_without_secrets(
    bot: object, batch: BatchEnv, only: NDArray[np.bool_] | None, seed: int
) -> Int64s:
    actions = np.zeros(batch.num_games, np.int64)
    # The other rows are left out, since they would show the secrets of another seat.
    rows = np.flatnonzero(games_to_play(batch, only) & (batch.seats >= 0))
    if len(rows):
        shown = batch.take(rows, observation_of(bot)).determinize(seed)
        actions[rows] = [chosen_id(action) for action in ask_for_batch(bot, shown)]
    return actions


def moves_in_batch(agent: Agent, batch: BatchEnv, only: NDArray[np.bool_]) -> Int64s:
    """`agent.act_batch`, but a user's own method is asked as it is in an arena."""
    is_own = not isinstance(agent, BotAgent) and batching_of(agent) is Batching.ACT_BATCH
    if not (is_own and _takes_a_batch(agent)):
        return agent.act_batch(batch, only)
    return _ask_without_secrets(agent, batch, only, agent.next_seed())


def bot_of(agent: Agent) -> Any:
    """What really plays: the user's object if the agent wraps one, and otherwise the agent."""
    return agent.bot if isinstance(agent, BotAgent) else agent


def evaluator_of(agent: Agent) -> Evaluator | None:
    """The evaluator that an agent is, or plays with."""
    bot = bot_of(agent)
    found = bot.evaluator if isinstance(bot, EvaluatorAgent) else bot
    return found if isinstance(found, Evaluator) else None


class AgentsEvaluator:
    """An agent's evaluator, under that agent's name. A named class still pickles as its name."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self.name = agent, agent.name
        self.observation = self._evaluator.observation
        self.reward = getattr(self._evaluator, "reward", None)

    @cached_property
    def _evaluator(self) -> Evaluator:
        if (found := evaluator_of(self._agent)) is None:
            raise AnachronyError(f"{self.name} has no evaluator")
        return found

    def check(self, config: GameConfig) -> None:
        check_game(self._evaluator, config)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        return self._agent.caveats(config)

    @property
    def checksum(self) -> str | None:
        return self._agent.checksum

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Any, Any]:
        return self._evaluator.evaluate(observations, masks)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_evaluator"}


def _recreate(spec: str, seed: int, options: dict[str, Any]) -> CustomAgent:
    """Pickles of the first release name this function."""
    return CustomAgent(spec, seed, **options)
