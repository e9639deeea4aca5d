"""Playing one batch of games for one round.

A job carries the games in progress and the weights, and its result carries the games back. So it
gives the same result here, on a Ray actor, or a second time after that actor has died.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from agents.base import Agent
from agents.checkpoint import Arrays
from agents.storage.trained_on import can_read
from anachrony_env import BatchEnv, ConfigError, Game, GameConfig, layout
from anachrony_env.config import PATHS
from anachrony_env.native.record import NONE, Floats, Int64s
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.opponents import SeatedAgent
from training.collecting.packing import packing_for
from training.collecting.self_play import LONGEST_SEGMENT, Played, SelfPlay
from training.collecting.trajectories import owners_of
from training.collecting.turns import ITSELF
from training.policy.network import ActorCritic, BuiltInNetwork, find_device
from training.policy.user_network import UserNetwork
from training.ppo.batches import BatchArguments
from training.ppo.progress import GamesInProgress
from training.ppo.samples import Samples
from training.ppo.settings import PPOSettings
from training.ppo.targets import Targets, target_count

PAST_SELF = ITSELF + 1
FIRST_SCRIPTED = ITSELF + 2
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
    past_weights: Arrays | None
    """None if no game is played against a past self."""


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
        positions: Sequence[Game] = (),
        scripted: Sequence[Agent] = (),
    ) -> None:
        self.games = games
        self.settings = settings
        self.positions = positions
        self.scripted = scripted
        self.path = NONE if path is None else PATHS.index(path)
        self._cache: dict[BatchArguments, tuple[BatchEnv, ActorCritic, ActorCritic]] = {}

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

    def prepare(self, arguments: BatchArguments) -> tuple[BatchEnv, ActorCritic, ActorCritic]:
        """A batch, with a network for the learner and one for its past self."""
        if arguments not in self._cache:
            own, past = (new_network(self.games, self.settings) for _ in range(2))
            self._cache[arguments] = self.new_batch(arguments), own, past
        return self._cache[arguments]

    def __call__(self, job: RolloutJob) -> Experience:
        played = self.play(job)
        made = played.decisions
        rows = played.complete
        rows = rows[np.argsort(owners_of(made.slots, made.seats)[rows], kind="stable")]
        batch, *_ = self.prepare(job.batch)
        return Experience(
            samples=Samples.of(made, played.returns).rows(rows),
            steps=played.steps,
            finished=played.finished,
            in_progress=GamesInProgress.of(batch, played.pending),
        )

    def play(self, job: RolloutJob) -> Played:
        settings = self.settings
        rng = np.random.default_rng(job.seed)
        batch, own, past = self.prepare(job.batch)
        own.load_arrays(job.weights)
        if job.past_weights is not None:
            past.load_arrays(job.past_weights)
        scripted = [SeatedAgent(agent, int(rng.integers(2**62))) for agent in self.scripted]
        pending = job.in_progress.pending if job.in_progress else None
        owners = batch.num_games * MAX_SEATS
        segment = min(max(settings.minibatch // LEAST_SEGMENTS, 1), LONGEST_SEGMENT)
        with torch.inference_mode():
            games = SelfPlay(
                batch=batch,
                packing=own.packing,
                policy=own.as_policy(owners, pending and pending.packed(own.packing)),
                opponents=[past.as_policy(owners), *scripted],
                pairings=self._pairings(batch, job),
                earned=self.targets.earned,
                rng=rng,
                path=self.path,
                segment=segment,
            )
            if job.in_progress is not None:
                job.in_progress.copy_into(batch)
            elif not job.batch.tables:
                batch.reset()
            else:
                games.stagger()
            return games.play(settings.rollout, pending, settings.discount, settings.gae_lambda)

    def _pairings(self, batch: BatchEnv, job: RolloutJob) -> Int64s:
        """The kind of opponent that the learner meets in each game of the batch."""
        tables = job.batch.tables or [max(batch.configs, key=lambda config: config.players)]
        lucks = np.random.default_rng(job.batch.seed).random(len(tables))
        pairings = np.full((len(tables), job.batch.games_each), ITSELF)
        for number, table in enumerate(tables):
            if table.players > 1:
                self._pair(pairings[number], lucks[number], turn=job.seed + number)
        return pairings.ravel()

    def _pair(self, opponents: Int64s, luck: float, turn: int) -> None:
        """Give the pool and the scripted agents their shares of one table's games."""
        slots = len(opponents)
        kinds = len(self.scripted)
        # Where a share comes to less than one game, that share of the tables have such a game.
        past_games = slots * self.settings.pool_share
        scripted_games = slots * self.settings.scripted_share
        past = int(past_games) or int(luck < past_games)
        scripted = int(scripted_games) or int(1 - luck < scripted_games)
        opponents[:past] = PAST_SELF
        # More agents than games take turns, from table to table and from round to round.
        first = turn if scripted < kinds else 0
        for slot in range(scripted):
            opponents[past + slot] = FIRST_SCRIPTED + (first + slot * kinds // scripted) % kinds
