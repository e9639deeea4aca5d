"""The built-in network, and what it shares with a user's own."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
import torch
from torch import Tensor, nn

from agents.checkpoint import Arrays, Checkpoint, CheckpointError
from agents.networks.mlp import policy_layers
from agents.storage.tensor_files import arrays_of
from agents.user.torch_modules import load_arrays
from anachrony_env import ConfigError, GameConfig
from anachrony_env.native.record import Floats, Int8s
from training.collecting.packing import Lists, Packed, Packing
from training.collecting.self_play import Policy
from training.policy.first_layers import Layer, LevelInputs, ScaledInputs
from training.policy.sparse import legal_logits

MEAN_SAMPLE = 512
"""About how many decisions the mean of the inputs is taken over."""


class ActorCritic(nn.Module):
    """Some hidden layers, and linear heads on the last of them."""

    updates_statistics = False
    takes_one_thread = False
    """Two threads inside a `forward` that changes its module would mix up their values."""

    def __init__(
        self, packing: Packing, hidden: Sequence[int], heads: dict[str, int], seed: int
    ) -> None:
        super().__init__()
        self.packing = packing
        self.layout = packing.layout
        self.inputs = ScaledInputs(packing) if self.layout.kind == "raw" else LevelInputs(packing)
        widths = [self.inputs.size, *hidden]
        self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        for name, outputs in heads.items():
            self.add_module(name, nn.Linear(widths[-1], outputs))
        generator = torch.Generator().manual_seed(seed)
        for name, layer in self.named_modules():
            if isinstance(layer, nn.Linear):
                gain = 0.01 if name in heads else 2**0.5
                nn.init.normal_(layer.weight, 0, gain / layer.in_features**0.5, generator)
                nn.init.zeros_(layer.bias)
        first = self.hidden[0]
        first.weight = nn.Parameter(first.get_parameter("weight").T.contiguous())

    @cached_property
    def trainable(self) -> list[nn.Parameter]:
        return [parameter for parameter in self.parameters() if parameter.requires_grad]

    @property
    def device(self) -> torch.device:
        return self.trainable[0].device

    def first_layer(self, owners: int | None = None) -> Layer:
        weight, bias = self.hidden[0].parameters()
        return self.inputs.layer(weight, bias, owners)

    def forward(self, packed: Packed, first_layer: Layer | None = None) -> tuple[Tensor, Tensor]:
        """The logit of each legal action, and the future values."""
        hidden = (first_layer or self.first_layer())(packed)
        for layer in islice(self.hidden, 1, None):
            hidden = layer(hidden).relu_()
        return self.heads(packed, hidden)

    def as_policy(self, owners: int, pending: Packed | None = None) -> Policy:
        """It holds until the weights change. Its segments go on from the `pending` decisions."""
        first_layer = self.first_layer(owners)
        if pending is not None:
            first_layer(pending)

        def policy(packed: Packed) -> tuple[Floats, Floats]:
            logits, values = self.forward(packed, first_layer)
            return logits.cpu().numpy(), values.cpu().numpy()

        return policy

    def mean_inputs(self, changes: Lists, firsts: Int8s) -> Tensor:
        """Over some of the decisions that start a segment."""
        starts = np.flatnonzero(firsts)
        rows = starts[:: max(len(starts) // MEAN_SAMPLE, 1)].copy()
        observations = self.packing.observations(changes.take(rows), firsts[rows], 0 * rows)
        inputs: Tensor = self.inputs(torch.tensor(observations, device=self.device))
        return inputs.mean(0)

    def arrays(self) -> Arrays:
        """A copy of the parameters."""
        return arrays_of(self)

    def load_arrays(self, arrays: Arrays) -> None:
        load_arrays(self, arrays)

    def gradients(
        self, outputs: Sequence[Tensor], by_outputs: Sequence[Tensor]
    ) -> Sequence[Tensor]:
        """By each trainable parameter. Threads can call it at once, and overwrite the results."""
        return torch.autograd.grad(outputs, self.trainable, by_outputs)

    def learning(self) -> AbstractContextManager[None]:
        """The mode in which to take gradients."""
        return nullcontext()

    def update_statistics(self, minibatches: Iterable[Packed], seed: int) -> None:
        """Show these to any layers that keep running statistics."""

    def rehearse(self, game: GameConfig) -> None:
        """Find out how it must be trained, and refuse it if it could not be loaded again."""

    def heads(self, packed: Packed, hidden: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def checkpoint(
        self, games: Sequence[GameConfig], reward: str | None, predicts_scores: bool
    ) -> Checkpoint:
        """The last two say what the critic has learned."""
        raise NotImplementedError

    def start_from(self, start: Checkpoint, table: str) -> None:
        """Take these weights. An error names the key to change in this table of the settings."""
        raise NotImplementedError

    def check_reads(self, start: Checkpoint, table: str) -> None:
        if start.observation != self.layout.kind:
            raise CheckpointError(
                f'to start from {start.source}, set {table}.observation = "{start.observation}"'
            )
        if start.layout.fields != self.layout.fields:
            known = "; ".join(dict.fromkeys(map(str, start.games)))
            raise CheckpointError(f"{start.source} reads other observations, those of: {known}")


class BuiltInNetwork(ActorCritic):
    """The policy and the critic, as two heads on one small network."""

    policy: nn.Linear
    value: nn.Linear

    def __init__(self, packing: Packing, hidden: Sequence[int], targets: int, seed: int) -> None:
        heads = {"policy": packing.layout.action_count, "value": targets}
        super().__init__(packing, hidden, heads, seed)
        self.widths = list(hidden)

    def heads(self, packed: Packed, hidden: Tensor) -> tuple[Tensor, Tensor]:
        logits = legal_logits(hidden, packed.legal, self.policy.weight, self.policy.bias)
        return logits, self.value(hidden)

    def checkpoint(
        self, games: Sequence[GameConfig], reward: str | None, predicts_scores: bool
    ) -> Checkpoint:
        weights = self.inputs.exported(self.arrays())
        extras: dict[str, object] = {"reward": reward} if reward else {}
        if not predicts_scores:
            extras["predicts_scores"] = False
        return Checkpoint.of("mlp", weights, games, self.layout.kind, **extras)

    def start_from(self, start: Checkpoint, table: str) -> None:
        if start.network is not None:
            raise CheckpointError(
                f"to start from {start.source}, set {table}.network, "
                f"which was {start.network!r:.300}"
            )
        hidden = [len(bias) for _, bias in policy_layers(start)[:-1]]
        if hidden != self.widths:
            raise CheckpointError(f"to start from {start.source}, set {table}.hidden = {hidden}")
        self.check_reads(start, table)
        own = self.arrays()
        stored = self.inputs.exported(own)
        arrays = {name: start.array(name, *stored[name].shape) for name in own}
        self.load_arrays(self.inputs.imported(arrays))


def find_device(name: str, table: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ConfigError(f"{table}.device: torch finds no such device as {name}; use auto or cpu")
    if device.type == "cuda":
        # Autograd's thread gets its CUDA context from a plain kernel; cuBLAS would warn instead.
        with torch.enable_grad():
            one = torch.ones(1, device=device, requires_grad=True)
            torch.autograd.grad(one.square(), one)
    return device
