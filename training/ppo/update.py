"""PPO's clipped update, on one round's decisions."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import reduce
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from agents.policy import OTHER_OUTCOMES, OUTCOME, SCORES
from anachrony_env.native.record import Floats, Int64s
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.trajectories import Decisions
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


class LossTerms(NamedTuple):
    policy_loss: Tensor
    value_loss: Tensor
    category_loss: Tensor
    entropy: Tensor
    approximate_kl: Tensor
    clip_fraction: Tensor


def update(
    network: ActorCritic,
    optimiser: torch.optim.Optimizer,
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
    for group in optimiser.param_groups:
        group["lr"] = schedule.learning_rate
    parameters, logged = network.trainable(), []

    def gradients(rows: Int64s, share: float) -> Sequence[Tensor]:
        terms = _loss_terms(
            network, decisions.rows(rows), returns[rows], advantages[rows], settings
        )
        logged.append(torch.stack(terms).detach())
        loss = (
            terms.policy_loss
            + settings.value_weight * terms.value_loss
            + settings.category_weight * terms.category_loss
            - schedule.entropy_weight * terms.entropy
        )
        return network.gradients(loss * share)

    for _ in range(settings.epochs):
        for minibatch in _split(rng.permutation(len(returns)), settings.minibatch):
            pieces = (
                _split(minibatch, DECISIONS_PER_THREAD)
                if network.device.type == "cpu"
                else [minibatch]
            )
            parts = threads.map(gradients, pieces, [1 / len(pieces)] * len(pieces))
            for parameter, *gradient in zip(parameters, *parts, strict=True):
                parameter.grad = reduce(Tensor.add_, gradient)
            torch.nn.utils.clip_grad_norm_(parameters, settings.max_gradient_norm, foreach=True)
            optimiser.step()
    # Threads log in any order, and fmean's sum does not depend on it.
    means = dict(zip(LossTerms._fields, map(fmean, torch.stack(logged).T.tolist()), strict=True))
    unexplained = errors[:, OUTCOME].var() / (returns[:, OUTCOME].var() + 1e-8)
    return means | {"explained_variance": float(1 - unexplained)}


def _split(rows: Int64s, size: int) -> list[Int64s]:
    return np.array_split(rows, max(len(rows) // size, 1))


def _loss_terms(
    network: ActorCritic,
    decisions: Decisions,
    returns: Floats,
    advantages: Floats,
    settings: PPOSettings,
) -> LossTerms:
    rows, actions, logs, future_values = network(decisions.observations, decisions.masks)
    played = actions == network.tensor(decisions.actions)[rows]
    log_ratio = logs[played] - network.tensor(decisions.log_probabilities)
    ratio, advantage = log_ratio.exp(), network.tensor(advantages)
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    errors = (future_values - network.tensor(returns - decisions.earned)).square().mean(0)
    return LossTerms(
        policy_loss=-torch.minimum(ratio * advantage, clipped * advantage).mean(),
        value_loss=errors[OUTCOME] + errors[OTHER_OUTCOMES].sum() / (MAX_SEATS - 1),
        category_loss=errors[SCORES].sum(),
        entropy=-(logs.exp() * logs).sum() / len(ratio),
        approximate_kl=(ratio - 1 - log_ratio).mean(),
        clip_fraction=(ratio != clipped).float().mean(),
    )
