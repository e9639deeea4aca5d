"""The compiled step from a network's logits to its moves."""

import math

from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.native.unit import Unit
from anachrony_env.rules.streams import WORD, hash_below

LOWEST = -1e30
"""What a legal action's logit of minus infinity counts as."""


def gumbel(seed: int, index: int) -> float:
    uniform = (hash_below(seed & WORD, (seed >> 32) & WORD, index, 2**24) + 0.5) / 2**24
    return -math.log(-math.log(uniform))


def pick(
    logits: Floats,
    masks: Int8s,
    seeds: Int64s,
    temperature: float,
    as_probabilities: bool,
    actions: Int64s,
    values: Floats,
) -> bool:
    """Fill `actions`, and the legal actions' `values`. Return false at a logit that is NaN."""
    width = len(masks) // len(seeds)
    for row, seed in enumerate(seeds):
        start = row * width
        highest = best_score = best_noise = -math.inf
        for action in range(width):
            if masks[start + action]:
                if not logits[start + action] < math.inf:
                    return False
                values[start + action] = logit = max(logits[start + action], LOWEST)
                highest = max(highest, logit)
                if temperature > 0 or logit >= best_score:
                    # Without a temperature, the noise only breaks ties.
                    noise = gumbel(seed, action)
                    score = logit + temperature * noise
                    if score > best_score or (score == best_score and noise > best_noise):
                        actions[row] = action
                        best_score = score
                        best_noise = noise
        if as_probabilities:
            softmax(masks, start, start + width, highest, values)
    return True


def softmax(masks: Int8s, start: int, stop: int, highest: float, values: Floats) -> None:
    total = 0.0
    for place in range(start, stop):
        if masks[place]:
            values[place] = math.exp(values[place] - highest)
            total += values[place]
    for place in range(start, stop):
        values[place] /= total


PICKING = Unit("picking", [pick])
