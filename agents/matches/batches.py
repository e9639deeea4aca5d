"""Plays a group of games side by side, and asks an agent for its moves in all of them at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from time import thread_time
from typing import Any, Self, TypeAlias

import numpy as np

from agents.base import Agent, AgentUnavailableError, observation_of, seed_from
from agents.matches.groups import Group
from agents.matches.referee import LiveGame, PlayedGame, Referee, describe, private_seed
from agents.matches.threads import Abandoned
from anachrony_env import BatchEnv, Game
from anachrony_env.native.record import Int64s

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
    batched: frozenset[str]
    """The agents that are asked for batches."""
    batch_size: int

    @classmethod
    def of(cls, referee: Referee, batch_size: int) -> Self:
        """A time limit is for one move, which a batch's time says nothing about."""
        if batch_size == 1 or referee.time_limit is not None:
            return cls(referee, frozenset(), 1)
        batched = frozenset(
            name
            for name, agent in referee.agents.items()
            if agent.prefers_batches and agent.fallbacks is None  # each seat counts its own
        )
        return cls(referee, batched, batch_size)

    def group_size(self, names: frozenset[str]) -> int:
        singly = names - self.batched
        # A language model's games are dear, and a run that stops loses its unfinished groups.
        if singly == names or any(self.referee.agents[n].fallbacks is not None for n in singly):
            return 1
        has_copies = any(self.referee.agents[name].has_memory for name in singly)
        return min(self.batch_size, MAX_COPIES) if has_copies else self.batch_size

    def play(self, group: Group, stopped: Callable[[], bool] = bool) -> Iterator[PlayedGame]:
        """Each game as it ends."""
        number, scheduled = group[0]
        if self.batched.isdisjoint(scheduled.lineup):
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
        self, referee: Referee, batched: frozenset[str], stopped: Callable[[], bool]
    ) -> None:
        self._referee, self._batched, self._stopped = referee, batched, stopped
        self._players: dict[_Mover, Agent] = {}
        self._streams: dict[tuple[LiveGame, int], np.random.Generator] = {}
        self._errors: dict[str, str] = {}

    def play(self, group: Group) -> Iterator[PlayedGame]:
        ready = [LiveGame(number, scheduled) for number, scheduled in group]
        agents = self._referee.agents
        seated = {n: a for n, a in agents.items() if n not in self._batched}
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
            seat: (name, lineup[:seat].count(name) if self._referee.agents[name].has_memory else 0)
            for seat, name in enumerate(lineup)
            if name in self._batched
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
        seeds = np.array([self._next_seed(live) for live in shown])
        try:
            player = self._player(mover, next(iter(shown)))
            batch = BatchEnv.from_games(shown.values(), observation=observation_of(player))
            player.seed_games(seeds)
            return dict(zip(shown, player.act_batch(batch).tolist(), strict=True))
        except AgentUnavailableError:
            raise
        except (Exception, SystemExit) as error:
            cause = describe(error)
        alone = {
            live: live.attempt(self._ask_alone, mover, live, game, seed)
            for (live, game), seed in zip(shown.items(), seeds[:, None], strict=True)
        }
        if not any(live.failure for live in shown):
            self._errors.setdefault(mover[0], cause)
        return {live: action for live, action in alone.items() if not live.failure}

    def _ask_alone(self, mover: _Mover, live: LiveGame, shown: Game, seed: Int64s) -> int:
        if self._stopped():
            raise Abandoned
        player = self._player(mover, live)
        player.seed_games(seed)
        action = player.act(shown)
        live.game.clone().step(action)  # an answer that is no move fails this game here
        return action

    def _next_seed(self, live: LiveGame) -> int:
        """What the seat's own copy of the agent would draw, if the game were played alone."""
        seat = live.turn.seat
        if (live, seat) not in self._streams:
            seed = private_seed(live.scheduled.seed, seat)
            self._streams[live, seat] = np.random.default_rng(seed)
        return seed_from(self._streams[live, seat])

    def _player(self, mover: _Mover, live: LiveGame) -> Agent:
        """The copy of an agent that the group's games share."""
        if mover not in self._players:
            seed = private_seed(live.scheduled.seed, live.turn.seat)
            self._players[mover] = self._referee.agents[mover[0]].with_seed(seed)
        return self._players[mover]
