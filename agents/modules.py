"""A user's own torch module as a policy. Torch is imported only when one is used."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from agents.checkpoints.checkpoint import Checkpoint
from agents.checkpoints.tensor_files import Arrays, CheckpointError, arrays_of
from agents.user_code import NamedCode
from anachrony_env import AnachronyError, Game, GameConfig
from anachrony_env.encoding.layouts import Layout
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.rules.names import MAX_SEATS

if TYPE_CHECKING:
    import torch
    from torch import Tensor, nn

_SEEDING = threading.RLock()
"""Torch has one random generator for all threads."""
_SWITCHING = threading.Lock()
_callers = Counter[int]()
_modes: "dict[int, dict[nn.Module, bool]]" = {}
"""By the id of a module that acts: how many calls it is in, and the modes that they found."""


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Torch's random numbers on the CPU follow this seed, and afterwards go on as before."""
    import torch

    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


@contextmanager
def evaluation_mode(module: "nn.Module") -> Iterator[None]:
    """Each layer gets its own mode back when the last thread leaves."""
    key = id(module)
    with _SWITCHING:
        if not _callers[key] and any(layer.training for layer in module.modules()):
            _modes[key] = {layer: layer.training for layer in module.modules()}
            module.eval()
        _callers[key] += 1
    try:
        yield
    finally:
        with _SWITCHING:
            _callers[key] -= 1
            if not _callers[key]:
                del _callers[key]
                if modes := _modes.pop(key, None):
                    module.train(modes[module])  # a class may do more there than set the flags
                    for layer, mode in modes.items():
                        if layer.training != mode:
                            layer.training = mode


def class_of(module: "nn.Module") -> type:
    """The user's class, which `torch.compile` may have wrapped."""
    return type(getattr(module, "_orig_mod", module))


def build_module(
    kind: type, layout: Layout, seed: int = 0, dtype: "torch.dtype | None" = None
) -> "nn.Module":
    """`kind(layout, action_count)` in evaluation mode, with first weights that follow the seed.

    Whatever it draws outside its `state_dict` follows seed 0, so that loading it draws the same.
    """
    import torch

    if not issubclass(kind, torch.nn.Module):
        raise AnachronyError(f"{kind.__name__} must be a subclass of torch.nn.Module")
    module = _created(kind, layout, 0, dtype)
    if seed:
        try:
            module.load_state_dict(_created(kind, layout, seed, dtype).state_dict())
        except RuntimeError:
            raise AnachronyError(
                f"{kind.__name__} could not be loaded again: the shapes of its weights are random"
            ) from None
    return module


def _created(kind: type, layout: Layout, seed: int, dtype: "torch.dtype | None") -> "nn.Module":
    import torch

    with seeded(seed):
        try:
            module: nn.Module = kind(layout, layout.action_count)
            module.eval()
            if dtype is not None and dtype_of(module) != dtype:
                module.to(dtype)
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


def dtype_of(module: "nn.Module") -> "torch.dtype | None":
    """That of its parameters, if they all have the same."""
    dtypes = {weights.dtype for weights in module.parameters()}
    return dtypes.pop() if len(dtypes) == 1 else None


def _device_of(module: "nn.Module") -> "torch.device | None":
    return next((weights.device for weights in module.parameters()), None)


def call_module(module: "nn.Module", observations: Int8s, masks: Int8s) -> "tuple[Tensor, Tensor]":
    """Its logits and values, for arrays that are first put on its device."""
    import torch

    device = _device_of(module)
    answer = module(*(torch.tensor(array, device=device) for array in (observations, masks)))
    parts = answer if isinstance(answer, tuple | list) else [answer]
    shapes = [tuple(part.shape) if torch.is_tensor(part) else type(part) for part in parts]
    if shapes != (wanted := [masks.shape, (len(masks), MAX_SEATS)]):
        raise AnachronyError(
            f"{class_of(module).__name__}.forward must return two tensors, logits and values, "
            f"of the shapes {wanted}, not {shapes}"
        )
    return parts[0].float(), parts[1].float()


