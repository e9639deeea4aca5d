"""A MaskablePPO model as an agent. Loading its file runs code from that file."""

import copy
import json
import os
import zipfile
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from agents.networks.policy import PolicyNetwork, zero_sum_values
from agents.policy import EvaluatorAgent, PolicyAgent
from agents.storage.tensor_files import CheckpointError, checksum_of_modules
from agents.storage.vec_normalize import statistics_of
from anachrony_env import GameConfig, layout
from anachrony_env.adapters.scaling import UnitScale
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.reading import MAX_BYTES
from anachrony_env.io.writing import write_atomically
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.rules import first_encoding
from anachrony_env.rules.moves import ACTION_COUNT

if TYPE_CHECKING:
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import VecNormalize
    from torch import Tensor

MAX_HEADER_BYTES = 16 * MAX_BYTES
"""The limit is high because SB3 keeps the latest observation of every env in the header."""


def save(model: "MaskablePPO", path: FilePath) -> None:
    """Write SB3's own `.zip`, with the statistics of the model's `VecNormalize` inside."""
    statistics, data = statistics_of(model, "MaskablePPO"), BytesIO()
    model.save(data)
    if statistics is not None:
        statistics.add_to(data)
    write_atomically(path, data.getvalue())


class SB3Agent(PolicyAgent):
    """Plays the likeliest legal action. As an `Evaluator`, it gives the model's own value.

    Args:
        model: A `.zip` file, or a live model, of whose present weights it plays a frozen copy.
        seed: The seed for breaking ties and for sampling.
        vec_normalize: The wrapper that it was trained under, or the file that the wrapper saved.
            A live model and a file from `save` have their own.
        temperature: Above 0, it samples from the softmax of the logits divided by this.
    """

    def __init__(
        self,
        model: "FilePath | MaskablePPO",
        seed: int | None = 0,
        vec_normalize: "FilePath | VecNormalize | Literal[False] | None" = None,
        temperature: float = 0.0,
    ) -> None:
        EvaluatorAgent.__init__(self, SB3Network(model, vec_normalize), seed, temperature)


class SB3Network(PolicyNetwork):
    def __init__(
        self,
        model: "FilePath | MaskablePPO",
        vec_normalize: "FilePath | VecNormalize | Literal[False] | None",
    ) -> None:
        source: Any = model
        self.name = "MaskablePPO"
        file = None
        if isinstance(model, str | os.PathLike):
            self.name = str(model)
            source = _load(file := as_path(model))
        policy: Any = getattr(source, "policy", None)
        self._size = _input_size(policy, self.name)
        self._layout = getattr(policy.observation_space, "anachrony_layout", None)
        self.observation = getattr(policy.observation_space, "anachrony_observation", "raw")
        self._statistics = statistics_of(source, self.name, file, vec_normalize)
        # SB3's own `predict` keeps its distribution in the policy, so threads cannot share it.
        parts = [policy.pi_features_extractor, policy.mlp_extractor, policy.action_net]
        parts += [policy.vf_features_extractor, policy.value_net]
        self._parts = [part.cpu().eval().requires_grad_(False) for part in copy.deepcopy(parts)]
        self._scale: UnitScale | None = None
        self._fitting: frozenset[int] = frozenset()

    def check(self, config: GameConfig) -> None:
        if config.option_bits in self._fitting:
            return
        shown, scale = layout(config, self.observation), UnitScale(config, self.observation)
        size = shown.size
        if size != self._size:
            raise CheckpointError(
                f"{self.name} does not fit this game: it reads {self._size} values and the game "
                f"shows {size}; solo play, each module and most variants add their own"
            )
        # The first release's models name no layout, but no two of its layouts have one size.
        is_of_first_release = not config.option_bits >> len(first_encoding.OPTIONS)
        if self._layout != scale.fingerprint and (self._layout or not is_of_first_release):
            raise CheckpointError(
                f"{self.name} does not fit this game: it was trained on other observations of "
                "the same size, from another opponent or other variants"
            )
        self._scale, self._shown = scale, shown
        self._fitting |= {config.option_bits}

    @property
    def checksum(self) -> str | None:
        return checksum_of_modules(*self._parts)

    def _inputs(self, observations: Int8s) -> "Tensor":
        import torch

        if self._scale is None:
            raise CheckpointError(f"{self.name}: call check(config) first, to name the game")
        seen = self._scale(observations)
        return torch.from_numpy(seen if self._statistics is None else self._statistics(seen))

    def logits(self, observations: Int8s, masks: Int8s) -> Floats:
        return self._actor_logits(self._inputs(observations))[:, : masks.shape[1]]

    def _actor_logits(self, inputs: "Tensor") -> Floats:
        features, body, head = self._parts[:3]
        logits: Floats = head(body.forward_actor(features(inputs))).numpy()
        return logits

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
        _, body, _, features, head = self._parts
        inputs = self._inputs(observations)
        own = head(body.forward_critic(features(inputs))).numpy()[:, 0]
        values = zero_sum_values(own, self._shown.view(observations, "seats.present"))
        return self._actor_logits(inputs)[:, : masks.shape[1]], values


def _load(path: Path) -> Any:
    if _policy_module(path).startswith("stable_baselines3"):
        raise _unmasked(str(path))
    try:
        import torch
        from sb3_contrib import MaskablePPO
    except ImportError as error:
        raise CheckpointError(
            f"{path}: an SB3 checkpoint needs `pip install 'anachrony[train]'`: {error}"
        ) from None
    try:
        # With its stored seed, SB3 would reseed the whole process.
        with torch.random.fork_rng(devices=[]):
            return MaskablePPO.load(path, device="cpu", seed=None, n_steps=2, n_envs=1)
    except Exception as error:
        cause = f"{error!r:.200}"
        raise CheckpointError(f"{path}: MaskablePPO cannot load it: {cause}") from error


def _policy_module(file: Path) -> str:
    """The module of the stored policy's class, read without running anything."""
    try:
        if not file.is_file():
            raise OSError("there is no such file")
        with zipfile.ZipFile(file) as archive, archive.open("data") as header:
            return str(json.loads(header.read(MAX_HEADER_BYTES))["policy_class"]["__module__"])
    except Exception as error:
        raise CheckpointError(f"{file}: not a checkpoint that SB3 saved: {error}") from None


def _input_size(policy: Any, name: str) -> int:
    from gymnasium import spaces
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

    if not isinstance(policy, MaskableActorCriticPolicy):
        raise _unmasked(name)
    seen = policy.observation_space
    unit = isinstance(seen, spaces.Box) and (seen.low == 0).all() and (seen.high == 1).all()
    if (
        not unit
        or len(seen.shape or ()) != 1
        or not isinstance(policy.action_space, spaces.Discrete)
        or policy.action_space.n < ACTION_COUNT
    ):
        raise CheckpointError(
            f"{name} was not trained on Anachrony's own observations and actions: its spaces "
            f"have the shape {seen.shape} and {policy.action_space}"
        )
    if not all(weights.isfinite().all() for weights in policy.parameters()):
        raise CheckpointError(f"{name}: its weights are not all finite")
    return int(np.prod(seen.shape or ()))


def _unmasked(name: str) -> CheckpointError:
    return CheckpointError(
        f"{name}: expected a model of MaskablePPO, from sb3-contrib; plain PPO and the other "
        "algorithms ignore action masks"
    )
