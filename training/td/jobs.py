"""A few games of self-play, for a thread or a Ray actor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent
from agents.networks.value.layers import shape_of
from agents.networks.value.weights import NO_NETWORK, PlayingNetwork
from agents.search.lookahead.agent import LookaheadAgent
from agents.search.lookahead.unit import LOOKAHEAD
from anachrony_env import BatchEnv, GameConfig
from anachrony_env.backend.batch_loops import game_at
from anachrony_env.backend.opening import opening_state
from anachrony_env.batch.starts import rows_of
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.native.unit import Unit
from anachrony_env.rules.names import Phase
from training.collecting.opponents import SeatedAgent
from training.td.demonstrations import Demonstration
from training.td.examples import SPARE_EXAMPLES, example_size
from training.td.selfplay import Progress, SelfPlayOptions, SelfPlayTotals, deal, play_on

TD = Unit("td", [deal, play_on], uses=[LOOKAHEAD])
MOST_DECISIONS_PER_SEAT = 400
DEMONSTRATION = np.dtype(Demonstration)
Pack: TypeAlias = Callable[[GameConfig, NDArray[np.void], Floats], Any]
"""Makes something small of a game's demonstrations and the volatility, where it is played."""


class SelfPlayGame(NamedTuple):
    config: GameConfig
    examples: Int8s
    totals: SelfPlayTotals
    packed: Any


class JobPlayer(Protocol):
    """Plays every seat of a job's games that the opponent does not have."""

    @property
    def prefers_batches(self) -> bool: ...

    def __call__(self, job: "SelfPlayJob") -> list[SelfPlayGame]: ...


@dataclass(frozen=True)
class SelfPlayJob:
    game: GameConfig
    options: SelfPlayOptions
    seeds: list[int]
    player: JobPlayer
    opponent: Agent | None
    pairing: int
    """The opponent's number in the pool."""

    def play(self) -> list[SelfPlayGame]:
        return self.player(self)


def play_all(jobs: list[SelfPlayJob]) -> list[list[SelfPlayGame]]:
    """An actor gets many at once, so that their weights travel once."""
    return [job.play() for job in jobs]


class DealtGames:
    def __init__(self, job: SelfPlayJob) -> None:
        self._configs = [job.game.drawn(seed) for seed in job.seeds]
        self.boxes = [config.printed.box for config in self._configs]
        self.states = [opening_state(config) for config in self._configs]
        self.progress = [Progress() for _ in job.seeds]
        for row, seed in enumerate(job.seeds):
            TD.compiled(deal)(
                job.options, self.states[row], self.boxes[row], seed, self.progress[row]
            )
        self._opponent = SeatedAgent(job.opponent, job.seeds[0] + 1) if job.opponent else None

    @cached_property
    def batch(self) -> BatchEnv:
        """The games move into it when an agent in Python first needs them."""
        batch = BatchEnv(self._configs, len(self.states), auto_reset=False)
        batch.states[:] = rows_of(self.states)
        self.states = [game_at(batch.states, row) for row in range(batch.num_games)]
        return batch

    def step(self, rows: Int64s, actions: Int64s) -> None:
        every = np.zeros(self.batch.num_games, np.int64)
        every[rows] = actions
        self.batch.play(every, out=None, only=np.bincount(rows, minlength=len(every)) > 0)

    def step_opponent(self, rows: Int64s) -> None:
        assert self._opponent is not None
        self.step(rows, self._opponent.moves(self.batch, rows))


@dataclass(frozen=True)
class NetworkPlayer:
    """A value network with its lookahead, in compiled code."""

    network: PlayingNetwork
    volatility: Floats
    pack: Pack | None
    """Without it, no demonstrations are written."""
    prefers_batches = False

    def __call__(self, job: SelfPlayJob) -> list[SelfPlayGame]:
        games = DealtGames(job)
        net = self.network.buffer
        rival = NO_NETWORK
        if isinstance(job.opponent, LookaheadAgent):
            rival = job.opponent.network_for(job.game)
        room = job.game.players * MOST_DECISIONS_PER_SEAT
        size = example_size(shape_of(net))
        examples = np.empty((len(job.seeds), room + SPARE_EXAMPLES, size), np.int8)
        tried = room * job.options.budget.candidates if job.options.search_share else 0
        candidates = np.empty((len(job.seeds), tried + SPARE_EXAMPLES, size), np.int8)
        shown = np.empty((len(job.seeds), room if self.pack else 0), DEMONSTRATION)
        waiting = list(range(len(job.seeds)))
        while waiting:
            for row in waiting:
                TD.compiled(play_on)(
                    job.options,
                    net,
                    rival.buffer,
                    games.states[row],
                    games.boxes[row],
                    games.progress[row],
                    examples[row],
                    candidates[row],
                    shown[row].view(np.int8),
                )
            if waiting := [row for row in waiting if games.states[row].phase != Phase.OVER]:
                games.step_opponent(np.array(waiting))
        played = []
        for row, progress in enumerate(games.progress):
            totals = progress.totals
            records = shown[row, : totals.demonstration_count]
            packed = self.pack and self.pack(job.game, records, self.volatility)
            own = np.concatenate(
                [examples[row, : totals.example_count], candidates[row, : totals.candidate_count]]
            )
            played.append(SelfPlayGame(job.game, own, totals, packed))
        return played
