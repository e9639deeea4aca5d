"""A user's own torch module as a policy. Torch is imported only when one is used."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from agents.checkpoints.checkpoint import Checkpoint
from agents.checkpoints.tensor_files import CheckpointError
from agents.user_code import NamedCode
from anachrony_env import AnachronyError
from anachrony_env.encoding.layouts import Layout
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.rules.names import MAX_SEATS

if TYPE_CHECKING:
    from torch import Tensor, nn

_SEEDING = threading.Lock()
"""Torch has one random generator for all threads."""


def build_module(kind: type, layout: Layout, seed: int = 0) -> "nn.Module":
    """`kind(layout, action_count)` in evaluation mode, with first weights that follow the seed."""
    import torch

    if not issubclass(kind, torch.nn.Module):
        raise AnachronyError(f"{kind.__name__} must be a subclass of torch.nn.Module")
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        try:
            module = kind(layout, layout.action_count).eval()
            # One call shows a wrong shape at once, and gives lazy layers their weights.
            blank = np.stack([np.clip(0, layout.low, layout.high)] * 2).astype(np.int8)
            with torch.no_grad():
                call_module(module, blank, np.ones((2, layout.action_count), np.int8))
        except AnachronyError:
            raise
        except Exception as error:
            raise AnachronyError(
                f"{kind.__name__}(layout, action_count) could not be created and called on "
                f"{layout.kind} observations: {error!r}"
            ) from error
    return module


def call_module(module: "nn.Module", observations: Int8s, masks: Int8s) -> "tuple[Tensor, Tensor]":
    """Its logits and values, for arrays that are first put on its device."""
    import torch

    device = next((weights.device for weights in module.parameters()), None)
    answer = module(*(torch.tensor(array, device=device) for array in (observations, masks)))
    parts = answer if isinstance(answer, tuple | list) else [answer]
    shapes = [tuple(part.shape) if torch.is_tensor(part) else type(part) for part in parts]
    if shapes != (wanted := [masks.shape, (len(masks), MAX_SEATS)]):
        raise AnachronyError(
            f"{type(module).__name__}.forward must return two tensors, logits and values, of the "
            f"shapes {wanted}, not {shapes}"
        )
    return parts[0].float(), parts[1].float()


class ModuleEvaluator:
    """An `Evaluator` that calls a torch module, with whatever weights that has at the time."""

    def __init__(self, module: "nn.Module", observation: str) -> None:
        self.module, self.observation = module, checked_observation(observation)
        self.name = type(module).__name__

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
        import torch

        with torch.no_grad():
            logits, values = call_module(self.module, observations, masks)
        return logits.detach().cpu().numpy(), values.detach().cpu().numpy()


def load_weights(module: "nn.Module", checkpoint: Checkpoint) -> None:
    import torch

    try:
        module.load_state_dict({k: torch.tensor(v) for k, v in checkpoint.weights.items()})
    except RuntimeError as error:
        name, cause = type(module).__name__, " ".join(str(error).split())
        raise CheckpointError(
            f"{checkpoint.source} does not hold the weights of {name}: {cause:.400}"
        ) from None


class StoredModule:
    """A checkpoint's weights in the class that the user named. Each process builds its own."""

    def __init__(self, checkpoint: Checkpoint, network: str | type) -> None:
        self._checkpoint = checkpoint
        self._source = network if isinstance(network, type) else NamedCode(network)

    @cached_property
    def evaluator(self) -> ModuleEvaluator:
        kind = self._source if isinstance(self._source, type) else self._source.found_class
        module = build_module(kind, self._checkpoint.layout)
        load_weights(module, self._checkpoint)
        return ModuleEvaluator(module, self._checkpoint.observation)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "evaluator"}
