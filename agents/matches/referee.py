"""Plays one game, and never lets an agent see the live one."""

import hashlib
import traceback
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path
from time import monotonic, thread_time
from typing import NamedTuple, ParamSpec, TypeVar

from agents.asking import chosen_id
from agents.base import Agent, AgentUnavailableError, Autoplay
from agents.matches.outcomes import (
    Failure,
    GameResult,
    forfeit_seats,
    revealed_tiles,
    seat_results,
)
from agents.matches.schedules import ScheduledGame
from agents.matches.threads import Abandoned, watched
from agents.units import UNITS
from anachrony_env import AnachronyError, Game, GameLog, IllegalActionError, action_name
from anachrony_env.io.plain import plain
from anachrony_env.io.spelling import printable
from anachrony_env.records import MAX_NAME, GameRecord

MAX_MOVES = 5_000
"""Several times the longest real game, so that an agent that goes round in circles is stopped."""
MOVES_PER_FALLBACK = 10
"""With fewer, a seat's result says too little about its agent, and the game fails."""
MAX_TIME_LIMIT = 10**6
SETUP_SECONDS = 60
"""Under a time limit, making a game's agent may take this much longer than a move."""

P = ParamSpec("P")
T = TypeVar("T")


class PlayedGame(NamedTuple):
    result: GameResult | Failure
    seconds: list[float]
    """The CPU time of the moves, by seat. One seat may bear that of its agent's other seats."""
    actions: list[int]
    record: str | None
    batch_errors: tuple[tuple[str, str], ...] = ()
    """An agent's name and error, where it failed on a batch but not on this game alone."""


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


