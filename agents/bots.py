"""A user's own bot as an `Agent`.

A bot is asked through `act_batch` or `act`, or else through `decide`, and an evaluator that has
none of these plays by its logits. Each game, or each group of games that share batches, gets a bot
of its own: a new one, or the one that `with_seed(seed)` returns.
"""

import copy
import inspect
import json
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from agents.asking import ask_act_batch, ask_decide, chosen_id, takes_a_batch
from agents.base import Agent, Network, games_to_play, observation_of
from agents.decision import Decision
from agents.evaluator import Evaluator, ValueNetwork
from agents.policy import EvaluatorAgent
from agents.search.afterstate import AfterstateAgent
from agents.text.agent import TextAgent
from agents.text.counts import ReplyCounts
from agents.transcripts import Transcript
from agents.user.checksums import checksum_in, source_of
from agents.user.code import NamedCode
from anachrony_env import AnachronyError, BatchEnv, Game, GameConfig
from anachrony_env.encoding.actions import MOVE_IDS
from anachrony_env.episodes.game_log import LogReceiver, log_receiver
from anachrony_env.native.record import Int64s

WAYS = ("act_batch", "act", "decide")


def adapted(bot: Any, seed: int | None = 0) -> Agent:
    """The agent for a user's object. One of our own agents is left as it is."""
    return BotAgent(bot, seed) if way_of(bot) else _plain_agent(bot, seed)


def _plain_agent(bot: Any, seed: int | None) -> Agent:
    """For an object with no way of playing of its own."""
    if isinstance(bot, Agent):
        return bot
    if isinstance(bot, Evaluator):
        return EvaluatorAgent(bot, seed)
    if isinstance(bot, ValueNetwork) and not isinstance(bot, dict):
        return AfterstateAgent(bot, seed)
    raise AnachronyError(
        "an agent is a name, a path, an Evaluator, or an object with a method act(game), "
        f"act_batch(batch) or decide(batch), not {bot!r:.60}"
    )


def _users_names(bot: object) -> Iterator[str]:
    """What the user's code defines: the object's own names first, then those of each class."""
    # A network often keeps its activation function as the attribute `act`.
    owners = type(bot).__mro__ if isinstance(bot, Evaluator) else (bot, *type(bot).__mro__)
    for owner in owners:
        names = getattr(owner, "__dict__", {})
        if names.get("is_trusted"):
            return
        yield from (name for name in (*WAYS, "with_seed") if name in names)
    if not isinstance(bot, Evaluator):
        yield from (name for name in (*WAYS, "with_seed") if hasattr(bot, name))


def way_of(bot: object) -> str | None:
    """The method that a bot plays by. No override is bypassed, and no helper mistaken for one."""
    ways = [name for name in _users_names(bot) if name in WAYS and _has_method(bot, name)]
    if "act" in ways and "act_batch" in ways and not takes_a_batch(bot):
        return "act"
    # Beside an `act` that is more than our wrapper, `decide` is a helper.
    decides = "decide" in ways and getattr(type(bot), "act", Agent.act) is Agent.act
    return next((way for way in ways if way != "decide"), "decide" if decides else None)


def _has_method(bot: object, name: str) -> bool:
    return callable(getattr(bot, name, None))


