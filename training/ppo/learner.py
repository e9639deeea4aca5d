"""A round of PPO: play every batch of games, and update the network."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from agents.checkpoint import Checkpoint
from agents.cluster import connect
from agents.evaluator import DENSE
from agents.policy import PolicyAgent
from anachrony_env import AnachronyError, ConfigError, Game
from training.learner import Setup, Snapshot
from training.policy.optimiser import Optimiser
from training.policy.threads import use_one_torch_thread
from training.ppo.batches import may_mix_tables, plan_batches
from training.ppo.progress import GamesInProgress
from training.ppo.rollout import Experience, RolloutJob, RolloutWorker, new_network
from training.ppo.samples import Samples
from training.ppo.settings import PPOSettings
from training.ppo.update import Schedule, update


class PPO:
    """A step is one decision by the learner; its opponents' decisions are not counted."""

    def __init__(self, settings: PPOSettings, setup: Setup) -> None:
        self.settings = settings
        self.setup = setup
        with ExitStack() as held:
            use_one_torch_thread(held)
            self.threads = ThreadPoolExecutor(setup.threads, thread_name_prefix="ppo")
            held.callback(self.threads.shutdown, cancel_futures=True)
            self._prepare(settings, setup, held)
            self._held = held.pop_all()

    def _prepare(self, settings: PPOSettings, setup: Setup, held: ExitStack) -> None:
        positions = _start_positions(settings)
        self.games = (*setup.games, *dict.fromkeys(game.config for game in positions))
        self.network = new_network(self.games, settings, setup.seed)
        self.network.rehearse(self.games[0])
        if setup.start is not None:
            self.network.start_from(setup.start, "ppo")
        self.optimiser = Optimiser(self.network.trainable, settings.max_gradient_norm)
        self.steps = self.rounds = 0
        self.mixes_tables = may_mix_tables(setup, settings)
        self.batches = plan_batches(setup, settings, self.mixes_tables)
        self.in_progress: list[GamesInProgress | None] = [None] * len(self.batches)

        setup.pool.check(self.games)
        self.worker = RolloutWorker(self.games, settings, setup.path, positions, setup.pool.agents)
        # Positions or a reward function that cannot be used are refused before the run starts.
        trial = self.worker.new_batch(self.batches[-1]._replace(games_each=2))
        self.worker.targets.earned(trial, np.arange(trial.num_games), trial.seats)
        self.actors = None
        if setup.ray is not None:
            cluster = held.enter_context(connect(setup.ray))
            on_cpu = settings.model_copy(update={"device": "cpu"})
            remote = RolloutWorker(self.games, on_cpu, setup.path, positions, setup.pool.agents)
            self.actors = cluster.actor_pool(remote, len(self.batches))

    def advance(self) -> dict[str, float]:
        # Every random choice follows from the seed and the round, so none needs to be saved.
        rng = np.random.default_rng([self.setup.seed, self.rounds])
        schedule = Schedule.at(self.settings, min(self.steps / self.setup.steps, 1))
        began = time.perf_counter()
        played = self.collect(rng)
        timing = {"time/collecting": time.perf_counter() - began}
        samples = Samples.joined([each.samples for each in played], self.threads.map)
        numbers = schedule._asdict()
        if len(samples.actions):
            numbers |= update(
                self.network,
                self.optimiser,
                samples,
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
        opponents, wins, scores = np.concatenate([each.finished for each in played]).T
        self.setup.pool.record(opponents, wins)
        named = {f"ppo/{name}": value for name, value in numbers.items()}
        if len(wins):
            named |= {"games/score": float(scores.mean()), "games/win_rate": float(wins.mean())}
        return named | {"games/finished": len(wins)} | timing

    def jobs(self, rng: np.random.Generator) -> list[RolloutJob]:
        weights = self.network.arrays()
        seated = [each for games in self.in_progress if games for each in games.pairings.tolist()]
        lineup = self.setup.pool.next_round(rng, lambda: weights, seated)
        return [
            RolloutJob(batch, int(rng.integers(2**62)), in_progress, weights, lineup)
            for batch, in_progress in zip(self.batches, self.in_progress, strict=True)
        ]

    def collect(self, rng: np.random.Generator) -> list[Experience]:
        jobs = self.jobs(rng)
        if self.actors:
            return self.actors.map(jobs, shared=["weights", "lineup"], carried="in_progress")
        # A user's network draws from torch's one generator as it is built, so none may run then.
        for job in jobs:
            self.worker.prepare(job)
        return [*self.threads.map(self.worker, jobs)]

    def checkpoint(self) -> Checkpoint:
        settings = self.settings
        reward = settings.reward
        if reward and (":" in reward or reward == "score_delta"):
            reward = DENSE
        predicts_scores = settings.category_weight > 0 and settings.discount == 1
        return self.network.checkpoint(self.games, reward, predicts_scores)

    def agent(self) -> PolicyAgent:
        return PolicyAgent(self.checkpoint(), network=self.settings.network)

    def snapshot(self) -> Snapshot:
        return {
            "steps": self.steps,
            "rounds": self.rounds,
            "network": self.network.arrays(),
            "updates_statistics": self.network.updates_statistics,
            "optimiser": self.optimiser.snapshot(),
            "mixes_tables": self.mixes_tables,
            "in_progress": [
                games and games.snapshot(self.worker.new_batch(batch), self.network.packing)
                for games, batch in zip(self.in_progress, self.batches, strict=True)
            ],
        }

    def restore(self, snapshot: Snapshot) -> None:
        self.steps = snapshot["steps"]
        self.rounds = snapshot["rounds"]
        self.network.load_arrays(snapshot["network"])
        self.network.updates_statistics = snapshot["updates_statistics"]
        self.optimiser.restore(snapshot["optimiser"])
        self.mixes_tables = snapshot["mixes_tables"]
        self.batches = plan_batches(self.setup, self.settings, self.mixes_tables)
        self.in_progress = [
            saved
            and GamesInProgress.from_snapshot(
                saved, self.worker.new_batch(batch), self.network.packing
            )
            for saved, batch in zip(snapshot["in_progress"], self.batches, strict=True)
        ]

    def close(self) -> None:
        self._held.close()


def _start_positions(settings: PPOSettings) -> list[Game]:
    """A folder stands for the `.json` files in it."""
    positions = []
    for place in map(Path, settings.positions):
        files = sorted(place.glob("*.json")) if place.is_dir() else [place]
        if not files:
            raise ConfigError(f"ppo.positions: {place} holds no .json file")
        for file in files:
            positions.append(Game.load(file, "numba"))
            if positions[-1].seat < 0:
                raise ConfigError(f"ppo.positions: no player is to move in {file}")
    return positions