class LiveGame:
    """One game in play. Another thread may call `check_clock`."""

    def __init__(self, number: int, scheduled: ScheduledGame, time_limit: float = inf) -> None:
        self.number, self.scheduled, self._limit = number, scheduled, time_limit
        self.game = Game(scheduled.config, scheduled.seed, "numba")
        self.players: dict[int, Agent] = {}
        self.moves: list[tuple[int, int]] = []
        """Each move's seat and action."""
        self.seconds = [0.0] * len(scheduled.lineup)
        self.turn = _Turn(0, 0)
        self.failure: tuple[_Turn, str] | None = None
        self._log: GameLog | None = None
        self._autoplay: dict[int, Autoplay] = {}
        self._redraw = private_seed(scheduled.seed, -1)

    def attempt(self, work: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T | None:
        """An error fails this game, and counts against the seat whose turn it is."""
        try:
            return work(*arguments, **keywords)
        except AgentUnavailableError:
            raise  # it says nothing about the agent's play, so it ends the run instead
        except (Exception, SystemExit) as error:
            turn = error.turn if isinstance(error, TimeLimitError) else self.turn
            self.failure = turn, describe(error)
            return None

    def seat_players(self, agents: Mapping[str, Agent]) -> None:
        """Each seat gets a copy of its agent, if that is among these."""
        for seat, name in enumerate(self.scheduled.lineup):
            if name in agents:
                self.turn = _Turn(seat, 0, monotonic() + self._limit + SETUP_SECONDS)
                self.players[seat] = agents[name].with_seed(private_seed(self.scheduled.seed, seat))
        self._log = GameLog.for_agents(self.players.values())
        if self._log is None and self._limit == inf:
            lineup = self.scheduled.lineup
            for name in agents.keys() & lineup:
                own = {seat: self.players[seat] for seat in self.players if lineup[seat] == name}
                if autoplay := agents[name].autoplay(own, MAX_MOVES):
                    self._autoplay |= dict.fromkeys(own, autoplay)

    def play(self, agents: Mapping[str, Agent], stopped: Callable[[], bool]) -> None:
        self.seat_players(agents)
        self.play_on(self.players, stopped)

    def play_on(self, seats: Container[int], stopped: Callable[[], bool]) -> None:
        """Play for as long as one of these seats is to move."""
        seat, clock = self.game.seat, thread_time()
        while seat in seats:
            if stopped():
                raise Abandoned
            if seat in self._autoplay and (made := len(self.moves)) < MAX_MOVES:
                self.turn = _Turn(seat, made)
                self.moves += self._autoplay[seat].play(self.game, self._redraw, made)
            else:
                shown = self.shown(seat)
                if self._log:
                    self._log.tell(self.players[seat], seat)
                action = self.players[seat].act(shown)
                self.check_clock()
                self.move(action)
            # This clock ignores other threads, but is too slow to read at every move.
            if (following := self.game.seat) != seat:
                before, clock = clock, thread_time()
                self.seconds[seat] += clock - before
                seat = following

    def shown(self, seat: int) -> Game:
        """Start the move of the seat whose turn it is, and give the copy that it may see."""
        self.turn = _Turn(seat, len(self.moves), monotonic() + self._limit)
        if len(self.moves) == MAX_MOVES:
            raise IllegalActionError(f"the game is not over after {MAX_MOVES:,} moves")
        return self.game.determinize(seat, self._redraw + len(self.moves))

    def move(self, action: int) -> None:
        if self._log:
            self._log.add(self.game, action)
        self.game.step(action)
        self.moves.append((self.turn.seat, chosen_id(action)))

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

    def play(
        self, number: int, scheduled: ScheduledGame, stopped: Callable[[], bool] = bool
    ) -> PlayedGame:
        live = LiveGame(number, scheduled, self.time_limit or inf)
        play = partial(live.play, self.agents, stopped)
        self.compile_for(scheduled.lineup)
        if self.time_limit is not None:
            live.game.determinize(0, 0)
            play = partial(watched, play, live.check_clock)
        live.attempt(play)
        return self.report(live)

    def compile_for(self, names: Iterable[str]) -> None:
        """Compiling must not count towards the first move's time."""
        for name in names:
            self.agents[name].prepare()
        if self.time_limit is not None:  # a user's bot may use any of them inside
            for unit in UNITS:
                unit.load()

    def report(self, live: LiveGame) -> PlayedGame:
        """For a game that is over or has failed."""
        number, scheduled, moves = live.number, live.scheduled, live.moves
        fallbacks = {
            seat: count
            for seat, player in list(live.players.items())
            if (count := player.fallbacks) is not None
        }
        result: GameResult | Failure
        if live.failure is None:
            result = _result(number, scheduled, live.game, moves, fallbacks)
            if offenders := _fell_back_too_often(result):
                counts = result.seats[offenders[0]].counts
                cause = (
                    f"{counts['fallbacks']} of its {counts['moves']} moves were fallbacks, "
                    f"and at most one in {MOVES_PER_FALLBACK} may be"
                )
                result = _failure(number, scheduled, moves, fallbacks, offenders, cause)
        else:
            turn, cause = live.failure
            moves = moves[: turn.moves]
            result = _failure(number, scheduled, moves, fallbacks, [turn.seat], cause)
        config, seed, lineup, _ = scheduled
        actions, record = [action for _, action in moves], None
        if self.records:
            record = GameRecord.from_actions(config, seed, actions, lineup).to_json()
        return PlayedGame(result, live.seconds, actions, record)


def _result(
    number: int,
    scheduled: ScheduledGame,
    game: Game,
    moves: Sequence[tuple[int, int]],
    fallbacks: Mapping[int, int],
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
        seats=seat_results(game, lineup, by_seat, fallbacks),
        opponent_actions=game.opponent_actions if is_solo and game.is_over else None,
    )


def _fell_back_too_often(game: GameResult) -> list[int]:
    """Those seats, the worst first."""
    return [
        seat.seat
        for seat in sorted(game.seats, key=lambda seat: seat.own_moves or 0)
        if seat.counts.get("fallbacks", 0) * MOVES_PER_FALLBACK > seat.counts.get("moves", 0)
    ]


def _failure(
    number: int,
    scheduled: ScheduledGame,
    moves: Sequence[tuple[int, int]],
    fallbacks: Mapping[int, int],
    offenders: Sequence[int],
    cause: str,
) -> Failure:
    config, seed, lineup, _ = scheduled
    seat = offenders[0]
    # It is played again, since an abandoned thread may still hold the live game.
    game = Game(config, seed, "numba")
    for _, action in moves:
        game.step(action)
    stood = _result(number, scheduled, game, moves, fallbacks)
    forfeit = replace(stood, seats=forfeit_seats(game, stood.seats, offenders), forfeited=True)
    history = tuple(action_name(action) for _, action in moves)
    return Failure(number, seed, lineup[seat], seat, cause, config.to_dict(), history, forfeit)


def describe(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}"
    if isinstance(error, IllegalActionError | TimeLimitError):
        return printable(text[:MAX_NAME])
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return printable(f"{text:.400} ({Path(frame.filename).name}, line {frame.lineno})"[:MAX_NAME])
