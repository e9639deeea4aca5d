"""The agents that look to the end of their turn: `greedy`, `heuristic` and the value networks."""

import threading
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from hashlib import sha256
from typing import Self

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent, CompiledSeats, games_to_play
from agents.decision import Decision, ValueKind
from agents.networks.value.weights import NO_NETWORK, PlayingNetwork
from agents.search.lookahead import unit
from agents.search.lookahead.leaves import LeafValue, LookaheadSettings, SeatLeaves
from agents.search.lookahead.move_values import choose
from agents.search.lookahead.unit import LOOKAHEAD, LOOKAHEADS_PER_CALL
from agents.search.sequential_halving import Budget, make_budget
from anachrony_env import BatchEnv, Game, GameConfig
from anachrony_env.native.record import Floats, Int8s, Int64s

BREADTH = 64
_NO_VALUES = np.empty(0, np.float32)


class _ThreadsLeaves(threading.local):
    """What one move worked out speeds up the next, and never changes it."""

    def __init__(self) -> None:
        self.get = lru_cache(maxsize=8)(lambda network, components: SeatLeaves())


_LEAVES = _ThreadsLeaves()
_choose = cache(lambda: LOOKAHEAD.compiled(choose))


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
        self.settings = LookaheadSettings()
        self.settings.kind = kind
        self.settings.breadth = BREADTH

    @property
    def checksum(self) -> str | None:
        return sha256(bytes(self.settings)).hexdigest()

    def network_for(self, config: GameConfig) -> PlayingNetwork:
        return NO_NETWORK

    @staticmethod
    def rollout_budget(simulations: int, turns: int | None) -> Budget:
        # Neither the score nor the heuristic allows for the turns that a seat has left, so a
        # rollout plays on until the seat passes.
        return make_budget(simulations, candidates=8, window=99.0, turns=turns or 99, breadth=2)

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
        seeds = self.game_seeds(batch.num_games)
        for net, rows in self.pieces(batch, only):
            LOOKAHEAD.compiled(unit.decide_rows)(
                *batch.loop_arguments(), self.settings, net, rows, seeds, actions, values
            )

    def pieces(
        self, batch: BatchEnv, only: NDArray[np.bool_] | None
    ) -> Iterator[tuple[Int8s, Int64s]]:
        """The unfinished games, as the network and the rows of each compiled call."""
        for config in batch.examples:
            self.check(config)
        rows = games_to_play(batch, only)
        for config, is_own in batch.by_example():
            own = rows[is_own[rows]]
            for first in range(0, len(own), LOOKAHEADS_PER_CALL):
                yield self.network_for(config).buffer, own[first : first + LOOKAHEADS_PER_CALL]

    def act(self, game: Game) -> int:
        self.require_move(game)
        self.check(game.config)
        leaves, net = self.leaves_and_net(game.config)
        return _choose()(leaves, self.settings, net, game.state, game.box, self.next_seed())

    def leaves_and_net(self, config: GameConfig) -> tuple[SeatLeaves, Int8s]:
        """The leaves are the present thread's, for this network and these component values."""
        network = self.network_for(config)
        return _LEAVES.get(network, config.printed), network.buffer

    def autoplay(self, players: Mapping[int, Self], most_moves: int) -> "LookaheadSeats":
        return LookaheadSeats(self, players, most_moves)

    def prepare(self) -> None:
        LOOKAHEAD.load()


class LookaheadSeats(CompiledSeats):
    def __init__(self, agent: LookaheadAgent, players: Mapping[int, Agent], most: int) -> None:
        super().__init__(players, most)
        self._agent = agent

    def _fill(self, game: Game, redraw: int, seats: Int64s, actions: Int64s) -> int:
        leaves, net = self._agent.leaves_and_net(game.config)
        return LOOKAHEAD.compiled(unit.play_seats)(
            leaves,
            self._agent.settings,
            net,
            game.state,
            game.box,
            redraw,
            self._seeds,
            self._next_seeds,
            seats,
            actions,
        )
