"""Playing one batch of games for one round.

A job carries the games in progress and the weights, and its result carries the games back. So it
gives the same result here, on a Ray actor, or a second time after that actor has died.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from agents.base import Agent
from agents.checkpoint import Arrays
from agents.storage.trained_on import can_read
from anachrony_env import BatchEnv, ConfigError, Game, GameConfig, layout
from anachrony_env.config import PATHS
from anachrony_env.native.record import NONE, Floats
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.opponents import SeatedAgent
from training.collecting.packing import packing_for
from training.collecting.self_play import LONGEST_SEGMENT, Played, Policy, SelfPlay
from training.collecting.trajectories import owners_of
from training.policy.network import ActorCritic, BuiltInNetwork, find_device
from training.policy.user_network import UserNetwork
from training.pool import Lineup
from training.ppo.batches import BatchArguments
from training.ppo.progress import GamesInProgress
from training.ppo.samples import Samples
from training.ppo.settings import PPOSettings
from training.ppo.targets import Targets, target_count

LEAST_SEGMENTS = 128
"""A minibatch is made of whole segments, which are short enough for it to have this many."""


def new_network(games: Sequence[GameConfig], settings: PPOSettings, seed: int = 0) -> ActorCritic:
    packing = packing_for(tuple(games), settings.observation)
    if not all(can_read(packing.layout, layout(game, settings.observation)) for game in games):
        raise ConfigError(
            "games: one PPO network cannot learn these together, because their raw observations "
            'hold different things in the same place; set ppo.observation = "features"'
        )
    device = find_device(settings.device, "ppo")
    if settings.network is None:
        return BuiltInNetwork(packing, settings.hidden, target_count(settings), seed).to(device)
    return UserNetwork(settings.network, packing, settings.hidden, seed).to(device)


@dataclass(frozen=True)
class RolloutJob:
    batch: BatchArguments
    seed: int
    """The seed of this round's random choices."""
    in_progress: GamesInProgress | None
    weights: Arrays
    lineup: Lineup


@dataclass(frozen=True)
class Experience:
    """As `Played`, with the games that go on."""

    samples: Samples
    """The decisions that are not pending."""
    steps: int
    finished: Floats
    in_progress: GamesInProgress


class RolloutWorker:
    """Plays jobs. The jobs of different batches can run at the same time, on threads."""

    def __init__(
        self,
        games: Sequence[GameConfig],
        settings: PPOSettings,
        path: str | None,
        positions: Sequence[Game],
        agents: Mapping[int, Agent],
    ) -> None:
        self.games = games
        self.settings = settings
        self.positions = positions
        self.agents = agents
        self.path = NONE if path is None else PATHS.index(path)
        self._cache: dict[BatchArguments, tuple[BatchEnv, list[ActorCritic]]] = {}

    @cached_property
    def targets(self) -> Targets:
        return Targets(self.settings)

    def new_batch(self, arguments: BatchArguments) -> BatchEnv:
        tables, games_each, seed = arguments
        rows = [table for table in tables for _ in range(games_each)]
        return BatchEnv(
            config=rows if len(tables) > 1 else next(iter(tables), None),
            num_games=len(rows) or games_each,
            seed=seed,
            position=None if tables else self.positions,
            keep_finished=True,
            observation=self.settings.observation,
        )

    def prepare(self, job: RolloutJob) -> tuple[BatchEnv, list[ActorCritic]]:
        """Its batch, with a network for the learner and at least one for each past self."""
        if job.batch not in self._cache:
            self._cache[job.batch] = self.new_batch(job.batch), []
        batch, networks = self._cache[job.batch]
        while len(networks) <= len(job.lineup.past):
            networks.append(new_network(self.games, self.settings))
        return batch, networks

    def __call__(self, job: RolloutJob) -> Experience:
        played = self.play(job)
        made = played.decisions
        rows = played.complete
        rows = rows[np.argsort(owners_of(made.slots, made.seats)[rows], kind="stable")]
        batch, _ = self.prepare(job)
        return Experience(
            samples=Samples.of(made, played.returns).rows(rows),
            steps=played.steps,
            finished=played.finished,
            in_progress=GamesInProgress.of(batch, played.pending, played.pairings),
        )

    def play(self, job: RolloutJob) -> Played:
        settings = self.settings
        rng = np.random.default_rng(job.seed)
        batch, (own, *spare) = self.prepare(job)
        own.load_arrays(job.weights)
        past = dict(zip(job.lineup.past, spare, strict=False))
        for number, network in past.items():
            network.load_arrays(job.lineup.past[number])
        opponents: dict[int, Policy | SeatedAgent] = {
            number: SeatedAgent(agent, int(rng.integers(2**62)))
            for number, agent in self.agents.items()
        }
        earlier = job.in_progress
        pending = earlier.pending if earlier else None
        pairings = earlier.pairings.copy() if earlier else job.lineup.draw(rng, batch.num_games)
        owners = batch.num_games * MAX_SEATS
        segment = min(max(settings.minibatch // LEAST_SEGMENTS, 1), LONGEST_SEGMENT)
        with torch.inference_mode():
            games = SelfPlay(
                batch=batch,
                packing=own.packing,
                policy=own.as_policy(owners, pending and pending.packed(own.packing)),
                lineup=job.lineup,
                opponents=opponents | {n: each.as_policy(owners) for n, each in past.items()},
                pairings=pairings,
                earned=self.targets.earned,
                rng=rng,
                path=self.path,
                segment=segment,
            )
            if earlier is not None:
                earlier.copy_into(batch)
            elif not job.batch.tables:
                batch.reset()
            else:
                games.stagger()
            return games.play(settings.rollout, pending, settings.discount, settings.gae_lambda)