class BotAgent(Agent):
    """A user's object, which sees only copies of games whose secrets are redrawn."""

    is_trusted = True

    def __init__(self, bot: object, seed: int | None = 0) -> None:
        super().__init__(seed)
        self.bot: Any = bot
        self.name = bot.name if isinstance(bot, Agent) else type(bot).__name__
        self._seed = self.next_seed() if seed is None else seed
        self._look_at(bot)

    def _look_at(self, bot: Any) -> None:
        self._way = way_of(bot)
        self.is_remote = self.releases_gil = any(each.is_remote for each in _agents_in(bot))
        self.concurrency = sum(each.concurrency or 0 for each in _agents_in(bot)) or None
        self._has_act = self._way is None or "act" in _users_names(bot)
        self._has_own_copies = "with_seed" in _users_names(bot) and _has_method(bot, "with_seed")
        self.observation = None if self._way == "act" else observation_of(bot)
        if isinstance(bot, Agent):
            self.value_kind = bot.value_kind
        if self._way is None:
            self.observation = bot.observation
            self.prefers_batches = bot.prefers_batches
            self.has_memory = bot.has_memory
        else:
            self.prefers_batches = self._way != "act" and not log_receiver(bot)

    def _new_bot(self, seed: int) -> Any:
        if not isinstance(self.bot, Agent):
            return copy.deepcopy(self.bot)
        if not self.is_remote:
            return self.bot
        # The log, the fallbacks and the transcript of a text agent inside it are those of one game.
        bot = copy.copy(self.bot)
        for name, held in vars(self.bot).items():
            if isinstance(held, Agent) and held.is_remote:
                setattr(bot, name, held.with_seed(seed))
        return bot

    def with_seed(self, seed: int) -> Self:
        other = super().with_seed(seed)
        other._seed = other.next_seed() if seed is None else seed
        bot = self.bot if self._has_own_copies or not self.has_memory else self._new_bot(seed)
        other.bot = bot.with_seed(other._seed) if _has_method(bot, "with_seed") else bot
        vars(other).pop("_valuer", None)
        return other

    def act(self, game: Game) -> int:
        if not (self._has_act and _has_method(self.bot, "act")):
            return int(self.act_batch(self.batch_of(game))[0])
        self.require_move(game)
        action: Any = self.bot.act(game.determinize(game.seat, int(self._shared_seeds(1)[0])))
        # Anything else is left for the game to refuse, which names the legal moves.
        move: int = MOVE_IDS[action] if str(action) in MOVE_IDS else action
        return move

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        actions = np.zeros(batch.num_games, np.int64)
        if len(rows := games_to_play(batch, only)):
            actions[rows] = self._ask(self._shown(batch, rows))
        return actions

    def decide(self, batch: BatchEnv) -> Decision:
        decision = Decision.blank(batch)
        if not len(rows := games_to_play(batch, None)):
            return decision
        shown = self._shown(batch, rows)
        if self._way in (None, "decide"):
            decision.actions[rows], decision.action_values[rows] = ask_decide(self.bot, shown)
            return decision
        for place, row in enumerate(rows.tolist() if self.has_action_values else ()):
            for action, value in _values_of(self._valuer, shown.game(place)).items():
                decision.action_values[row, action] = value
        decision.actions[rows] = self._ask(shown)
        return decision

    def _ask(self, shown: BatchEnv) -> Int64s:
        if self._way == "act":
            games = map(shown.game, range(shown.num_games))
            return np.array([chosen_id(self.bot.act(game)) for game in games], np.int64)
        if self._way == "decide":
            return ask_decide(self.bot, shown).actions
        return ask_act_batch(self.bot, shown)

    def _shown(self, batch: BatchEnv, rows: Int64s) -> BatchEnv:
        """The other rows are left out, since they would show the secrets of another seat."""
        return self.rows_of(batch, rows).determinize(self._shared_seeds(len(rows)))

    def _shared_seeds(self, count: int) -> Int64s:
        seeds = self.game_seeds(count)
        if isinstance(self.bot, Agent):
            self.bot.seed_games(seeds)
        return seeds

    @cached_property
    def _valuer(self) -> Any:
        """A second bot is asked for the values, so that asking cannot change the moves."""
        return self.with_seed(self._seed).bot

    @property
    def has_action_values(self) -> bool:
        if self._way == "decide" or _has_method(self.bot, "action_values"):
            return getattr(self.bot, "has_action_values", True)
        return False

    def action_values(self, game: Game) -> dict[int, float]:
        if game.seat < 0 or not _has_method(self.bot, "action_values"):
            return super().action_values(game)
        return _values_of(self.bot, game.determinize(game.seat, self.next_seed()))

    def win_chances(self, game: Game) -> list[float] | None:
        if game.seat < 0 or not _has_method(self.bot, "win_chances"):
            return None
        seen = game.determinize(game.seat, self.next_seed())
        chances: list[float] | None = self.bot.win_chances(seen)
        return chances

    @property
    def receive_log(self) -> LogReceiver | None:
        return log_receiver(self.bot)

    def check(self, config: GameConfig) -> None:
        if isinstance(self.bot, Agent):
            self.bot.check(config)

    def caveats(self, config: GameConfig) -> tuple[str, ...]:
        held = (caveat for each in _agents_in(self.bot) for caveat in each.caveats(config))
        return tuple(dict.fromkeys(held))

    @property
    def checksum(self) -> str | None:
        """That of the bot's code and the weights that it holds, with its own `checksum` if any."""
        own = getattr(self.bot, "checksum", None)
        text = f"{self._description()} {own if isinstance(own, str) else checksum_in(self.bot)}"
        return sha256(text.encode(errors="replace")).hexdigest()

    def _description(self) -> str:
        return source_of(type(self.bot))

    @property
    def fallbacks(self) -> int | None:  # type: ignore[override]
        counts = [each.fallbacks for each in _agents_in(self.bot) if each.fallbacks is not None]
        return sum(counts) if counts else None

    @property
    def counts(self) -> ReplyCounts | None:
        """If the bot is a `TextAgent`, the counts of all the bots that were made for its games."""
        return self.bot.counts if isinstance(self.bot, TextAgent) else None

    def start_transcript(self) -> Transcript | None:
        askers = _text_agents_in(self.bot) if self.is_remote else []
        transcript = Transcript() if askers else None
        for asker in askers:
            asker.transcript = transcript
        return transcript

    def as_network(self) -> Network | None:
        if isinstance(self.bot, Agent | Evaluator | ValueNetwork):
            return _plain_agent(self.bot, 0).as_network()
        return None

    def prepare(self) -> None:
        if isinstance(self.bot, Agent):
            self.bot.prepare()


