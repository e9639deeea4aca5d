"""The networks that PPO trains: the built-in one, or a user's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from agents.checkpoint import Arrays, Checkpoint, CheckpointError
from agents.checkpoints.trained_on import can_read, widest
from agents.modules import build_module, call_module, load_weights
from agents.policy import SCORES, legal_pairs, policy_layers
from agents.user_code import NamedCode
from anachrony_env import ConfigError, GameConfig, layout
from anachrony_env.encoding.layouts import Layout
from anachrony_env.native.record import Int8s
from anachrony_env.rules.names import MAX_SEATS
from training.collecting.self_play import LegalOdds, Policy
from training.ppo.first_layers import LevelInputs, ScaledInputs
from training.ppo.settings import PPOSettings
from training.ppo.sparse import chosen_products
from training.ppo.targets import target_count

Body: TypeAlias = Callable[[Int8s], Tensor]


class NetworkOutput(NamedTuple):
    """`LegalOdds`, as tensors."""

    rows: Tensor
    actions: Tensor
    log_probabilities: Tensor
    future_values: Tensor


class ActorCritic(nn.Module):
    """Some hidden layers, and linear heads on the last of them."""

    def __init__(
        self, inputs: Layout, settings: PPOSettings, heads: dict[str, int], seed: int
    ) -> None:
        super().__init__()
        self.layout, self.device = inputs, _device(settings.device)
        self.inputs = ScaledInputs(inputs) if inputs.kind == "raw" else LevelInputs(inputs)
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
        return torch.from_numpy(array).to(self.device)

    def body(self) -> Body:
        """The hidden layers as a function, which holds until the weights change."""
        first, *others = self.hidden
        weight, bias = first.parameters()
        project = self.inputs.projection(weight)

        def last_hidden(observations: Int8s) -> Tensor:
            hidden = (project(observations) + bias).relu_()
            for layer in others:
                hidden = layer(hidden).relu_()
            return hidden

        return last_hidden

    def forward(self, observations: Int8s, masks: Int8s, body: Body | None = None) -> NetworkOutput:
        hidden = (body or self.body())(observations)
        rows, actions = map(self.tensor, legal_pairs(masks))
        logits, values = self.heads(observations, masks, hidden, rows, actions)
        return NetworkOutput(rows, actions, _log_softmax(logits, rows, len(hidden)), values)

    def as_policy(self) -> Policy:
        """It holds until the weights change."""
        body = self.body()
        return lambda *seen: LegalOdds._make(part.cpu().numpy() for part in self(*seen, body))

    def arrays(self) -> Arrays:
        """A copy of the parameters."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load_arrays(self, arrays: Arrays) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})

    def trainable(self) -> list[nn.Parameter]:
        return [parameter for parameter in self.parameters() if parameter.requires_grad]

    def gradients(self, loss: Tensor) -> Sequence[Tensor]:
        """One for each trainable parameter. The caller may change them in place."""
        return torch.autograd.grad(loss, self.trainable())

    def heads(
        self, observations: Int8s, masks: Int8s, hidden: Tensor, rows: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The logit of each legal action, and the future values."""
        raise NotImplementedError

    def checkpoint(self, games: Sequence[GameConfig]) -> Checkpoint:
        raise NotImplementedError

    def start_from(self, start: Checkpoint) -> None:
        raise NotImplementedError


class BuiltInNetwork(ActorCritic):
    """The policy and the critic, as two heads on one small network."""

    policy: nn.Linear
    value: nn.Linear

    def __init__(self, inputs: Layout, settings: PPOSettings, seed: int) -> None:
        heads = {"policy": inputs.action_count, "value": target_count(settings)}
        super().__init__(inputs, settings, heads, seed)
        self.widths = settings.hidden

    def heads(
        self, observations: Int8s, masks: Int8s, hidden: Tensor, rows: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        logits = chosen_products(hidden, rows, self.policy.weight, actions)
        return logits + self.policy.bias.index_select(0, actions), self.value(hidden)

    def checkpoint(self, games: Sequence[GameConfig]) -> Checkpoint:
        weights = self.inputs.exported(self.arrays())
        return replace(Checkpoint.of("policy", weights, games), observation=self.layout.kind)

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

    def __init__(self, name: str, inputs: Layout, settings: PPOSettings, seed: int) -> None:
        super().__init__(inputs, settings, {"scores": SCORES.stop - SCORES.start}, seed)
        self.name, self.module = name, build_module(NamedCode(name).found_class, inputs, seed)

    def heads(
        self, observations: Int8s, masks: Int8s, hidden: Tensor, rows: Tensor, actions: Tensor
    ) -> tuple[Tensor, Tensor]:
        if len(masks):
            logits, values = call_module(self.module, observations, masks)
        else:  # many modules fail on an empty batch
            logits, values = hidden.new_zeros(masks.shape), hidden.new_zeros(0, MAX_SEATS)
        targets = values[:, :1], self.scores(hidden), values[:, 1:]
        return logits[rows, actions], torch.cat(targets, 1)

    def gradients(self, loss: Tensor) -> Sequence[Tensor]:
        # In a user's module, a parameter may be unused, or share its gradient with another.
        found = torch.autograd.grad(loss, self.trainable(), materialize_grads=True)
        pairs = zip(self.trainable(), found, strict=True)
        return [torch.empty_like(parameter).copy_(gradient) for parameter, gradient in pairs]

    def checkpoint(self, games: Sequence[GameConfig]) -> Checkpoint:
        return Checkpoint.of_module(self.module, games, self.layout.kind, self.name)

    def start_from(self, start: Checkpoint) -> None:
        _check_reads(start, self.layout)
        load_weights(self.module, start)


def new_network(games: Sequence[GameConfig], settings: PPOSettings, seed: int = 0) -> ActorCritic:
    layouts = [layout(game, settings.observation) for game in games]
    inputs = widest(layouts)
    if not all(can_read(inputs, each) for each in layouts):
        raise ConfigError(
            "games: one PPO network cannot learn these together, because their raw observations "
            'hold different things in the same place; set ppo.observation = "features"'
        )
    network = (
        BuiltInNetwork(inputs, settings, seed)
        if settings.network is None
        else UserNetwork(settings.network, inputs, settings, seed)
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


def _log_softmax(logits: Tensor, rows: Tensor, count: int) -> Tensor:
    """A separate log-softmax over the logits of each of `count` rows."""
    zeros = logits.new_zeros(count)
    highest = zeros.scatter_reduce(0, rows, logits.detach(), "amax", include_self=False)
    shifted = logits - highest.index_select(0, rows)
    return shifted - zeros.index_add(0, rows, shifted.exp()).log().index_select(0, rows)


def _device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ConfigError(f"ppo.device: torch finds no such device as {name}; use auto or cpu")
    return device
