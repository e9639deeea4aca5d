"""The networks that PPO trains: the built-in one, or a user's own."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
import torch
from torch import Tensor, nn

from agents.checkpoint import Arrays, Checkpoint, CheckpointError
from agents.networks.mlp import SCORES, policy_layers
from agents.networks.module import load_weights
from agents.storage.tensor_files import arrays_of
from agents.storage.trained_on import can_read
from agents.user.code import NamedCode
from agents.user.torch_modules import build_module, call_module, extras_of, load_arrays
from anachrony_env import ConfigError, GameConfig, layout
from anachrony_env.encoding.layouts import Layout
from anachrony_env.native.record import Floats
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.packing import Packing, Seen, packing_for
from training.collecting.self_play import Policy
from training.ppo import modes
from training.ppo.adam import exact_dtype
from training.ppo.first_layers import Layer, LevelInputs, ScaledInputs
from training.ppo.settings import PPOSettings
from training.ppo.sparse import legal_entries, legal_logits
from training.ppo.targets import target_count

LOWEST_LOGIT = -1e4
"""Its action is never drawn, like that of -inf, but adds 0 and not NaN to the entropy."""


class ActorCritic(nn.Module):
    """Some hidden layers, and linear heads on the last of them."""

    updates_statistics = False
    takes_one_thread = False
    """Two threads inside a `forward` that changes its module would mix up their values."""

    def __init__(
        self, packing: Packing, settings: PPOSettings, heads: dict[str, int], seed: int
    ) -> None:
        super().__init__()
        self.packing, self.layout = packing, packing.layout
        self.device = find_device(settings.device)
        self.inputs = ScaledInputs(packing) if self.layout.kind == "raw" else LevelInputs(packing)
        widths = [self.inputs.size, *settings.hidden]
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

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, device=self.device)

    def first_layer(self, owners: int | None = None) -> Layer:
        weight, bias = self.hidden[0].parameters()
        return self.inputs.layer(weight, bias, owners)

    def forward(self, seen: Seen, first_layer: Layer | None = None) -> tuple[Tensor, Tensor]:
        """The logit of each legal action, and the future values."""
        hidden = (first_layer or self.first_layer())(seen)
        for layer in islice(self.hidden, 1, None):
            hidden = layer(hidden).relu_()
        return self.heads(seen, hidden)

    def as_policy(self, owners: int, pending: Seen | None = None) -> Policy:
        """It holds until the weights change. Its segments go on from the `pending` decisions."""
        first_layer = self.first_layer(owners)
        if pending is not None:
            first_layer(pending)

        def policy(seen: Seen) -> tuple[Floats, Floats]:
            logits, values = self.forward(seen, first_layer)
            return logits.cpu().numpy(), values.cpu().numpy()

        return policy

    def arrays(self) -> Arrays:
        """A copy of the parameters."""
        return arrays_of(self)

    def load_arrays(self, arrays: Arrays) -> None:
        load_arrays(self, arrays)

    @cached_property
    def trainable(self) -> list[nn.Parameter]:
        return [parameter for parameter in self.parameters() if parameter.requires_grad]

    def gradients(self, outputs: Sequence[Tensor], by_outputs: Sequence[Floats]) -> list[Tensor]:
        """Back-propagate to each trainable parameter. The caller may overwrite the results."""
        return [*torch.autograd.grad(outputs, self.trainable, [*map(self.tensor, by_outputs)])]

    def learning(self) -> AbstractContextManager[None]:
        """The mode in which to take gradients."""
        return nullcontext()

    def update_statistics(self, minibatches: Iterable[Seen], seed: int) -> None:
        """Show these to any layers that keep running statistics."""

    def rehearse(self, game: GameConfig) -> None:
        """Find out how it must be trained, and refuse it if it could not be loaded again."""

    def heads(self, seen: Seen, hidden: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def checkpoint(self, games: Sequence[GameConfig]) -> Checkpoint:
        raise NotImplementedError

    def start_from(self, start: Checkpoint) -> None:
        raise NotImplementedError


class BuiltInNetwork(ActorCritic):
    """The policy and the critic, as two heads on one small network."""

    policy: nn.Linear
    value: nn.Linear

    def __init__(self, packing: Packing, settings: PPOSettings, seed: int) -> None:
        heads = {"policy": packing.layout.action_count, "value": target_count(settings)}
        super().__init__(packing, settings, heads, seed)
        self.widths = settings.hidden

    def heads(self, seen: Seen, hidden: Tensor) -> tuple[Tensor, Tensor]:
        policy = self.policy
        return legal_logits(hidden, seen.legal, policy.weight, policy.bias), self.value(hidden)

    def checkpoint(self, games: Sequence[GameConfig]) -> Checkpoint:
        weights = self.inputs.exported(self.arrays())
        return Checkpoint.of("mlp", weights, games, self.layout.kind)

    def start_from(self, start: Checkpoint) -> None:
        if start.network is not None:
            raise CheckpointError(
                f"to start from {start.source}, set ppo.network, which was {start.network!r:.300}"
            )
        hidden = [len(bias) for _, bias in policy_layers(start)[:-1]]
        if hidden != self.widths:
            raise CheckpointError(f"to start from {start.source}, set ppo.hidden = {hidden}")
        _check_reads(start, self.layout)
        own = self.arrays()
        stored = self.inputs.exported(own)
        arrays = {name: start.array(name, *stored[name].shape) for name in own}
        self.load_arrays(self.inputs.imported(arrays))


class UserNetwork(ActorCritic):
    """A user's module gives the policy and the outcomes.

    The hidden layers are a second critic beside it, which predicts the scores for shaping.
    """

    scores: nn.Linear

    def __init__(self, name: str, packing: Packing, settings: PPOSettings, seed: int) -> None:
        super().__init__(packing, settings, {"scores": SCORES.stop - SCORES.start}, seed)
        self.name, self.module = name, build_module(NamedCode(name).found_class, self.layout, seed)

    def rehearse(self, game: GameConfig) -> None:
        habits = modes.rehearse(type(self.module), self.layout, game)
        self.updates_statistics = habits.keeps_statistics
        self.takes_one_thread = habits.changes_itself

    def learning(self) -> AbstractContextManager[None]:
        return modes.ratio_mode(self.module)

    def update_statistics(self, minibatches: Iterable[Seen], seed: int) -> None:
        if self.updates_statistics:
            modes.update_statistics(self.module, (seen.arrays() for seen in minibatches), seed)

    def heads(self, seen: Seen, hidden: Tensor) -> tuple[Tensor, Tensor]:
        if len(hidden):
            logits, values = call_module(self.module, *seen.arrays())
        else:  # many modules fail on an empty batch
            logits, values = hidden.new_zeros(0, 0), hidden.new_zeros(0, MAX_SEATS)
        targets = values[:, :1], self.scores(hidden), values[:, 1:]
        return legal_entries(logits, seen.legal).clamp(min=LOWEST_LOGIT), torch.cat(targets, 1)

    def gradients(self, outputs: Sequence[Tensor], by_outputs: Sequence[Floats]) -> list[Tensor]:
        # In a user's module, a parameter may be frozen, unused, or share its gradient with another.
        pulls = zip(outputs, map(self.tensor, by_outputs), strict=True)
        loss = torch.stack([(output * pull).sum() for output, pull in pulls]).sum()
        found = torch.autograd.grad(loss, self.trainable, materialize_grads=True)
        pairs = zip(self.trainable, found, strict=True)
        return [
            torch.empty_like(parameter, dtype=exact_dtype(parameter)).copy_(gradient)
            for parameter, gradient in pairs
        ]

    def checkpoint(self, games: Sequence[GameConfig]) -> Checkpoint:
        arrays = arrays_of(self.module)
        stored = Checkpoint.of("module", arrays, games, self.layout.kind, **extras_of(self.module))
        return replace(stored, network=self.name)

    def start_from(self, start: Checkpoint) -> None:
        _check_reads(start, self.layout)
        load_weights(self.module, start)


def new_network(games: Sequence[GameConfig], settings: PPOSettings, seed: int = 0) -> ActorCritic:
    packing = packing_for(tuple(games), settings.observation)
    if not all(can_read(packing.layout, layout(game, settings.observation)) for game in games):
        raise ConfigError(
            "games: one PPO network cannot learn these together, because their raw observations "
            'hold different things in the same place; set ppo.observation = "features"'
        )
    network = (
        BuiltInNetwork(packing, settings, seed)
        if settings.network is None
        else UserNetwork(settings.network, packing, settings, seed)
    )
    return network.to(network.device)


def _check_reads(start: Checkpoint, inputs: Layout) -> None:
    if start.observation != inputs.kind:
        raise CheckpointError(
            f'to start from {start.source}, set ppo.observation = "{start.observation}"'
        )
    if start.layout.fields != inputs.fields:
        known = "; ".join(dict.fromkeys(map(str, start.games)))
        raise CheckpointError(f"{start.source} reads other observations, those of: {known}")


def find_device(name: str, table: str = "ppo") -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ConfigError(f"{table}.device: torch finds no such device as {name}; use auto or cpu")
    return device
