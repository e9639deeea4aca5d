"""The modes of a user's module while PPO learns.

The gradients must be those of the policy that acted, or the first ratios would not be 1. So
dropout stays off, and running statistics change only after a round's last step.
"""

import operator
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import nn
from torch.nn.modules.dropout import _DropoutNd

from agents.user.torch_modules import (
    build_module,
    call_module,
    check_reloads,
    sample_inputs,
    seeded,
)
from anachrony_env import GameConfig
from anachrony_env.encoding.layouts import Layout
from anachrony_env.native.record import Int8s


class Habits(NamedTuple):
    keeps_statistics: bool
    changes_itself: bool


@contextmanager
def ratio_mode(module: nn.Module) -> Iterator[None]:
    """Evaluation mode, but for RNNs, which cuDNN differentiates only in training mode."""
    dropouts = {rnn: rnn.dropout for rnn in module.modules() if isinstance(rnn, nn.RNNBase)}
    for rnn in dropouts:
        rnn.train().dropout = 0.0
    try:
        yield
    finally:
        for rnn, dropout in dropouts.items():
            rnn.eval().dropout = dropout


def update_statistics(module: nn.Module, inputs: Iterable[tuple[Int8s, Int8s]], seed: int) -> None:
    """Call it in training mode, without gradients. It may return anything in that mode."""
    device = next(module.buffers()).device
    module.train()
    for layer in module.modules():
        if isinstance(layer, _DropoutNd | nn.RNNBase | nn.MultiheadAttention):
            layer.training = False  # their dropout would widen the spread that later layers see
    try:
        with torch.no_grad(), seeded(seed):
            for observations, masks in inputs:
                if len(masks) > 1:  # one row has no variance
                    module(*(torch.tensor(each, device=device) for each in (observations, masks)))
    finally:
        module.eval()


def rehearse(kind: type, layout: Layout, game: GameConfig) -> Habits:
    """Change a spare module as training would, and refuse it if it could not be loaded again."""
    spare = build_module(kind, layout)
    inputs = sample_inputs(layout, game)
    with torch.no_grad(), seeded(0):
        for weights in spare.parameters():
            if weights.requires_grad:  # a layer of zeros would hide all that comes before it
                weights.add_(torch.randn_like(weights), alpha=0.05)
    before = [buffer.clone() for buffer in spare.buffers()]
    if before:
        update_statistics(spare, [inputs], seed=0)
    keeps_statistics = not all(map(torch.equal, before, spare.buffers()))
    check_reloads(spare, layout, game)
    with torch.no_grad(), seeded(0):
        return Habits(keeps_statistics, _changes_itself(spare, inputs))


def _changes_itself(module: nn.Module, inputs: tuple[Int8s, Int8s]) -> bool:
    """Whether `forward` sets an attribute, as `weight_norm` does, or to keep its attention."""

    def attributes() -> list[object]:
        return [*module.buffers(), *(v for layer in module.modules() for v in vars(layer).values())]

    before = attributes()
    call_module(module, *inputs)
    after = attributes()
    return len(before) != len(after) or any(map(operator.is_not, before, after))