class ModuleEvaluator:
    """An `Evaluator` that calls a torch module in evaluation mode, with its present weights."""

    def __init__(self, module: "nn.Module", observation: str) -> None:
        self.module, self.observation = module, checked_observation(observation)
        self.name = class_of(module).__name__

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
        import torch

        with torch.no_grad(), evaluation_mode(self.module):
            logits, values = call_module(self.module, observations, masks)
        return logits.detach().cpu().numpy(), values.detach().cpu().numpy()


def load_arrays(module: "nn.Module", arrays: Arrays) -> None:
    """The opposite of `arrays_of`, whichever parts are compiled now or were then."""
    import torch

    own = {_plain_key(key): key for key in module.state_dict()}
    state = {own.get(_plain_key(key), key): torch.tensor(array) for key, array in arrays.items()}
    module.load_state_dict(state)


def _plain_key(key: str) -> str:
    return key.replace("_orig_mod.", "")


def load_weights(module: "nn.Module", checkpoint: Checkpoint) -> None:
    try:
        load_arrays(module, checkpoint.weights)
    except RuntimeError as error:
        name, cause = class_of(module).__name__, " ".join(str(error).split())
        raise CheckpointError(
            f"{checkpoint.source} does not hold the weights of {name}: {cause:.400}"
        ) from None


def sample_inputs(layout: Layout, config: GameConfig) -> tuple[Int8s, Int8s]:
    """The observations and masks of a few openings, as wide as the layout."""
    games = [Game(config, seed) for seed in range(4)]
    observations = np.zeros((len(games), layout.size), np.int8)
    masks = np.zeros((len(games), layout.action_count), np.int8)
    for row, game in enumerate(games):
        seen = game.observe(game.seat, layout.kind)
        observations[row, : len(seen)] = seen
        masks[row, game.legal_actions()] = 1
    return observations, masks


def check_reloads(module: "nn.Module", layout: Layout, config: GameConfig) -> None:
    """Refuse a module whose weights would load into its class, and yet give another network.

    Weights that would not load at all pass, since loading them is refused with the cause.
    """
    kind = class_of(module)
    try:
        loaded = build_module(kind, layout, dtype=dtype_of(module)).to(_device_of(module))
        load_arrays(loaded, arrays_of(module))
    except (AnachronyError, RuntimeError):
        return
    inputs = sample_inputs(layout, config)
    answers = []
    for each in (getattr(module, "_orig_mod", module), loaded):
        with seeded(0):
            answers.append(ModuleEvaluator(each, layout.kind).evaluate(*inputs))
    for own, other in zip(*answers, strict=True):
        if not np.allclose(own, other, rtol=1e-3, atol=1e-4, equal_nan=True):
            raise CheckpointError(
                f"{kind.__name__} could not be loaded again: a new one with its state_dict gives "
                "other outputs. Keep whatever is random or changes in a parameter or a persistent "
                "buffer, as in self.register_buffer(name, tensor)"
            )


class StoredModule:
    """A checkpoint's weights in the class that the user named. Each process builds its own."""

    def __init__(self, checkpoint: Checkpoint, network: str | type) -> None:
        self._checkpoint = checkpoint
        self._source = network if isinstance(network, type) else NamedCode(network)

    @cached_property
    def evaluator(self) -> ModuleEvaluator:
        import torch

        kind = self._source if isinstance(self._source, type) else self._source.found_class
        is_narrow = self._checkpoint.extras.get("dtype") == "bfloat16"
        dtype = torch.bfloat16 if is_narrow else None
        module = build_module(kind, self._checkpoint.layout, dtype=dtype)
        load_weights(module, self._checkpoint)
        return ModuleEvaluator(module, self._checkpoint.observation)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "evaluator"}
