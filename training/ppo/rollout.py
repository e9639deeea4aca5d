"""Playing one batch of games for one round.

A job carries the games in progress and the weights, and its result carries the games back. So it
gives the same result here, on a Ray actor, or a second time after that actor has died.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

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
from training.learner import Snapshot
from training.ppo.network import Network
from training.ppo.settings import Settings
from training.ppo.targets import earned, final_results
from training.ppo.trails import Decisions, Trails
from training.snapshots import batch_snapshot, restore_batch

ITSELF, PAST_SELF, FIRST_SCRIPTED = range(3)
_STAGGER = 170
"""About twice as many decisions as a random player makes in a game."""


@dataclass(frozen=True)
class Job:
    game: GameConfig
    lanes: int
    seed: int
    """Of this round's random choices."""
    deal: int
    """The batch's seed."""
    in_progress: Snapshot | None
    weights: Arrays
    past_weights: Arrays


@dataclass(frozen=True)
class Experience:
    decisions: list[Decisions]
    """In parts, since observations are costly to copy."""
    returns: Floats
    steps: int
    """How many decisions the learner made."""
    finished: Floats
    """For each learning seat of each game that ended: its opponent, its win share, its score."""
    in_progress: Snapshot


class Collector:
    """Plays jobs. Those of different batches can run at once, on threads."""

    def __init__(self, games: Sequence[GameConfig], settings: Settings, path: str | None) -> None:
        self.games, self.settings, self.path = games, settings, path
        self._kept: dict[tuple[GameConfig, int, int], tuple[BatchEnv, Network, Network]] = {}

    @cached_property
    def scripted(self) -> list[Agent]:
        return [
            agents.load(name) for name in self.settings.scripted if self.settings.scripted_share
        ]

    def __call__(self, job: Job) -> Experience:
        key = job.game, job.lanes, job.deal
        if key not in self._kept:
            own, past = (Network(self.games, self.settings) for _ in range(2))
            self._kept[key] = BatchEnv(*key, auto_reset=False), own, past
        batch, own, past = self._kept[key]
        own.load_arrays(job.weights)
        past.load_arrays(job.past_weights)
        with torch.inference_mode():
            return _Rollout(self, batch, (own, past), job).play()


class _Rollout:
    def __init__(
        self, collector: Collector, batch: BatchEnv, networks: tuple[Network, Network], job: Job
    ) -> None:
        self.settings, self.batch = collector.settings, batch
        self.network, self.past_network = networks
        self.path = None if collector.path is None else PATHS.index(collector.path)
        self.rng = np.random.default_rng(job.seed)
        self.scripted = [a.with_seed(int(self.rng.integers(2**62))) for a in collector.scripted]
        self.opponents = self.assign_opponents()
        self.trails = Trails(job.lanes, job.game.players)
        self.finished = [np.empty((0, 3), np.float32)]
        if job.in_progress is None:
            self.stagger()
        else:
            restore_batch(batch, job.in_progress["batch"])
            self.trails.add(Decisions(**job.in_progress["open"]))

    def assign_opponents(self) -> Int64s:
        """Whom the learner meets in each lane."""
        lanes, settings = self.batch.num_games, self.settings
        opponents = np.full(lanes, ITSELF)
        if self.batch.config.players > 1:
            past, scripted = int(lanes * settings.pool_share), int(lanes * settings.scripted_share)
            opponents[:past] = PAST_SELF
            for lane in range(scripted):
                opponents[past + lane] = FIRST_SCRIPTED + lane * len(self.scripted) // scripted
        return opponents

    def stagger(self) -> None:
        """Start the games at different stages, so that no round sees only one Era."""
        batch = self.batch
        out = batch.reset()
        moves = self.rng.integers(_STAGGER * batch.config.players, size=batch.num_games)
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
            actions[decisions.lanes] = decisions.actions
            self.trails.add(decisions)
            steps += len(decisions.lanes)
            out = batch.step(actions, out)
            if out.dones.any():
                self.settle(out)
                batch.restart(out.dones)
                out = batch.observe()
        closed, returns, still_open = self.trails.close(
            self.settings.discount, self.settings.gae_lambda
        )
        in_progress = {"batch": batch_snapshot(batch), "open": still_open._asdict()}
        return Experience(closed, returns, steps, np.concatenate(self.finished), in_progress)

    def learns(self, lanes: Int64s, seats: Int64s, paths: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Whether each of these seats, which has that Path, is the learner's."""
        if self.path is not None:
            return np.asarray(paths == self.path)
        own_seat = seats == lanes % self.batch.config.players
        return np.asarray(own_seat | (self.opponents[lanes] == ITSELF))

    def decide(self, network: Network, out: Step, turn: NDArray[np.bool_]) -> Decisions:
        lanes = np.flatnonzero(turn)
        seats, observations, masks = out.seats[lanes], out.observations[lanes], out.masks[lanes]
        if missing := len(network.scale) - observations.shape[1]:
            observations = np.pad(observations, ((0, 0), (0, missing)))
        rows, actions, logs, to_come = (t.cpu().numpy() for t in network(observations, masks))
        picked = best_of_each_row(rows, logs + self.rng.gumbel(size=len(logs)))
        held = earned(self.batch, lanes, seats)
        return Decisions(
            lanes, seats, observations, masks, actions[picked], logs[picked], held, held + to_come
        )

    def opposing_actions(self, out: Step, opposing: NDArray[np.bool_]) -> Int64s:
        actions = np.zeros(self.batch.num_games, np.int64)
        players: list[Network | Agent] = [self.network, self.past_network, *self.scripted]
        for kind, opponent in enumerate(players):
            turn = opposing & (self.opponents == kind)
            if not turn.any():
                continue
            if isinstance(opponent, Network):
                actions[turn] = self.decide(opponent, out, turn).actions
            else:
                actions[turn] = opponent.act_batch(self.batch, turn)[turn]
        return actions

    def settle(self, out: Step) -> None:
        ended = np.flatnonzero(out.dones)
        self.trails.end(ended, final_results(self.batch, out, ended, self.settings))
        players, table = self.batch.config.players, out.scores.shape[1]
        lanes, seats = np.repeat(ended, players), np.tile(np.arange(players), len(ended))
        wins = (out.rewards[lanes, seats] * (table - 1) + 1) / table
        rows = np.stack([self.opponents[lanes], wins, out.scores[lanes, seats]], 1, dtype="f")
        self.finished.append(rows[self.learns(lanes, seats, out.paths[lanes, seats])])
