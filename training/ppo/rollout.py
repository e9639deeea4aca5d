"""Playing one batch of games for one round.

A job carries the games in progress and the weights, and its result carries the games back. So it
gives the same result here, on a Ray actor, or a second time after that actor has died.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

import agents
from agents.base import Agent
from agents.checkpoint import Arrays
from agents.policy import best_of_each_row
from anachrony_env import BatchEnv, GameConfig, Step, layout
from anachrony_env.config import PATHS
from anachrony_env.native.record import Floats, Int64s
from training.ppo.network import ActorCritic
from training.ppo.progress import GamesInProgress
from training.ppo.settings import PPOSettings
from training.ppo.targets import earned, final_results
from training.ppo.trajectories import Decisions, Trajectories

ITSELF, PAST_SELF, FIRST_SCRIPTED = range(3)
_MAX_STAGGER = 170
"""Random moves for each player at the start: about twice as many as a random game has."""


class BatchArguments(NamedTuple):
    game: GameConfig
    num_games: int
    seed: int

    def new_batch(self) -> BatchEnv:
        return BatchEnv(self.game, self.num_games, self.seed, auto_reset=False)


@dataclass(frozen=True)
class RolloutJob:
    batch: BatchArguments
    seed: int
    """The seed of this round's random choices."""
    in_progress: GamesInProgress | None
    weights: Arrays
    past_weights: Arrays


@dataclass(frozen=True)
class Experience:
    decisions: list[Decisions]
    """Left in parts, because the learner joins every batch's, and observations are slow to copy."""
    returns: Floats
    steps: int
    """How many decisions the learner made."""
    finished: Floats
    """For each learning seat of each game that ended: its opponent, its win share, its score."""
    in_progress: GamesInProgress


class Collector:
    """Plays jobs. The jobs of different batches can run at the same time, on threads."""

    def __init__(
        self, games: Sequence[GameConfig], settings: PPOSettings, path: str | None
    ) -> None:
        self.games, self.settings, self.path = games, settings, path
        self._cache: dict[BatchArguments, tuple[BatchEnv, ActorCritic, ActorCritic]] = {}

    @cached_property
    def scripted(self) -> list[Agent]:
        return [
            agents.load(name) for name in self.settings.scripted if self.settings.scripted_share
        ]

    def __call__(self, job: RolloutJob) -> Experience:
        if job.batch not in self._cache:
            own, past = (ActorCritic(self.games, self.settings) for _ in range(2))
            self._cache[job.batch] = job.batch.new_batch(), own, past
        batch, own, past = self._cache[job.batch]
        own.load_arrays(job.weights)
        past.load_arrays(job.past_weights)
        with torch.inference_mode():
            return _Rollout(self, batch, (own, past), job).play()


class _Rollout:
    def __init__(
        self,
        collector: Collector,
        batch: BatchEnv,
        networks: tuple[ActorCritic, ActorCritic],
        job: RolloutJob,
    ) -> None:
        self.settings, self.batch = collector.settings, batch
        self.network, self.past_network = networks
        self.path = None if collector.path is None else PATHS.index(collector.path)
        self.rng = np.random.default_rng(job.seed)
        self.scripted = [a.with_seed(int(self.rng.integers(2**62))) for a in collector.scripted]
        self.opponents = self.assign_opponents()
        self.trajectories = Trajectories(batch.num_games, batch.config.players)
        self.finished = [np.empty((0, 3), np.float32)]
        if job.in_progress is None:
            self.stagger()
        else:
            job.in_progress.copy_into(batch)
            self.trajectories.add(job.in_progress.pending)

    def assign_opponents(self) -> Int64s:
        """The kind of opponent that the learner meets in each game of the batch."""
        slots, settings = self.batch.num_games, self.settings
        opponents = np.full(slots, ITSELF)
        if self.batch.config.players > 1:
            past, scripted = int(slots * settings.pool_share), int(slots * settings.scripted_share)
            opponents[:past] = PAST_SELF
            for slot in range(scripted):
                opponents[past + slot] = FIRST_SCRIPTED + slot * len(self.scripted) // scripted
        return opponents

    def stagger(self) -> None:
        """Start the games at different stages, so that no round sees only one Era."""
        batch = self.batch
        out = batch.reset()
        moves = self.rng.integers(_MAX_STAGGER * batch.config.players, size=batch.num_games)
        for move in range(moves.max()):
            out = batch.step(batch.random_actions(), out, only=moves > move)
            batch.restart(out.dones)

    def play(self) -> Experience:
        batch, out, steps = self.batch, self.batch.observe(), 0
        for _ in range(self.settings.rollout):
            paths = layout(batch.config).view(out.observations, "seats.0.path").argmax(1)
            learning = self.learns(np.arange(batch.num_games), out.seats, paths)
            actions = self.opposing_actions(out, ~learning)
            decisions = self.decide(self.network, out, learning)
            actions[decisions.slots] = decisions.actions
            self.trajectories.add(decisions)
            steps += len(decisions.slots)
            out = batch.step(actions, out)
            if out.dones.any():
                self.record_results(out)
                batch.restart(out.dones)
                out = batch.observe()
        complete, returns, pending = self.trajectories.finish(
            self.settings.discount, self.settings.gae_lambda
        )
        in_progress = GamesInProgress.of(batch, pending)
        return Experience(complete, returns, steps, np.concatenate(self.finished), in_progress)

    def learns(self, slots: Int64s, seats: Int64s, paths: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Whether the learner plays each of these seats. `paths` holds each seat's Path."""
        if self.path is not None:
            return np.asarray(paths == self.path)
        own_seat = seats == slots % self.batch.config.players
        return np.asarray(own_seat | (self.opponents[slots] == ITSELF))

    def decide(self, network: ActorCritic, out: Step, turn: NDArray[np.bool_]) -> Decisions:
        slots = np.flatnonzero(turn)
        seats, observations, masks = out.seats[slots], out.observations[slots], out.masks[slots]
        if missing := len(network.scale) - observations.shape[1]:
            observations = np.pad(observations, ((0, 0), (0, missing)))
        rows, actions, logs, future_values = (t.cpu().numpy() for t in network(observations, masks))
        picked = best_of_each_row(rows, logs + self.rng.gumbel(size=len(logs)))
        held = earned(self.batch, slots, seats)
        return Decisions(
            slots,
            seats,
            observations,
            masks,
            actions[picked],
            logs[picked],
            held,
            held + future_values,
        )

    def opposing_actions(self, out: Step, opposing: NDArray[np.bool_]) -> Int64s:
        actions = np.zeros(self.batch.num_games, np.int64)
        players: list[ActorCritic | Agent] = [self.network, self.past_network, *self.scripted]
        for kind, opponent in enumerate(players):
            turn = opposing & (self.opponents == kind)
            if not turn.any():
                continue
            if isinstance(opponent, ActorCritic):
                actions[turn] = self.decide(opponent, out, turn).actions
            else:
                actions[turn] = opponent.act_batch(self.batch, turn)[turn]
        return actions

    def record_results(self, out: Step) -> None:
        ended = np.flatnonzero(out.dones)
        self.trajectories.end(ended, final_results(self.batch, out, ended, self.settings))
        players, seat_count = self.batch.config.players, out.scores.shape[1]
        slots, seats = np.repeat(ended, players), np.tile(np.arange(players), len(ended))
        wins = (out.rewards[slots, seats] * (seat_count - 1) + 1) / seat_count
        rows = np.stack([self.opponents[slots], wins, out.scores[slots, seats]], 1, dtype="f")
        self.finished.append(rows[self.learns(slots, seats, out.paths[slots, seats])])
