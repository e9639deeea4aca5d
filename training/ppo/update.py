"""PPO's clipped update, on one round's decisions."""

from concurrent.futures import Executor
from contextlib import nullcontext
from statistics import fmean
from typing import NamedTuple

import numpy as np
from torch import Tensor

from agents.networks.mlp import OUTCOME, SCORES
from anachrony_env.native.record import Floats, Int64s
from training.collecting.packing import Seen, shuffled_pieces
from training.collecting.trajectories import Decisions
from training.ppo.adam import Adam
from training.ppo.centring import Centring
from training.ppo.loss import LossSettings, LossTerms, loss_gradients
from training.ppo.network import ActorCritic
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
    optimiser: Adam,
    decisions: Decisions,
    returns: Floats,
    settings: PPOSettings,
    schedule: Schedule,
    rng: np.random.Generator,
    threads: Executor,
) -> dict[str, float]:
    """Take every gradient step of one round, and return the mean of each logged number."""
    errors = returns - decisions.values
    advantages = errors[:, OUTCOME] + schedule.shaping * errors[:, SCORES].sum(1)
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    loss, logged = LossSettings(), list[LossTerms]()
    loss.clip, loss.entropy_weight = settings.clip, schedule.entropy_weight
    loss.value_weight, loss.category_weight = settings.value_weight, settings.category_weight
    centring = (
        Centring(network, decisions.changes, decisions.firsts) if settings.centre_inputs else None
    )

    def seen(rows: Int64s) -> Seen:
        return decisions.rows(rows).seen(network.packing, owners=0 * rows)

    def gradients(rows: Int64s, share: float) -> list[Tensor]:
        piece = decisions.rows(rows)
        outputs = network(piece.seen(network.packing, owners=0 * rows))
        logits, values = (output.detach().cpu().numpy() for output in outputs)
        terms, *pulls = loss_gradients(logits, values, piece, returns[rows], advantages[rows], loss)
        logged.append(terms)
        found = network.gradients(outputs, [pull * share for pull in pulls])
        if centring:
            centring.centre(found)
        return found

    minibatches = max(len(returns) // settings.minibatch, 1)
    is_shared = network.device.type == "cpu"
    pieces = max(round(len(returns) / minibatches / DECISIONS_PER_THREAD), 1) if is_shared else 1
    for _ in range(settings.epochs):
        shuffled = shuffled_pieces(decisions.firsts, minibatches * pieces, rng)
        for first in range(0, len(shuffled), pieces):
            minibatch = shuffled[first : first + pieces]
            size = sum(map(len, minibatch))
            shares = [len(rows) / size for rows in minibatch]
            with network.learning():
                if network.takes_one_thread:
                    gradient = list(map(gradients, minibatch, shares))
                else:
                    gradient = list(threads.map(gradients, minibatch, shares))
            with centring.stepping() if centring else nullcontext():
                optimiser.step(gradient, schedule.learning_rate)
    last_epoch = (np.concatenate(shuffled[n : n + pieces]) for n in range(0, len(shuffled), pieces))
    network.update_statistics(map(seen, last_epoch), seed=int(rng.integers(2**62)))
    # Threads log in any order, and fmean's sum does not depend on it.
    means = {name: fmean(getattr(terms, name) for terms in logged) for name in LossTerms.SPECS}
    unexplained = errors[:, OUTCOME].var() / (returns[:, OUTCOME].var() + 1e-8)
    return means | {"explained_variance": float(1 - unexplained)}
