"""The arithmetic of PPO's built-in network: its limit, and three ways to compute it.

python -m benchmarks.ppo_arithmetic
"""

import timeit
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor

from anachrony_env import GameConfig
from benchmarks.ppo_rate import SETTINGS
from training.collecting.packing import Packed
from training.learner import Setup
from training.policy import sparse
from training.policy.first_layers import Layer
from training.policy.network import ActorCritic
from training.ppo import Settings
from training.ppo.learner import PPO
from training.ppo.update import DECISIONS_PER_THREAD

TURNS = 7


class Limits(NamedTuple):
    """Decisions a second on one thread, if multiplying and adding at full speed were all."""

    needed: float
    """With only the inputs that change, and only the legal actions."""
    dense: float


def seconds_each(*works: Callable[[], object]) -> list[float]:
    turns = [[timeit.timeit(work, number=1) for work in works] for _ in range(TURNS)]
    return list(np.median(turns, axis=0))


def one_piece(settings: Settings) -> tuple[ActorCritic, Packed]:
    """A network, and as many decisions of its second round as a thread takes at a time."""
    with closing(PPO(settings, Setup((GameConfig(),), steps=10**9))) as learner:
        learner.advance()
        decisions = learner.collect(np.random.default_rng(0))[0].samples
    rows = np.arange(len(decisions.firsts))[-2 * DECISIONS_PER_THREAD :]
    rows = rows[decisions.firsts[rows].argmax() :][:DECISIONS_PER_THREAD]
    piece = decisions.rows(rows)
    network = learner.network
    return network, piece.packed(network.packing)


def limits(settings: Settings) -> Limits:
    """A decision takes one pass forward to play it, and a pass each way in each epoch."""
    network, packed = one_piece(settings)
    square = torch.ones(512, 512)
    peak = len(square) ** 3 / min(timeit.repeat(lambda: square @ square, number=1, repeat=50))
    first, *later = (weight for weight in network.trainable if weight.ndim == 2)
    first_passes = 1 + 2 * settings.epochs
    later_passes = 1 + 3 * settings.epochs
    every = sum(weight.numel() for weight in later)
    changed = network.inputs.changed(packed.changes).starts[-1] / len(packed.firsts)
    illegal = network.layout.action_count - len(packed.legal.entries) / len(packed.firsts)
    needed = first_passes * changed * first.shape[1]
    needed += later_passes * (every - illegal * settings.hidden[-1])
    return Limits(peak / needed, peak / (first_passes * first.numel() + later_passes * every))


def by_embedding_bag(network: ActorCritic) -> Layer:
    """Torch's own sparse product over the same changes, which are then summed along segments."""
    weight, bias = network.hidden[0].parameters()
    usual = network.inputs(torch.from_numpy(network.packing.usual))[None]
    places = usual.nonzero()[:, 1][None]

    def layer(packed: Packed) -> Tensor:
        starts, inputs, amounts = map(torch.from_numpy, network.inputs.changed(packed.changes))
        inputs = inputs[: starts[-1]]
        amounts = amounts[: starts[-1]]
        bag = torch.nn.functional.embedding_bag
        steps = bag(inputs, weight, starts[:-1].int(), mode="sum", per_sample_weights=amounts)
        start = bag(places, weight, mode="sum", per_sample_weights=usual[:, places[0]]) + bias
        firsts = torch.from_numpy(np.flatnonzero(packed.firsts)[np.cumsum(packed.firsts) - 1])
        sums = steps.cumsum(0)
        return (sums - (sums - steps).index_select(0, firsts) + start).relu_()

    return layer


def three_ways(settings: Settings) -> list[float]:
    """The microseconds a decision of both passes: sparse, dense, and with `embedding_bag`.

    That replaces only the first layer, and keeps the compiled logits.
    """
    network, packed = one_piece(settings)
    arrays = packed.arrays()
    bags = by_embedding_bag(network)
    packed = packed._replace(arrays=lambda: arrays)
    torch.testing.assert_close(bags(packed), network.first_layer()(packed), rtol=0, atol=1e-3)

    def passes(layer: Layer | None = None) -> None:
        outputs = network(packed, layer)
        network.gradients(outputs, [torch.ones_like(output) for output in outputs])

    def dense() -> None:
        with patch.object(sparse, "suits", lambda _: False):
            passes()

    times = seconds_each(passes, dense, lambda: passes(bags))
    return [1e6 * seconds / len(packed.firsts) for seconds in times]


def main() -> None:
    print(f"{'Microseconds a decision':24}{'sparse.py':>10}{'Dense':>16}{'embedding_bag':>16}")
    for observation in ("raw", "features"):
        ours, *others = three_ways(Settings.model_validate(SETTINGS | {"observation": observation}))
        cells = "".join(f"{other:8.1f} ({other / ours:4.1f}x)" for other in others)
        print(f"{observation:24}{ours:10.1f}{cells}")


if __name__ == "__main__":
    main()
