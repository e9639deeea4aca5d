"""One game in play. An agent sees only copies of it, whose secrets are redrawn."""

import traceback
from array import array
from collections.abc import Callable, Mapping, Sequence
from math import inf
from pathlib import Path
from time import monotonic, thread_time
from typing import NamedTuple

import numpy as np

from agents.asking import chosen_id
from agents.base import Agent, AgentUnavailableError, CompiledSeats
from agents.matches.schedules import ScheduledGame, private_seed
from agents.matches.threads import check_wanted
from agents.search.cores import one_core
from agents.transcripts import Transcript
from anachrony_env import AnachronyError, Game, GameLog, IllegalActionError
from anachrony_env.encoding.actions import MOVE_IDS
from anachrony_env.io.spelling import printable
from anachrony_env.records import MAX_NAME
from anachrony_env.rules.names import MAX_SEATS

MAX_MOVES = 5_000
"""Several times the longest real game, so that an agent that goes round in circles is stopped."""
SETUP_SECONDS = 60
"""Under a time limit, making a game's agent may take this much longer than a move."""
MOVES = [[(seat, action) for action in range(len(MOVE_IDS))] for seat in range(MAX_SEATS)]
"""All games share these pairs, since new ones would keep the garbage collector busy."""


class Terms(NamedTuple):
    """How each game of a run is played."""

    time_limit: float = inf
    """For one move, in seconds on the clock."""
    action_values: bool = False
    """Whether agents are asked for their values of the actions too."""
    for_training: bool = False
    """An agent's error is raised, and in a batch each agent redraws the secrets by itself."""

    def forgives(self, error: BaseException) -> bool:
        """A service that is out of reach says nothing about an agent's play, so it ends the run."""
        return not self.for_training and not isinstance(error, AgentUnavailableError)


class Turn(NamedTuple):
    """The seat that a failure now would count against, and when it runs out of time."""

    seat: int
    moves: int
    deadline: float = inf


class GameSoFar(NamedTuple):
    """What it takes to play on in a game that another process began."""

    actions: Sequence[int]
    seconds: Sequence[float]


class TimeLimitError(AnachronyError):
    """An agent took too long."""

    def __init__(self, limit: float, turn: Turn) -> None:
        super().__init__(f"no move within the time limit of {limit:g} s")
        self.turn = turn


