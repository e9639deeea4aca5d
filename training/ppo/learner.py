"""A round of PPO: play every batch of games, update the network, and keep a pool of past selves."""

import math
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from agents.checkpoint import Arrays, Checkpoint, CheckpointError
from agents.cluster import connect
from agents.policy import PolicyAgent, policy_layers
from anachrony_env import AnachronyError
from anachrony_env.native.record import Floats
from training.learner import Setup, Snapshot
from training.ppo.network import ActorCritic
from training.ppo.progress import GamesInProgress
from training.ppo.rollout import (
    FIRST_SCRIPTED,
    PAST_SELF,
    BatchArguments,
    Collector,
    Experience,
    RolloutJob,
)
from training.ppo.settings import PPOSettings
from training.ppo.trajectories import Decisions
from training.ppo.update import Schedule, update


class PPO:
    """A step is one decision by the learner; its opponents' decisions are not counted."""

    def __init__(self, settings: PPOSettings, setup: Setup) -> None:
        # The network is too small for torch's own threads; whole batches go to threads instead.
        torch.set_num_threads(1)
        self.threads = ThreadPoolExecutor(setup.threads, thread_name_prefix="ppo")
        self.settings, self.setup = settings, setup
        self.network = ActorCritic(setup.games, settings, setup.seed)
        if setup.start is not None:
            self._start_from(setup.start)
        self.optimiser = torch.optim.Adam(self.network.parameters(), eps=1e-6, fused=True)
        self.steps = self.rounds = 0
        self.pool = deque([self.network.arrays()], settings.pool_size)
        self.batches = _batches(setup, settings)
        self.in_progress: list[GamesInProgress | None] = [None] * len(self.batches)

        self.collector = Collector(setup.games, settings, setup.path)
        for opponent in self.collector.scripted:
            for game in (game for game in setup.games if game.players > 1):
                opponent.check(game)
        self.cluster = self.actors = None
        if setup.ray is not None:
            self.cluster = connect(setup.ray)
            remote = Collector(
                setup.games, settings.model_copy(update={"device": "cpu"}), setup.path
            )
            self.actors = self.cluster.actor_pool(remote, len(self.batches))

    def _start_from(self, start: Checkpoint) -> None:
        hidden = [len(bias) for _, bias in policy_layers(start)[:-1]]
        if hidden != self.settings.hidden:
            raise CheckpointError(f"to start from {start.source}, set ppo.hidden = {hidden}")
        if max(game.observation_size for game in start.games) != len(self.network.scale):
            known = "; ".join(dict.fromkeys(map(str, start.games)))
            raise CheckpointError(f"{start.source} reads other observations, those of: {known}")
        shapes = {name: array.shape for name, array in self.network.exported().items()}
        self.network.load_exported({name: start.array(name, *shapes[name]) for name in shapes})

    def advance(self) -> dict[str, float]:
        # Every random choice follows from the seed and the round, so none needs to be saved.
        rng = np.random.default_rng([self.setup.seed, self.rounds])
        schedule = Schedule.at(self.settings, min(self.steps / self.setup.steps, 1))
        began = time.perf_counter()
        played = self.collect(rng)
        timing = {"time/collecting": time.perf_counter() - began}
        decisions = Decisions.joined([part for each in played for part in each.decisions])
        returns = np.concatenate([each.returns for each in played])
        numbers = schedule._asdict()
        if len(returns):
            numbers |= update(
                self.network,
                self.optimiser,
                decisions,
                returns,
                self.settings,
                schedule,
                rng,
                self.threads,
            )
        if not all(map(math.isfinite, numbers.values())):
            raise AnachronyError("training has diverged; lower ppo.learning_rate")
        self.in_progress = [each.in_progress for each in played]
        self.steps += sum(each.steps for each in played)
        self.rounds += 1
        if self.rounds % self.settings.pool_every == 0:
            self.pool.append(self.network.arrays())
        finished = np.concatenate([each.finished for each in played])
        named = {f"ppo/{name}": value for name, value in numbers.items()}
        return named | _game_numbers(finished) | timing

    def collect(self, rng: np.random.Generator) -> list[Experience]:
        weights, jobs = self.network.arrays(), []
        for batch, in_progress in zip(self.batches, self.in_progress, strict=True):
            past = self.pool[rng.integers(len(self.pool))]
            jobs.append(RolloutJob(batch, int(rng.integers(2**62)), in_progress, weights, past))
        return self.actors.map(jobs) if self.actors else [*self.threads.map(self.collector, jobs)]

    def checkpoint(self) -> Checkpoint:
        return Checkpoint.of("policy", self.network.exported(), self.setup.games)

    def agent(self) -> PolicyAgent:
        return PolicyAgent(self.checkpoint())

    def snapshot(self) -> Snapshot:
        moments = self.optimiser.state_dict()["state"].values()
        return {
            "steps": self.steps,
            "rounds": self.rounds,
            "network": self.network.arrays(),
            "optimiser": [{k: v.cpu().numpy().copy() for k, v in m.items()} for m in moments],
            "pool": list(self.pool),
            "in_progress": [
                games and games.snapshot(batch.new_batch())
                for games, batch in zip(self.in_progress, self.batches, strict=True)
            ],
        }

    def restore(self, snapshot: Snapshot) -> None:
        self.steps, self.rounds = snapshot["steps"], snapshot["rounds"]
        self.network.load_arrays(snapshot["network"])
        moments: list[Arrays] = snapshot["optimiser"]
        state = {i: {k: torch.tensor(v) for k, v in m.items()} for i, m in enumerate(moments)}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        self.pool = deque(snapshot["pool"], self.settings.pool_size)
        self.in_progress = [
            saved and GamesInProgress.from_snapshot(saved, batch.new_batch())
            for saved, batch in zip(snapshot["in_progress"], self.batches, strict=True)
        ]

    def close(self) -> None:
        self.threads.shutdown(cancel_futures=True)
        if self.cluster is not None:
            self.cluster.close()


def _batches(setup: Setup, settings: PPOSettings) -> list[BatchArguments]:
    """Each game gets an equal share of `num_games`, in batches of at most `games_per_batch`."""
    share = math.ceil(settings.num_games / len(setup.games))
    count = math.ceil(share / settings.games_per_batch)
    batches = []
    for index, game in enumerate(game for game in setup.games for _ in range(count)):
        seed = int(np.random.default_rng([setup.seed, index, 1]).integers(2**62))
        batches.append(BatchArguments(game, math.ceil(share / count), seed))
    return batches


def _game_numbers(finished: Floats) -> dict[str, float]:
    opponents, wins, scores = finished.T
    columns = {
        "games/score": scores,
        "games/win_rate": wins,
        "games/win_rate_against_pool": wins[opponents == PAST_SELF],
        "games/win_rate_against_scripted": wins[opponents >= FIRST_SCRIPTED],
    }
    means = {name: float(column.mean()) for name, column in columns.items() if len(column)}
    return means | {"games/finished": len(finished)}
