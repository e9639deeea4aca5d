"""PPO's clipped update, on one round's decisions."""

from collections.abc import Sequence
from concurrent.futures import Executor
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from anachrony_env.native.record import Int64s
from training.collecting.packing import shuffled_pieces
from training.policy.network import ActorCritic
from training.policy.optimiser import Optimiser
from training.ppo.loss import LossSettings, LossTerms, loss_gradients
from training.ppo.samples import Samples
from training.ppo.settings import PPOSettings

DECISIONS_PER_THREAD = 1024
"""A minibatch is split into pieces of a fixed size, so results do not depend on the threads."""


class Schedule(NamedTuple):
    """The settings that change as the budget is spent."""

    learning_rate: float
    entropy_weight: float
    shaping: float

    @classmethod
    def at(cls, settings: PPOSettings, spent: float) -> "Schedule":
        return cls(
            settings.learning_rate * (1 - spent),
            settings.entropy * (1 - spent) + settings.final_entropy * spent,
            settings.shaping * (1 - spent) + settings.final_shaping * spent,
        )


def update(
    network: ActorCritic,
    optimiser: Optimiser,
    samples: Samples,
    settings: PPOSettings,
    schedule: Schedule,
    rng: np.random.Generator,
    threads: Executor,
) -> dict[str, float]:
    """Take every gradient step of one round, and return the mean of each logged number."""
    advantages = samples.outcome_advantages + schedule.shaping * samples.score_advantages
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    loss = LossSettings()
    loss.clip = settings.clip
    loss.value_weight = settings.value_weight
    loss.category_weight = settings.category_weight
    loss.entropy_weight = schedule.entropy_weight
    logged: list[LossTerms] = []
    mean = None
    if settings.centre_inputs and settings.network is None:
        mean = network.mean_inputs(samples.changes, samples.firsts)

    def gradients(rows: Int64s, share: float) -> Sequence[Tensor]:
        piece = samples.rows(rows)
        outputs = network(piece.packed(network.packing))
        logits, values = (output.numpy(force=True) for output in outputs)
        terms, *slopes = loss_gradients(logits, values, piece, advantages[rows], loss)
        logged.append(terms)
        by_outputs = [torch.from_numpy(slope * share).to(network.device) for slope in slopes]
        return network.gradients(outputs, by_outputs)

    minibatches = max(len(advantages) // settings.minibatch, 1)
    is_shared = network.device.type == "cpu"
    pieces = max(round(len(advantages) / minibatches / DECISIONS_PER_THREAD), 1) if is_shared else 1
    each = map if network.takes_one_thread else threads.map
    for _ in range(settings.epochs):
        shuffled = shuffled_pieces(samples.firsts, minibatches * pieces, rng)
        epoch = [shuffled[first : first + pieces] for first in range(0, len(shuffled), pieces)]
        for minibatch in epoch:
            size = sum(map(len, minibatch))
            shares = [len(rows) / size for rows in minibatch]
            with network.learning():
                parts = list(each(gradients, minibatch, shares))
            optimiser.step(parts, schedule.learning_rate, mean)
    last_epoch = (samples.rows(np.concatenate(rows)).packed(network.packing) for rows in epoch)
    network.update_statistics(last_epoch, seed=int(rng.integers(2**62)))
    # Threads log in any order, and fmean's sum does not depend on it.
    means = {name: fmean(getattr(terms, name) for terms in logged) for name in LossTerms.SPECS}
    unexplained = samples.outcome_advantages.var() / (samples.outcomes.var() + 1e-8)
    return means | {"explained_variance": float(1 - unexplained)}