class LiveGame:
    """Another thread may call `check_clock` and `so_far`."""

    def __init__(self, number: int, scheduled: ScheduledGame, terms: Terms) -> None:
        self.number = number
        self.scheduled = scheduled
        self.game = Game(scheduled.config, scheduled.seed, "numba")
        self.players: dict[int, Agent] = {}
        """By seat, the agents that are asked for one move at a time."""
        self.moves: list[tuple[int, int]] = []
        """Each move's seat and action."""
        self.action_values = array("f")
        """Three numbers for each value that was given: the move, the action and the value."""
        self.fallback_moves: list[int] = []
        self.seconds = np.zeros(len(scheduled.lineup))
        self.failure: tuple[Turn, str] | None = None
        self.log: GameLog | None = None
        self.transcripts: dict[int, Transcript] = {}
        self.redraw = private_seed(scheduled.seed, -1)
        """Move `n` is chosen in a copy whose secrets are drawn from this seed plus `n`."""
        self._terms = terms
        self._turn = Turn(0, 0)
        self._valuers: dict[int, Agent] = {}
        self._autoplay: dict[int, CompiledSeats] = {}

    def so_far(self) -> GameSoFar:
        return GameSoFar([action for _, action in self.moves.copy()], self.seconds.tolist())

    def catch_up(self, earlier: GameSoFar) -> None:
        for action in earlier.actions:
            self.start_turn(self.game.seat)
            self.move(action)
        self.seconds[:] = earlier.seconds

    def moves_by(self, seat: int) -> int:
        return sum(mover == seat for mover, _ in self.moves)

    def attempt(self, work: Callable[..., None], *arguments: object) -> None:
        """An error fails this game, and counts against the seat whose turn it is."""
        try:
            work(*arguments)
        except (Exception, SystemExit) as error:
            if not self._terms.forgives(error):
                raise
            turn = error.turn if isinstance(error, TimeLimitError) else self._turn
            self.failure = turn, describe(error)

    def seat_players(self, agents: Mapping[str, Agent]) -> None:
        """Each seat gets a copy of its agent, if that is among these."""
        lineup = self.scheduled.lineup
        for seat, name in enumerate(lineup):
            if name in agents:
                self._turn = Turn(seat, 0, monotonic() + self._terms.time_limit + SETUP_SECONDS)
                player = agents[name].with_seed(private_seed(self.scheduled.seed, seat))
                self.players[seat] = player
                if self.moves:  # each move that it caught up with has used one seed
                    player.next_seeds(self.moves_by(seat))
                if transcript := player.start_transcript():
                    self.transcripts[seat] = transcript
        self.log = GameLog.for_agents(self.players.values())
        if self.log is None and self._terms.time_limit == inf and not self._terms.action_values:
            for name in agents.keys() & lineup:
                own = {seat: self.players[seat] for seat in self.players if lineup[seat] == name}
                if autoplay := agents[name].autoplay(own, MAX_MOVES):
                    self._autoplay |= dict.fromkeys(own, autoplay)

    def play(self, agents: Mapping[str, Agent]) -> None:
        self.seat_players(agents)
        self.play_on()

    @one_core()
    def play_on(self) -> None:
        """Play for as long as one of its own `players` is to move."""
        seat = self.game.seat
        clock = thread_time()
        while seat in self.players:
            check_wanted()
            if seat in self._autoplay and (made := len(self.moves)) < MAX_MOVES:
                self._turn = Turn(seat, made)
                for mover, action in self._autoplay[seat].play(self.game, self.redraw, made):
                    self.moves.append(MOVES[mover][action])
            else:
                self.start_turn(seat)
                self.ask(self.players[seat])
            # This clock ignores other threads, but is too slow to read at every move.
            if (following := self.game.seat) != seat or len(self.moves) % 16 == 0:
                now = thread_time()
                self.seconds[seat] += now - clock
                clock = now
                seat = following

    def start_turn(self, seat: int) -> None:
        self._turn = Turn(seat, len(self.moves), monotonic() + self._terms.time_limit)
        if len(self.moves) == MAX_MOVES:
            raise IllegalActionError(f"the game is not over after {MAX_MOVES:,} moves")

    def ask(self, player: Agent) -> None:
        """Make the move that this agent chooses for the turn that has started."""
        seat, made, _ = self._turn
        shown = self.game.determinize(seat, self.redraw + made)
        if self.log:
            self.log.tell(player, seat)
        fallbacks = player.fallbacks
        if not (self._terms.action_values and player.has_action_values):
            action = player.act(shown)
        elif player.has_memory:  # a second copy gives the values, so that no move changes
            if seat not in self._valuers:
                self._valuers[seat] = player.with_seed(private_seed(self.scheduled.seed, seat))
            self.note_values(self._valuers[seat].action_values(shown))
            action = player.act(shown)
        else:
            decision = player.decide(player.batch_of(shown))
            self.note_values(decision.values_in(0))
            action = int(decision.actions[0])
        self.check_clock()
        if fallbacks is not None and player.fallbacks != fallbacks:
            self.fallback_moves.append(made)
        self.move(action)

    def note_values(self, values: Mapping[int, float]) -> None:
        """Most actions have no value, so whole rows would take far more memory."""
        for action, value in values.items():
            self.action_values.extend((len(self.moves), action, value))

    def move(self, action: int) -> None:
        if self.log:
            self.log.add(self.game, action)
        self.game.step(action)
        self.moves.append((self._turn.seat, chosen_id(action)))

    def check_clock(self) -> None:
        # In this order, a move that ends in between is not held against the next one.
        now = monotonic()
        turn = self._turn
        if now > turn.deadline:
            raise TimeLimitError(self._terms.time_limit, turn)


def describe(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}"
    if isinstance(error, IllegalActionError | TimeLimitError):
        return printable(text[:MAX_NAME])
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return printable(f"{text:.400} ({Path(frame.filename).name}, line {frame.lineno})"[:MAX_NAME])
