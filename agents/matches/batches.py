"""Plays a group of games side by side, and asks an agent for its moves in all of them at once."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from time import thread_time

import numpy as np

from agents.base import Agent, observation_of
from agents.matches.live import MOVES, LiveGame, Terms, describe
from agents.matches.schedules import private_seed
from agents.matches.threads import check_wanted
from agents.search.cores import one_core
from anachrony_env import BatchEnv, IllegalActionError
from anachrony_env.native.record import Int64s
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.state import State

_ALONE = -1
"""In place of a mover: the game has its own copy of that seat's agent."""
_ENDED = -2


class LiveGroup:
    """A mover is the copy of a batched agent that the games share.

    An agent with a memory has a mover for each of its seats in a game.
    """

    def __init__(
        self,
        games: Sequence[LiveGame],
        agents: Mapping[str, Agent],
        batched: Collection[str],
        terms: Terms,
    ) -> None:
        self.errors: dict[str, str] = {}
        """Each agent's first error on a batch, where it failed on none of those games alone."""
        self._games = games
        self._agents = agents
        self._unbatched = {name: agent for name, agent in agents.items() if name not in batched}
        self._terms = terms
        self._batch = BatchEnv.from_games(live.game for live in games)
        self._out = self._batch.observe()
        self._redraws = np.array([live.redraw for live in games])
        self._seconds = np.array([live.seconds for live in games])
        self._players: dict[int, Agent] = {}
        self._seeds: list[dict[int, Iterator[int]]] = [{} for _ in games]
        self._movers = np.full((len(games), MAX_SEATS), _ALONE)
        movers: dict[tuple[str, int], int] = {}
        for row, live in enumerate(games):
            # The game and the batch share their bytes, so either can make a move.
            live.game.state = State.from_buffer(self._batch.states[row])
            live.seconds = self._seconds[row]
            for seat, name in enumerate(lineup := live.scheduled.lineup):
                if name in batched:
                    copy = lineup[:seat].count(name) if agents[name].has_memory else 0
                    self._movers[row, seat] = movers.setdefault((name, copy), len(movers))
                    seeds = _move_seeds(private_seed(live.scheduled.seed, seat))
                    self._seeds[row][seat] = islice(seeds, live.moves_by(seat), None)
        self._names = [name for name, _ in movers]

    def play(self) -> Iterator[LiveGame]:
        """Each game as it ends or fails."""
        for row, live in enumerate(self._games):
            self._attempt(row, live.seat_players, self._unbatched)
        has_logs = any(live.log for live in self._games)
        rows = np.arange(len(self._games))
        while len(rows):
            check_wanted()
            seats = self._batch.seats[rows]
            due = np.where(seats < 0, _ENDED, self._movers[rows, seats])
            if due.min() >= 0:
                busiest = int(np.bincount(due).argmax())
                self._move(busiest, rows[due == busiest], seats[due == busiest], has_logs)
                continue
            for row in rows[due == _ALONE].tolist():
                self._attempt(row, self._games[row].play_on)
            yield from (self._games[row] for row in rows[due == _ENDED].tolist())
            rows = rows[due != _ENDED]

    def _attempt(self, row: int, work: Callable[..., None], *arguments: object) -> None:
        self._games[row].attempt(work, *arguments)
        if self._games[row].failure:
            self._movers[row] = _ENDED

    @one_core()
    def _move(self, mover: int, rows: Int64s, seats: Int64s, has_logs: bool) -> None:
        """If the batch raises an error, each game is asked alone, so only those at fault fail."""
        clock = thread_time()
        turns = list(zip(rows.tolist(), seats.tolist(), strict=True))
        seeds = np.array([next(self._seeds[row][seat]) for row, seat in turns])
        try:
            actions = self._ask(mover, rows, seats, seeds)
        except (Exception, SystemExit) as error:
            if not self._terms.forgives(error):
                raise
            for (row, seat), seed in zip(turns, seeds[:, None], strict=True):
                self._attempt(row, self._ask_alone, mover, self._games[row], seat, seed)
            if not any(self._games[row].failure for row in rows):
                self.errors.setdefault(self._names[mover], describe(error))
        else:
            if has_logs or not self._step(rows, seats, actions):
                for (row, seat), action in zip(turns, actions.tolist(), strict=True):
                    self._games[row].start_turn(seat)
                    self._attempt(row, self._games[row].move, action)
        self._seconds[rows, seats] += (thread_time() - clock) / len(rows)

    def _ask(self, mover: int, rows: Int64s, seats: Int64s, seeds: Int64s) -> Int64s:
        games = [self._games[row] for row in rows.tolist()]
        made = np.array([len(live.moves) for live in games])
        longest = made.argmax()
        games[longest].start_turn(int(seats[longest]))  # raises if it has gone on too long
        player = self._player(mover, games[0], int(seats[0]))
        shown = self._batch.take(rows, observation_of(player))
        if not self._terms.for_training:
            shown = shown.determinize(self._redraws[rows] + made)
        player.seed_games(seeds)
        if not (self._terms.action_values and player.has_action_values):
            return player.act_batch(shown)
        decision = player.decide(shown)
        for row, live in enumerate(games):
            live.note_values(decision.values_in(row))
        return decision.actions

    def _step(self, rows: Int64s, seats: Int64s, actions: Int64s) -> bool:
        """Make all the moves in one call, or none of them if one is illegal."""
        chosen = np.zeros(len(self._games), np.bool_)
        chosen[rows] = True
        spread = np.zeros(len(self._games), np.int64)
        spread[rows] = actions
        with suppress(IllegalActionError):
            self._batch.play(spread, self._out, chosen)
            moves = zip(rows.tolist(), seats.tolist(), actions.tolist(), strict=True)
            for row, seat, action in moves:
                self._games[row].moves.append(MOVES[seat][action])
            return True
        return False

    def _ask_alone(self, mover: int, live: LiveGame, seat: int, seed: Int64s) -> None:
        check_wanted()
        live.start_turn(seat)
        player = self._player(mover, live, seat)
        player.seed_games(seed)
        live.ask(player)

    def _player(self, mover: int, live: LiveGame, seat: int) -> Agent:
        if mover not in self._players:
            seed = private_seed(live.scheduled.seed, seat)
            self._players[mover] = self._agents[self._names[mover]].with_seed(seed)
        return self._players[mover]


def _move_seeds(seed: int) -> Iterator[int]:
    """What a seat's own copy of an agent would draw, if the game were played alone."""
    agent = Agent(seed)
    return chain.from_iterable(iter(lambda: agent.next_seeds(128).tolist(), None))
