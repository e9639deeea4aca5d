"""PPO's loss and its gradient with respect to the network's outputs, in one compiled pass.

    loss = policy_loss + value_weight * value_loss + category_weight * category_loss
           - entropy_weight * entropy

Each term is a mean over the decisions. In torch, this loss would slow training by over 5%.
"""

import math

import numpy as np

from agents.networks.mlp import OUTCOME, SCORES
from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import Floats, Int32s, Int64s, Record, real
from anachrony_env.native.unit import Unit
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.sampling import log_sum_exp
from training.ppo.samples import Samples

LAST_SCORE = SCORES.stop - 1


class LossSettings(Record):
    clip: float = real()
    value_weight: float = real()
    category_weight: float = real()
    entropy_weight: float = real()


class LossTerms(Record):
    policy_loss: float = real()
    value_loss: float = real()
    category_loss: float = real()
    entropy: float = real()
    approximate_kl: float = real()
    clip_fraction: float = real()


def loss_gradients(
    logits: Floats,
    future_values: Floats,
    samples: Samples,
    advantages: Floats,
    settings: LossSettings,
) -> tuple[LossTerms, Floats, Floats]:
    """The terms, and the loss's gradients by the legal actions' logits and by the values."""
    terms = LossTerms()
    by_logits = np.empty_like(logits)
    LOSS.compiled(policy_terms)(
        logits,
        samples.legal.starts,
        samples.legal.entries,
        samples.actions,
        samples.log_probabilities,
        advantages,
        settings,
        terms,
        by_logits,
    )
    errors = np.ascontiguousarray(future_values - samples.future_returns)
    LOSS.compiled(critic_terms)(errors, len(errors), settings, terms)
    return terms, by_logits, errors


@fast_math
def policy_terms(
    logits: Floats,
    starts: Int64s,
    legal: Int32s,
    actions: Int64s,
    old_logs: Floats,
    advantages: Floats,
    settings: LossSettings,
    terms: LossTerms,
    gradient: Floats,
) -> None:
    share = 1 / len(actions)
    for row, action in enumerate(actions):
        first = starts[row]
        stop = starts[row + 1]
        log_total = log_sum_exp(logits, first, stop)
        entropy = 0.0
        played = first
        for entry in range(first, stop):
            gradient[entry] = probability = math.exp(logits[entry] - log_total)
            entropy -= probability * (logits[entry] - log_total)
            if legal[entry] == action:
                played = entry

        log_ratio = logits[played] - log_total - old_logs[row]
        ratio = math.exp(log_ratio)
        clipped = min(max(ratio, 1 - settings.clip), 1 + settings.clip)
        gain = ratio * advantages[row]
        clipped_gain = clipped * advantages[row]
        terms.policy_loss -= share * min(gain, clipped_gain)
        terms.entropy += share * entropy
        terms.approximate_kl += share * (ratio - 1 - log_ratio)
        terms.clip_fraction += share * (ratio != clipped)

        # The gain's derivative by the played action's log-probability is the gain itself.
        pull = 0.0 if clipped_gain < gain else gain
        for entry in range(first, stop):
            surprise = logits[entry] - log_total + entropy
            gradient[entry] *= share * (pull + settings.entropy_weight * surprise)
        gradient[played] -= share * pull


@fast_math
def critic_terms(errors: Floats, count: int, settings: LossSettings, terms: LossTerms) -> None:
    """Replaces each error with its gradient. The other seats' outcomes together count as one."""
    width = len(errors) // count
    for target in range(width):
        is_score = OUTCOME < target <= LAST_SCORE
        share = 1 / count if target <= LAST_SCORE else 1 / (count * (MAX_SEATS - 1))
        weight = settings.category_weight if is_score else settings.value_weight
        total = 0.0
        for place in range(target, len(errors), width):
            total += errors[place] * errors[place]
            errors[place] *= 2 * share * weight
        if is_score:
            terms.category_loss += share * total
        else:
            terms.value_loss += share * total


LOSS = Unit("ppo-loss", [policy_terms, critic_terms])
