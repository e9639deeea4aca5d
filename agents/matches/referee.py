"""Plays a group of games, and says how each one ended."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from time import monotonic
from typing import NamedTuple

from agents.base import ROWS_PER_CALL, Agent
from agents.matches.batches import LiveGroup
from agents.matches.groups import Group
from agents.matches.live import GameSoFar, LiveGame, Terms
from agents.matches.luck import luck_in
from agents.matches.machines import this_machine
from agents.matches.outcomes import Failure, GameResult, SeatLuck
from agents.matches.schedules import GameKey, ScheduledGame
from agents.matches.scoring import forfeit_seats, game_result
from agents.matches.threads import watched
from agents.transcripts import Transcript
from agents.units import UNITS
from agents.value import ValueAgent
from anachrony_env import Game, action_name
from anachrony_env.arguments import MAX_THREADS, real_number, thread_count, whole_number
from anachrony_env.episodes.game_log import log_receiver
from anachrony_env.records import GameRecord

BATCH_SIZE = 256
MAX_COPIES = 16
"""The size of a group in which each game has its own copy of a user's bot, weights and all."""
MOVES_PER_FALLBACK = 10
"""With fewer, a seat's result says too little about its agent, and the game fails."""


class PlayedGame(NamedTuple):
    """A `LiveGame` that has ended, in a form that pickles."""

    scheduled: ScheduledGame
    result: GameResult | Failure
    actions: list[int]
    action_values: Sequence[float]
    fallback_moves: list[int]
    seconds: list[float]
    """The CPU time of the moves, by seat. One seat may bear that of its agent's other seats."""
    record: str | None
    batch_errors: dict[str, str]
    luck: tuple[SeatLuck, ...]
    transcripts: dict[int, Transcript]
    machine: dict[str, str]


class Referee:
    """A result depends only on its `Group`, so any thread or machine can play it.

    Args:
        agents: The agents by name.
        time_limit: Seconds for one move. A batch's time says nothing of that, so there are none.
        batch_size: The most games in a batch.
        records: Whether each game gets its record.
        action_values: Whether the agents' values of the actions are kept.
        transcripts: Whether text agents' calls are kept.
        judge: The network that works out each game's luck, if that is wanted.
        for_training: Whether agents' errors are raised, and a batch comes without a redraw.
    """

    def __init__(
        self,
        agents: Mapping[str, Agent],
        time_limit: float | None = None,
        batch_size: int | None = None,
        *,
        records: bool = False,
        action_values: bool = False,
        transcripts: bool = False,
        judge: ValueAgent | None = None,
        for_training: bool = False,
    ) -> None:
        if time_limit is not None:
            time_limit = real_number("time_limit", time_limit, 1e-6, 1e6)
        size = BATCH_SIZE if batch_size is None else batch_size
        size = whole_number("batch_size", size, 1, ROWS_PER_CALL)
        self.agents = agents
        self.time_limit = time_limit
        self.batch_size = 1 if time_limit else size
        self.copies: Mapping[str, Sequence[Sequence[Agent]]] = {}
        """For some agents, by setup, the copies that take the seeds in turn in their place."""
        self.begun: Mapping[GameKey, GameSoFar] = {}
        """The games that an earlier run left in play."""
        self._in_play: dict[int, tuple[float, list[LiveGame]]] = {}
        self._records = records
        self._transcripts = transcripts
        self._judge = judge
        self._terms = Terms(time_limit or inf, action_values, for_training)
        self._batched = {name for name, agent in agents.items() if self._gets_batches(agent)}

    def _gets_batches(self, agent: Agent) -> bool:
        # A log and a count of fallbacks belong to one seat of one game.
        if self.batch_size == 1 or log_receiver(agent) or agent.fallbacks is not None:
            return False
        if agent.prefers_batches:
            return True
        # Values come from `decide`, which is slow on one game. But to batch for their sake would
        # change the batches of the other agents, and so perhaps their moves.
        is_free = not any(other.prefers_batches for other in self.agents.values())
        gives_values = self._terms.action_values and agent.has_action_values
        return is_free and gives_values and not agent.has_memory

    def group_size(self, names: frozenset[str]) -> int:
        alone = [self.agents[name] for name in names - self._batched]
        # A language model's games are dear, and a run that stops loses its unfinished groups.
        if len(alone) == len(names) or any(agent.is_remote for agent in alone):
            return 1
        has_copies = any(agent.has_memory for agent in alone)
        return min(self.batch_size, MAX_COPIES) if has_copies else self.batch_size

    def threads(self, wanted: int | None) -> int:
        """Bots in Python take turns with the interpreter, which would use up their time limit."""
        if wanted is not None:
            return thread_count(wanted)
        holds_gil = not all(agent.releases_gil for agent in self.agents.values())
        calls = sum(agent.concurrency or 0 for agent in self.agents.values())
        usual = 1 if self.time_limit and holds_gil else thread_count(None)
        return max(usual, min(calls, MAX_THREADS))

    def players_of(self, game: ScheduledGame) -> dict[str, Agent]:
        players = dict(self.agents)
        for name, by_setup in self.copies.items():
            players[name] = by_setup[game.setup][game.seed % len(by_setup[game.setup])]
        return players

    def is_batched(self, lineup: Iterable[str]) -> bool:
        return not self._batched.isdisjoint(lineup)

    def _can_play_on(self, lineup: Iterable[str]) -> bool:
        """An agent that remembers its game cannot take it up in the middle."""
        alone = [self.agents[name] for name in lineup if name not in self._batched]
        return not any(agent.has_memory or log_receiver(agent) for agent in alone)

    def long_games(self, seconds: float) -> dict[GameKey, GameSoFar]:
        """All games of the groups that have been in play for so long. Any thread may ask."""
        return {
            live.scheduled.key: live.so_far()
            for since, games in self._in_play.copy().values()
            if monotonic() - since > seconds
            for live in games
        }

    def play(self, group: Group) -> Iterator[PlayedGame]:
        """Each game as it ends."""
        games = [LiveGame(number, scheduled, self._terms) for number, scheduled in group]
        lineup = games[0].scheduled.lineup
        players = self.players_of(games[0].scheduled)
        # Compiling must not count towards the first move's time.
        for name in lineup:
            players[name].prepare()
        if self._can_play_on(lineup):
            for live in games:
                if earlier := self.begun.get(live.scheduled.key):
                    live.catch_up(earlier)
            self._in_play[games[0].number] = monotonic(), games
        try:
            if self.is_batched(lineup):
                together = LiveGroup(games, players, self._batched, self._terms)
                yield from (self._report(live, together.errors) for live in together.play())
            else:
                yield from (self._play_alone(live, players) for live in games)
        finally:
            self._in_play.pop(games[0].number, None)

    def _play_alone(self, live: LiveGame, players: Mapping[str, Agent]) -> PlayedGame:
        if self.time_limit is None:
            live.attempt(live.play, players)
        else:
            for unit in UNITS:  # a user's bot may use any of them inside
                unit.load()
            live.game.determinize(0, 0)
            live.attempt(watched, partial(live.play, players), live.check_clock)
        return self._report(live, {})

    def _report(self, live: LiveGame, batch_errors: Mapping[str, str]) -> PlayedGame:
        config, seed, lineup, _ = live.scheduled
        moves = live.moves[: live.failure[0].moves] if live.failure else live.moves
        actions = [action for _, action in moves]
        record = None
        luck: tuple[SeatLuck, ...] = ()
        if self._records or self._judge:
            record = GameRecord.from_actions(config, seed, actions, lineup)
            # A failed game has its luck too, or else a bot could fail whenever it was unlucky.
            luck = luck_in(record, self._judge).by_seat() if self._judge else ()
        return PlayedGame(
            scheduled=live.scheduled,
            result=_outcome(live, moves),
            actions=actions,
            action_values=live.action_values,
            fallback_moves=live.fallback_moves,
            seconds=live.seconds.tolist(),
            record=record.to_json() if record and self._records else None,
            batch_errors=dict(batch_errors),
            luck=luck,
            transcripts=live.transcripts.copy() if self._transcripts else {},
            machine=this_machine(),
        )


