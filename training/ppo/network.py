"""The policy and the critic, as two heads on one small network."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agents.checkpoint import Arrays
from agents.policy import legal_pairs
from anachrony_env import ConfigError, GameConfig, layout
from anachrony_env.encoding.layouts import Layout
from anachrony_env.native.record import Floats, Int8s
from training.ppo.settings import PPOSettings
from training.ppo.sparse import chosen_products, project
from training.ppo.targets import TARGETS

_FIRST = "hidden.0.weight"


class NetworkOutput(NamedTuple):
    """The first three fields have one entry for each legal action of each observation."""

    rows: Tensor
    """The observation that each entry belongs to."""
    actions: Tensor
    log_probabilities: Tensor
    future_values: Tensor
    """For each observation, what the critic expects on top of what is earned."""


class ActorCritic(nn.Module):
    scale: Tensor

    def __init__(self, games: Sequence[GameConfig], settings: PPOSettings, seed: int = 0) -> None:
        super().__init__()
        scale = _input_scale(_widest_layout(games))
        self.register_buffer("scale", torch.from_numpy(scale), persistent=False)
        widths = [len(scale), *settings.hidden]
        self.hidden = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        self.policy = nn.Linear(widths[-1], max(layout(game).action_count for game in games))
        self.value = nn.Linear(widths[-1], TARGETS)
        generator = torch.Generator().manual_seed(seed)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                gain = 0.01 if layer in (self.policy, self.value) else 2**0.5
                nn.init.normal_(layer.weight, 0, gain / layer.in_features**0.5, generator)
                nn.init.zeros_(layer.bias)
        # The first layer is kept with one row for each input, so that zeros can be skipped.
        first = self.hidden[0]
        first.weight = nn.Parameter(first.get_parameter("weight").T.contiguous())
        self.device = _device(settings.device)
        self.to(self.device)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def forward(self, observations: Int8s, masks: Int8s) -> NetworkOutput:
        first, *others = self.hidden
        weight, bias = first.parameters()
        hidden = (project(observations, self.scale, weight) + bias).relu_()
        for layer in others:
            hidden = layer(hidden).relu_()
        rows, actions = map(self.tensor, legal_pairs(masks))
        logits = chosen_products(hidden, rows, self.policy.weight, actions)
        logits = logits + self.policy.bias.index_select(0, actions)
        return NetworkOutput(
            rows, actions, _log_softmax(logits, rows, len(hidden)), self.value(hidden)
        )

    def arrays(self) -> Arrays:
        """A copy of the parameters."""
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load_arrays(self, arrays: Arrays) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})

    def exported(self) -> Arrays:
        """The parameters of the same network for unscaled observations, as checkpoints hold it."""
        arrays = self.arrays()
        return arrays | {_FIRST: arrays[_FIRST].T * self.scale.cpu().numpy()}

    def load_exported(self, arrays: Arrays) -> None:
        self.load_arrays(arrays | {_FIRST: (arrays[_FIRST] / self.scale.cpu().numpy()).T})


def _log_softmax(logits: Tensor, rows: Tensor, count: int) -> Tensor:
    """A separate log-softmax over the logits of each of `count` rows."""
    zeros = logits.new_zeros(count)
    highest = zeros.scatter_reduce(0, rows, logits.detach(), "amax", include_self=False)
    shifted = logits - highest.index_select(0, rows)
    return shifted - zeros.index_add(0, rows, shifted.exp()).log().index_select(0, rows)


def _widest_layout(games: Sequence[GameConfig]) -> Layout:
    layouts = [layout(game) for game in games]
    widest = max(layouts, key=lambda each: each.size)
    if any(each.fields != widest.fields[: len(each.fields)] for each in layouts):
        raise ConfigError(
            "games: one PPO network cannot learn these together, because their observations "
            "hold different modules or variants in the same place"
        )
    return widest


def _input_scale(fields: Layout) -> Floats:
    """What each input is multiplied by, to bring its usual values near 1.

    Amounts usually stay far below their bounds, so they are divided by the bound's square root.
    Tile numbers use their whole range, so they are divided by the bound.
    """
    bound = np.maximum(fields.high, -fields.low.astype(np.float32))
    scale = (1 / np.sqrt(bound)).astype(np.float32)
    for field in fields.fields:
        if field.name.endswith("spot_tile"):
            scale[field.start : field.stop] = 1 / field.high
    return scale


def _device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise ConfigError(f"ppo.device: torch finds no such device as {name}; use auto or cpu")
    return device
