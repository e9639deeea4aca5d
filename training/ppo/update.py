"""PPO's clipped update, on one round's decisions."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from anachrony_env.native.record import Floats
from training.ppo.network import Network
from training.ppo.settings import Settings
from training.ppo.targets import OUTCOME
from training.ppo.trails import Decisions


class Schedule(NamedTuple):
    """The settings that change as the budget is spent."""

    learning_rate: float
    entropy_weight: float
    shaping: float

    @classmethod
    def at(cls, settings: Settings, spent: float) -> "Schedule":
        return cls(
            settings.learning_rate * (1 - spent),
            settings.entropy * (1 - spent) + settings.final_entropy * spent,
            settings.shaping * (1 - spent) + settings.final_shaping * spent,
        )


def update(
    network: Network,
    optimiser: torch.optim.Optimizer,
    decisions: Decisions,
    returns: Floats,
    settings: Settings,
    schedule: Schedule,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Returns the mean of each logged number."""
    surprise = returns - decisions.values
    advantages = surprise[:, OUTCOME] + schedule.shaping * surprise[:, OUTCOME + 1 :].sum(1)
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    for group in optimiser.param_groups:
        group["lr"] = schedule.learning_rate
    logged = []
    for _ in range(settings.epochs):
        order = rng.permutation(len(returns))
        for rows in np.array_split(order, max(len(order) // settings.minibatch, 1)):
            terms = _terms(network, decisions.rows(rows), returns[rows], advantages[rows], settings)
            loss = (
                terms["policy_loss"]
                + settings.value_weight * terms["value_loss"]
                + settings.category_weight * terms["category_loss"]
                - schedule.entropy_weight * terms["entropy"]
            )
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            terms["gradient_norm"] = torch.nn.utils.clip_grad_norm_(
                network.parameters(), settings.max_gradient_norm
            )
            optimiser.step()
            logged.append(torch.stack(list(terms.values())).detach())
    means = dict(zip(terms, torch.stack(logged).mean(0).tolist(), strict=True))
    unexplained = surprise[:, OUTCOME].var() / (returns[:, OUTCOME].var() + 1e-8)
    return means | {"explained_variance": float(1 - unexplained)}


def _terms(
    network: Network, decisions: Decisions, returns: Floats, advantages: Floats, settings: Settings
) -> dict[str, Tensor]:
    rows, actions, logs, to_come = network(decisions.observations, decisions.masks)
    played = actions == network.tensor(decisions.actions)[rows]
    log_ratio = logs[played] - network.tensor(decisions.log_probabilities)
    ratio, advantage = log_ratio.exp(), network.tensor(advantages)
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    errors = (to_come - network.tensor(returns - decisions.earned)).square().mean(0)
    return {
        "policy_loss": -torch.minimum(ratio * advantage, clipped * advantage).mean(),
        "value_loss": errors[OUTCOME],
        "category_loss": errors[OUTCOME + 1 :].sum(),
        "entropy": -(logs.exp() * logs).sum() / len(ratio),
        "approximate_kl": (ratio - 1 - log_ratio).mean(),
        "clip_fraction": (ratio != clipped).float().mean(),
    }
