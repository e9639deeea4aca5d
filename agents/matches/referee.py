"""Plays one game, and never lets an agent see the live one."""

import hashlib
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path
from time import monotonic, thread_time
from typing import NamedTuple

from agents.base import Agent, chosen_id
from agents.matches.outcomes import (
    Failure,
    GameResult,
    forfeit_seats,
    printable,
    revealed_tiles,
    seat_results,
)
from agents.matches.schedules import ScheduledGame
from agents.matches.threads import Abandoned, watched
from agents.search.planner import Planner
from agents.search.unit import LOOKAHEAD
from anachrony_env import AnachronyError, Game, GameLog, IllegalActionError, action_name
from anachrony_env.io.plain import plain
from anachrony_env.records import GameRecord

MAX_MOVES = 5_000
"""Several times the longest real game, so that an agent that goes round in circles is stopped."""
MAX_TIME_LIMIT = 10**6
SETUP_SECONDS = 60
"""Under a time limit, making a game's agent may take this much longer than a move."""


class PlayedGame(NamedTuple):
    result: GameResult | Failure
    seconds: list[float]
    """The CPU time of each seat's moves."""
    actions: list[int]
    record: str | None


class _Turn(NamedTuple):
    """The seat that a failure now would count against, and when it runs out of time."""

    seat: int
    moves: int
    deadline: float = inf


class TimeLimitError(AnachronyError):
    """An agent took too long."""

    def __init__(self, limit: float, turn: _Turn) -> None:
        super().__init__(f"no move within the time limit of {limit:g} s")
        self.turn = turn


def checked_time_limit(seconds: object) -> float | None:
    limit = plain(seconds)
    if limit is not None and not (type(limit) in (int, float) and 0 < limit <= MAX_TIME_LIMIT):
        raise AnachronyError(
            f"time_limit must be seconds above 0, up to {MAX_TIME_LIMIT:,}, not {seconds!r:.60}"
        )
    return None if limit is None else float(limit)


def private_seed(seed: int, purpose: int) -> int:
    """A seed that is derived from the game's, and from which its dice cannot be worked out."""
    digest = hashlib.blake2b(f"{seed} {purpose}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 2


class _LiveGame:
    """One game in play. Another thread may call `check_clock`."""

    def __init__(self, scheduled: ScheduledGame, time_limit: float) -> None:
        self._scheduled, self._limit = scheduled, time_limit
        self.game = Game(scheduled.config, scheduled.seed, "numba")
        self.moves: list[tuple[int, int]] = []
        """Each move's seat and action."""
        self.seconds = [0.0] * len(scheduled.lineup)
        self.turn = _Turn(0, 0)

    def play(self, agents: Mapping[str, Agent], stopped: Callable[[], bool]) -> None:
        game, moves, seed, players = self.game, self.moves, self._scheduled.seed, []
        for seat, name in enumerate(self._scheduled.lineup):
            self.turn = _Turn(seat, 0, monotonic() + self._limit + SETUP_SECONDS)
            players.append(agents[name].with_seed(private_seed(seed, seat)))
        log = GameLog.for_agents(players)
        redraw, clock, first = private_seed(seed, -1), thread_time(), players[0]
        is_untimed_solo = len(players) == 1 and self._limit == inf
        if is_untimed_solo and first.built_in and isinstance(first, Planner):
            # One call for the whole game keeps the threads from queueing for the GIL.
            moves += [(0, move) for move in first.play_solo(game, redraw, MAX_MOVES)]
            self.seconds[0], clock = thread_time() - clock, thread_time()
        seat = game.seat
        while seat >= 0:
            if stopped():
                raise Abandoned
            self.turn = _Turn(seat, len(moves), monotonic() + self._limit)
            if len(moves) == MAX_MOVES:
                raise IllegalActionError(f"the game is not over after {MAX_MOVES:,} moves")
            if log:
                log.tell(players[seat], seat)
            action = players[seat].act(game.determinize(seat, redraw + len(moves)))
            self.check_clock()
            if log:
                log.add(game, action)
            game.step(action)
            moves.append((seat, chosen_id(action)))
            # This clock ignores other threads, but is too slow to read at every move.
            if (following := game.seat) != seat:
                before, clock = clock, thread_time()
                self.seconds[seat] += clock - before
                seat = following

    def check_clock(self) -> None:
        # In this order, a move that ends in between is not held against the next one.
        now, turn = monotonic(), self.turn
        if now > turn.deadline:
            raise TimeLimitError(self._limit, turn)


@dataclass(frozen=True)
class Referee:
    """A result depends only on its `ScheduledGame`, so any thread or machine can play it."""

    agents: Mapping[str, Agent]
    records: bool = False
    time_limit: float | None = None
    """For one move, in seconds on the clock."""

    def play_all(self, job: Sequence[tuple[int, ScheduledGame]]) -> list[PlayedGame]:
        return [self.play(number, scheduled) for number, scheduled in job]

    def play(
        self, number: int, scheduled: ScheduledGame, stopped: Callable[[], bool] = bool
    ) -> PlayedGame:
        config, seed, lineup, _ = scheduled
        live = _LiveGame(scheduled, self.time_limit or inf)
        play = partial(live.play, self.agents, stopped)
        plans = any(isinstance(self.agents[name], Planner) for name in lineup)
        if plans or self.time_limit is not None:
            # Compiling must not count towards the first move's time.
            LOOKAHEAD.load()
        if self.time_limit is not None:
            live.game.determinize(0, 0)
            play = partial(watched, play, live.check_clock)
        result: GameResult | Failure
        try:
            play()
        except (Exception, SystemExit) as error:
            turn = error.turn if isinstance(error, TimeLimitError) else live.turn
            moves = live.moves[: turn.moves]
            result = _failure(number, scheduled, moves, turn.seat, _describe(error))
        else:
            moves = live.moves
            result = _result(number, scheduled, live.game, moves)
        actions, record = [action for _, action in moves], None
        if self.records:
            record = GameRecord.from_actions(config, seed, actions, lineup).to_json()
        return PlayedGame(result, live.seconds, actions, record)


def _result(
    number: int, scheduled: ScheduledGame, game: Game, moves: Sequence[tuple[int, int]]
) -> GameResult:
    config, seed, lineup, setup = scheduled
    by_seat = [[move for mover, move in moves if mover == seat] for seat in range(len(lineup))]
    is_solo = config.players == 1
    return GameResult(
        *(number, seed, setup),
        difficulty=config.difficulty if is_solo else None,
        eras=max(game.era, 1),
        moves=len(moves),
        revealed=revealed_tiles(game),
        seats=seat_results(game, lineup, by_seat),
        opponent_actions=game.opponent_actions if is_solo and game.is_over else None,
    )


def _failure(
    number: int, scheduled: ScheduledGame, moves: Sequence[tuple[int, int]], seat: int, cause: str
) -> Failure:
    config, seed, lineup, _ = scheduled
    # It is played again, since an abandoned thread may still hold the live game.
    game = Game(config, seed, "numba")
    for _, action in moves:
        game.step(action)
    stood = _result(number, scheduled, game, moves)
    forfeit = replace(stood, seats=forfeit_seats(game, stood.seats, seat), forfeited=True)
    history = tuple(action_name(action) for _, action in moves)
    return Failure(number, seed, lineup[seat], seat, cause, config.to_dict(), history, forfeit)


def _describe(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}"
    if isinstance(error, IllegalActionError | TimeLimitError):
        return printable(text)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return printable(f"{text:.400} ({Path(frame.filename).name}, line {frame.lineno})")
