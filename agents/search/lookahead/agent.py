"""The agents that look to the end of their turn: `greedy`, `heuristic` and the value networks."""

import threading
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from hashlib import sha256
from typing import Self

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent, games_to_play
from agents.decision import Decision, ValueKind
from agents.networks.value.weights import NO_NETWORK
from agents.search.halving import Budget, make_budget
from agents.search.lookahead import unit
from agents.search.lookahead.leaves import LeafValue, LookaheadSettings, SeatLeaves
from agents.search.lookahead.unit import LOOKAHEAD, LOOKAHEADS_PER_CALL
from anachrony_env import BatchEnv, Game, GameConfig
from anachrony_env.native.record import NONE, Floats, Int64s
from anachrony_env.rules.names import MAX_SEATS

BREADTH = 64
_NO_VALUES = np.empty(0, np.float32)


class _ThreadsLeaves(threading.local):
    """What one move worked out speeds up the next, and never changes it."""

    def __init__(self) -> None:
        self.get = lru_cache(maxsize=8)(lambda network, components: SeatLeaves())


_LEAVES = _ThreadsLeaves()
_choose = cache(lambda: LOOKAHEAD.compiled(unit.choose))


class LookaheadAgent(Agent):
    """Plays the move that leads to the best position at the end of its turn.

    A move takes microseconds, so `act` and `act_batch` call the compiled code without `decide`.
    """

    observation = None
    value_kind = ValueKind.VP
    prefers_batches = False
    has_memory = False
    releases_gil = True
    has_action_values = True
    is_trusted = True

    def __init__(self, name: str, kind: LeafValue, seed: int | None = 0) -> None:
        super().__init__(seed)
        self.name = name
        self.network = NO_NETWORK
        self.settings = LookaheadSettings()
        self.settings.kind = kind
        self.settings.breadth = BREADTH

    @property
    def checksum(self) -> str | None:
        return sha256(bytes(self.settings)).hexdigest()

    def rollout_budget(self) -> Budget:
        # Neither the score nor the heuristic allows for the turns that a seat has left, so a
        # rollout plays on until the seat passes.
        return make_budget(candidates=8, window=99.0, turns=99, breadth=2, prior=0.0)

    def decide(self, batch: BatchEnv) -> Decision:
        decision = Decision.blank(batch)
        self._decide(batch, None, *decision)
        return decision

    def act_batch(self, batch: BatchEnv, only: NDArray[np.bool_] | None = None) -> Int64s:
        actions = np.zeros(batch.num_games, np.int64)
        self._decide(batch, only, actions, _NO_VALUES)
        return actions

    def _decide(
        self, batch: BatchEnv, only: NDArray[np.bool_] | None, actions: Int64s, values: Floats
    ) -> None:
        rows = self.checked_games(batch, only)
        seeds = self.game_seeds(batch.num_games)
        for first in range(0, len(rows), LOOKAHEADS_PER_CALL):
            LOOKAHEAD.compiled(unit.decide_rows)(
                *batch.loop_arguments(),
                self.settings,
                self.network.buffer,
                rows[first : first + LOOKAHEADS_PER_CALL],
                seeds,
                actions,
                values,
            )

    def checked_games(self, batch: BatchEnv, only: NDArray[np.bool_] | None) -> Int64s:
        for config in batch.configs:
            self.check(config)
        return games_to_play(batch, only)

    def act(self, game: Game) -> int:
        self.require_move(game)
        self.check(game.config)
        net = self.network.buffer
        leaves = self.seat_leaves(game.config)
        return _choose()(leaves, self.settings, net, game.state, game.box, self.next_seed())

    def seat_leaves(self, config: GameConfig) -> SeatLeaves:
        """The present thread's, for games with these component values."""
        return _LEAVES.get(self.network, config.printed)

    def autoplay(self, players: Mapping[int, Self], most_moves: int) -> "LookaheadSeats":
        return LookaheadSeats(self, players, most_moves)

    def prepare(self) -> None:
        LOOKAHEAD.load()


class LookaheadSeats:
    """An `Autoplay`, which also keeps a measurement's threads from queueing for the GIL."""

    def __init__(self, agent: LookaheadAgent, players: Mapping[int, Agent], most: int) -> None:
        self._agent = agent
        self._seeds = np.concatenate([player.next_seeds(most) for player in players.values()])
        self._next_seeds = np.full(MAX_SEATS, NONE, np.int64)
        self._next_seeds[list(players)] = most * np.arange(len(players))
        self._seats, self._actions = np.empty((2, most), np.int64)
        self._play_seats = LOOKAHEAD.compiled(unit.play_seats)

    def play(self, game: Game, redraw: int, made: int) -> Iterable[tuple[int, int]]:
        seats = self._seats[made:]
        actions = self._actions[made:]
        count = self._play_seats(
            self._agent.seat_leaves(game.config),
            self._agent.settings,
            self._agent.network.buffer,
            game.state,
            game.box,
            redraw + made,
            self._seeds,
            self._next_seeds,
            seats,
            actions,
        )
        return zip(seats[:count].tolist(), actions[:count].tolist(), strict=True)
