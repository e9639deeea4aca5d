"""Plays a group of games side by side, and asks an agent for its moves in all of them at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from time import thread_time
from typing import Any, Self, TypeAlias

from agents.base import AgentUnavailableError, ask_for_batch, observation_of
from agents.batching import Batching, batching_of
from agents.custom import BotAgent, bot_of, move_of
from agents.matches.groups import Group
from agents.matches.referee import LiveGame, PlayedGame, Referee, describe, private_seed
from agents.matches.threads import Abandoned
from anachrony_env import BatchEnv, Game

MAX_COPIES = 16
"""The size of a group in which each game has its own copy of a user's bot, weights and all."""

_Mover: TypeAlias = tuple[str, int]
"""An agent's name, and which of its seats in a game. Two seats must not share a bot's memory."""


class BatchWarning(UserWarning):
    """An agent raised an error on a batch of games, though on none of them alone."""


@dataclass(frozen=True)
class GroupReferee:
    """A result depends only on its `Group`, so any thread or machine can play it."""

    referee: Referee
    batched: Mapping[str, Batching]
    """The agents that are asked for batches."""
    batch_size: int

    @classmethod
    def of(cls, referee: Referee, batch_size: int) -> Self:
        """A time limit is for one move, which a batch's time says nothing about."""
        if batch_size == 1 or referee.time_limit is not None:
            return cls(referee, {}, 1)
        kinds = {
            name: batching_of(bot_of(agent))
            for name, agent in referee.agents.items()
            if agent.fallbacks is None  # each seat's own copy counts them
        }
        return cls(referee, {n: k for n, k in kinds.items() if k is not Batching.NONE}, batch_size)

    def group_size(self, names: frozenset[str]) -> int:
        singly = names - self.batched.keys()
        # A language model's games are dear, and a run that stops loses its unfinished groups.
        if singly == names or any(self.referee.agents[n].fallbacks is not None for n in singly):
            return 1
        has_copies = any(isinstance(self.referee.agents[name], BotAgent) for name in singly)
        return min(self.batch_size, MAX_COPIES) if has_copies else self.batch_size

    def play(self, group: Group, stopped: Callable[[], bool] = bool) -> Iterator[PlayedGame]:
        """Each game as it ends."""
        number, scheduled = group[0]
        if self.batched.keys().isdisjoint(scheduled.lineup):
            yield self.referee.play(number, scheduled, stopped)
        else:
            self.referee.compile_for(scheduled.lineup)
            yield from _LiveGroup(self.referee, self.batched, stopped).play(group)

    def play_all(
        self, groups: Iterable[Group]
    ) -> tuple[list[PlayedGame], AgentUnavailableError | None]:
        """The games that ended, and the error if one ended the job."""
        ended: list[PlayedGame] = []
        try:
            for group in groups:
                ended += self.play(group)
        except AgentUnavailableError as error:
            return ended, error
        return ended, None


class _LiveGroup:
    def __init__(
        self, referee: Referee, batched: Mapping[str, Batching], stopped: Callable[[], bool]
    ) -> None:
        self._referee, self._batched, self._stopped = referee, batched, stopped
        self._bots: dict[_Mover, Any] = {}
        self._errors: dict[str, str] = {}

    def play(self, group: Group) -> Iterator[PlayedGame]:
        ready = [LiveGame(number, scheduled) for number, scheduled in group]
        agents = self._referee.agents
        seated = {n: a for n, a in agents.items() if self._batched.get(n) is not Batching.ACT_BATCH}
        movers = {live: self._movers(live.scheduled.lineup) for live in ready}
        singly = {
            live: {*range(len(live.scheduled.lineup))} - movers[live].keys() for live in ready
        }
        for live in ready:
            live.attempt(live.seat_players, seated)
        waiting: dict[_Mover, list[LiveGame]] = defaultdict(list)
        while True:
            for live in ready:
                if not live.failure and live.game.seat in singly[live]:
                    live.attempt(live.play_on, singly[live], self._stopped)
                if live.failure or (seat := live.game.seat) < 0:
                    yield self._referee.report(live)._replace(batch_errors=(*self._errors.items(),))
                else:
                    waiting[movers[live][seat]].append(live)
            if not waiting:
                return
            if self._stopped():
                raise Abandoned
            busiest = max(waiting, key=lambda mover: len(waiting[mover]))
            ready = waiting.pop(busiest)
            self._move(busiest, ready)

    def _movers(self, lineup: Sequence[str]) -> dict[int, _Mover]:
        return {
            seat: (name, lineup[:seat].count(name) if kind is Batching.ACT_BATCH else 0)
            for seat, name in enumerate(lineup)
            if (kind := self._batched.get(name))
        }

    def _move(self, mover: _Mover, games: Sequence[LiveGame]) -> None:
        """Make one move in each game. They share the time that it takes."""
        clock = thread_time()
        shown = {live: game for live in games if (game := live.attempt(live.shown, live.game.seat))}
        if shown:
            for live, action in self._actions(mover, shown).items():
                live.attempt(live.move, action)
        share = (thread_time() - clock) / len(games)
        for live in games:
            live.seconds[live.turn.seat] += share

    def _actions(self, mover: _Mover, shown: Mapping[LiveGame, Game]) -> dict[LiveGame, Any]:
        """If the batch raises an error, each game is asked alone, so only those at fault fail."""
        name, _ = mover
        is_each = self._batched[name] is Batching.ACT_EACH
        rngs = [self._bot(mover, live).rng for live in shown] if is_each else []
        before = [rng.bit_generator.state for rng in rngs]
        try:
            bot = self._bot(mover, next(iter(shown)))
            batch = BatchEnv.from_games(shown.values(), observation=observation_of(bot))
            actions = bot.act_each(batch, rngs).tolist() if is_each else ask_for_batch(bot, batch)
            return dict(zip(shown, actions, strict=True))
        except AgentUnavailableError:
            raise
        except (Exception, SystemExit) as error:
            cause = describe(error)
        for rng, state in zip(rngs, before, strict=True):
            rng.bit_generator.state = state
        alone = {live: live.attempt(self._ask_alone, mover, live, shown[live]) for live in shown}
        if not any(live.failure for live in shown):
            self._errors.setdefault(name, cause)
        return {live: action for live, action in alone.items() if not live.failure}

    def _ask_alone(self, mover: _Mover, live: LiveGame, shown: Game) -> int:
        if self._stopped():
            raise Abandoned
        return move_of(self._bot(mover, live), shown)

    def _bot(self, mover: _Mover, live: LiveGame) -> Any:
        """The game's own copy of the agent, or else the one that the group's games share."""
        seat = live.turn.seat
        if seat in live.players:
            return bot_of(live.players[seat])
        if mover not in self._bots:
            agent, seed = self._referee.agents[mover[0]], private_seed(live.scheduled.seed, seat)
            make = agent.copy_of_bot if isinstance(agent, BotAgent) else agent.with_seed
            self._bots[mover] = make(seed)
        return self._bots[mover]