def _outcome(live: LiveGame, moves: Sequence[tuple[int, int]]) -> GameResult | Failure:
    config, seed, lineup, _ = live.scheduled
    game = live.game
    if live.failure:  # it is played again, since an abandoned thread may still hold the live game
        game = Game(config, seed, "numba")
        for _, action in moves:
            game.step(action)
    transcripts = live.transcripts.copy()
    tallies = {seat: transcript.usage for seat, transcript in transcripts.items()}
    for seat, player in live.players.copy().items():
        if player.fallbacks is not None:
            tallies[seat] = {"fallbacks": player.fallbacks, **tallies.get(seat, {})}
    result = game_result(live.number, live.scheduled, game, moves, tallies)
    offenders = [live.failure[0].seat] if live.failure else _fell_back_too_often(result)
    for transcript in transcripts.values():
        transcript.finish(game, failed=bool(offenders))
    if live.failure:
        cause = live.failure[1]
    elif offenders:
        counts = result.seats[offenders[0]].counts
        cause = (
            f"{counts['fallbacks']} of its {counts['moves']} moves were fallbacks, "
            f"and at most one in {MOVES_PER_FALLBACK} may be"
        )
    else:
        return result
    return Failure(
        number=live.number,
        seed=seed,
        agent=lineup[offenders[0]],
        seat=offenders[0],
        error=cause,
        config=game.config.to_dict(),
        actions=tuple(action_name(action) for _, action in moves),
        forfeit=replace(result, seats=forfeit_seats(game, result.seats, offenders), forfeited=True),
    )


def _fell_back_too_often(game: GameResult) -> list[int]:
    """Those seats, the worst first."""
    return [
        seat.seat
        for seat in sorted(game.seats, key=lambda seat: seat.own_moves or 0)
        if seat.counts.get("fallbacks", 0) * MOVES_PER_FALLBACK > seat.counts.get("moves", 0)
    ]
