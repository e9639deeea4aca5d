"""Drawing one legal action for each observation, from the logits of the legal actions."""

import math

import numpy as np

from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import Floats, Int32s, Int64s
from anachrony_env.native.unit import Unit
from training.collecting.packing import Lists


def sample(legal: Lists, logits: Floats, rng: np.random.Generator) -> tuple[Int64s, Floats]:
    """The actions, and the log of the probability that each had."""
    noise = rng.gumbel(size=len(logits)).astype(np.float32)
    actions = np.empty(len(legal), np.int64)
    logs = np.empty(len(legal), np.float32)
    SAMPLING.compiled(choose)(legal.starts, legal.entries, logits, noise, actions, logs)
    return actions, logs


@fast_math
def log_sum_exp(logits: Floats, first: int, stop: int) -> float:
    highest = logits[first]
    total = 0.0
    for entry in range(first + 1, stop):
        highest = max(highest, logits[entry])
    for entry in range(first, stop):
        total += math.exp(logits[entry] - highest)
    return float(highest + math.log(total))


def choose(
    starts: Int64s, legal: Int32s, logits: Floats, noise: Floats, actions: Int64s, logs: Floats
) -> None:
    for row in range(len(actions)):
        best = first = starts[row]
        for entry in range(first + 1, starts[row + 1]):
            if logits[entry] + noise[entry] > logits[best] + noise[best]:
                best = entry
        actions[row] = legal[best]
        logs[row] = logits[best] - log_sum_exp(logits, first, starts[row + 1])


SAMPLING = Unit("sampling", [choose])
