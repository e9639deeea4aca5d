"""A user's own torch module, as a network to train.

The gradients must be those of the policy that acted, or PPO's first ratios would not be 1. So
dropout stays off, and running statistics change only after a round's last step.
"""

import operator
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.modules.dropout import _DropoutNd

from agents.checkpoint import Checkpoint
from agents.networks.mlp import SCORES
from agents.networks.module import load_weights
from agents.specs import AgentSpec
from agents.storage.tensor_files import arrays_of
from agents.user.code import NamedCode
from agents.user.torch_modules import (
    build_module,
    call_module,
    check_reloads,
    extras_of,
    sample_inputs,
    seeded,
)
from anachrony_env import GameConfig
from anachrony_env.native.record import Int8s
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.packing import Packed, Packing
from training.policy.network import ActorCritic
from training.policy.optimiser import exact_dtype
from training.policy.sparse import legal_entries

LOWEST_LOGIT = -1e4
"""Its action is never drawn, like that of -inf, but adds 0 and not NaN to the entropy."""


class UserNetwork(ActorCritic):
    """The module that `name` says, as in `nets.py:Net,width=64`, gives the policy and the outcomes.

    The hidden layers are a second critic beside it, which predicts the scores for shaping.
    """

    scores: nn.Linear

    def __init__(self, name: str, packing: Packing, hidden: Sequence[int], seed: int) -> None:
        super().__init__(packing, hidden, {"scores": SCORES.stop - SCORES.start}, seed)
        spec = AgentSpec.parse(name)
        self.name = name
        self.options = spec.options
        kind = NamedCode(spec.name).found_class
        self.module = build_module(kind, self.layout, seed, options=self.options)

    def heads(self, packed: Packed, hidden: Tensor) -> tuple[Tensor, Tensor]:
        if len(hidden):
            logits, values = call_module(self.module, *packed.arrays())
        else:  # many modules fail on an empty batch
            logits = hidden.new_zeros(0, 0)
            values = hidden.new_zeros(0, MAX_SEATS)
        targets = torch.cat([values[:, :1], self.scores(hidden), values[:, 1:]], dim=1)
        return legal_entries(logits, packed.legal).clamp(min=LOWEST_LOGIT), targets

    def gradients(
        self, outputs: Sequence[Tensor], by_outputs: Sequence[Tensor]
    ) -> Sequence[Tensor]:
        # A parameter may be frozen, unused, or share its gradient with another.
        pairs = zip(outputs, by_outputs, strict=True)
        loss = torch.stack([(output * slope).sum() for output, slope in pairs]).sum()
        found = torch.autograd.grad(loss, self.trainable, materialize_grads=True)
        return [
            torch.empty_like(parameter, dtype=exact_dtype(parameter)).copy_(gradient)
            for parameter, gradient in zip(self.trainable, found, strict=True)
        ]

    @contextmanager
    def learning(self) -> Iterator[None]:
        """Evaluation mode, but for RNNs, which cuDNN differentiates only in training mode."""
        layers = self.module.modules()
        dropouts = {rnn: rnn.dropout for rnn in layers if isinstance(rnn, nn.RNNBase)}
        for rnn in dropouts:
            rnn.train().dropout = 0.0
        try:
            yield
        finally:
            for rnn, dropout in dropouts.items():
                rnn.eval().dropout = dropout

    def update_statistics(self, minibatches: Iterable[Packed], seed: int) -> None:
        if self.updates_statistics:
            _run_in_training_mode(self.module, (packed.arrays() for packed in minibatches), seed)

    def rehearse(self, game: GameConfig) -> None:
        """It changes a spare module as training would."""
        spare = build_module(type(self.module), self.layout, options=self.options)
        inputs = sample_inputs(self.layout, game)
        with torch.no_grad(), seeded(0):
            for weights in spare.parameters():
                if weights.requires_grad:  # a layer of zeros would hide all that comes before it
                    weights.add_(torch.randn_like(weights), alpha=0.05)
        before = [buffer.clone() for buffer in spare.buffers()]
        if before:
            _run_in_training_mode(spare, [inputs], seed=0)
        self.updates_statistics = not all(map(torch.equal, before, spare.buffers()))
        check_reloads(spare, self.layout, game, options=self.options)
        with torch.no_grad(), seeded(0):
            self.takes_one_thread = _changes_itself(spare, inputs)

    def checkpoint(
        self, games: Sequence[GameConfig], reward: str | None, predicts_scores: bool
    ) -> Checkpoint:
        """The critic of the scores is left out."""
        extras = extras_of(self.module) | ({"reward": reward} if reward else {})
        stored = Checkpoint.of("module", arrays_of(self.module), games, self.layout.kind, **extras)
        return replace(stored, network=self.name)

    def start_from(self, start: Checkpoint, table: str) -> None:
        self.check_reads(start, table)
        load_weights(self.module, start)


def _run_in_training_mode(
    module: nn.Module, inputs: Iterable[tuple[Int8s, Int8s]], seed: int
) -> None:
    """Without gradients. It may return anything in that mode."""
    device = next(module.buffers()).device
    module.train()
    for layer in module.modules():
        if isinstance(layer, _DropoutNd | nn.RNNBase | nn.MultiheadAttention):
            layer.training = False  # their dropout would widen the spread that later layers see
    try:
        with torch.no_grad(), seeded(seed):
            for arrays in inputs:
                observations, masks = (torch.tensor(array, device=device) for array in arrays)
                if len(masks) > 1:  # one row has no variance
                    module(observations, masks)
    finally:
        module.eval()


def _changes_itself(module: nn.Module, inputs: tuple[Int8s, Int8s]) -> bool:
    """Whether `forward` sets an attribute, as `weight_norm` does, or to keep its attention."""

    def attributes() -> list[object]:
        return [*module.buffers(), *(v for layer in module.modules() for v in vars(layer).values())]

    before = attributes()
    call_module(module, *inputs)
    after = attributes()
    return len(before) != len(after) or any(map(operator.is_not, before, after))