def _agents_in(bot: object) -> list[Agent]:
    """The bot if it is an agent, and the agents that it holds, such as a `TextAgent`."""
    return [
        each for each in (bot, *getattr(bot, "__dict__", {}).values()) if isinstance(each, Agent)
    ]


def _text_agents_in(bot: object) -> list[TextAgent]:
    found = []
    for agent in _agents_in(bot):
        if isinstance(agent, TextAgent):
            found.append(agent)
        elif isinstance(agent, BotAgent):
            found += _text_agents_in(agent.bot)
    return found


def _values_of(bot: Any, game: Game) -> dict[int, float]:
    legal = game.legal_actions()
    values = dict(bot.action_values(game))
    for action in values.keys() - legal:
        raise AnachronyError(f"action_values: {action!r:.60} is not a legal action's id")
    return values


class ClassAgent(BotAgent):
    """A user's class, or its name as `module:Class` or `file.py:Class`.

    It pickles without its bot, so that another process imports the code and makes its own.
    """

    def __init__(
        self, source: str | NamedCode | type, seed: int | None = 0, /, **options: Any
    ) -> None:
        Agent.__init__(self, seed)
        self.name = source.__name__ if isinstance(source, type) else str(source)
        self._source = NamedCode(source) if isinstance(source, str) else source
        self._options = options
        self._seed = self.next_seed() if seed is None else seed
        self._look_at(self.bot)

    @cached_property
    def bot(self) -> Any:
        """After unpickling it is made when first used, so that a Ray worker reports any error."""
        return self._create(self._seed)

    @property
    def _class(self) -> type:
        return self._source if isinstance(self._source, type) else self._source.found_class

    def _create(self, seed: int) -> Any:
        kind = self._class
        if not any(_has_method(kind, name) for name in (*WAYS, "evaluate", "values")):
            raise AnachronyError(
                f"{self.name}: the class needs a method act(self, game), act_batch(self, batch), "
                "decide(self, batch) or evaluate(self, observations, masks). A torch module plays "
                f"with its weights, as in RUN,network={self.name}"
            )
        seeded = {"seed": seed} if "seed" in inspect.signature(kind).parameters else {}
        try:
            bot = kind(**seeded, **self._options)
        except (Exception, SystemExit) as error:
            raise AnachronyError(f"{self.name} could not be created: {error!r}") from error
        return bot if way_of(bot) else _plain_agent(bot, seed)

    def _new_bot(self, seed: int) -> Any:
        bot = self._create(seed)
        if self.is_remote:
            for new, first in zip(_text_agents_in(bot), _text_agents_in(self.bot), strict=False):
                new.count_with(first)
        return bot

    def _description(self) -> str:
        return source_of(self._class) + json.dumps(
            self._options, sort_keys=True, default=checksum_in
        )

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("bot", "_valuer")}

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other
