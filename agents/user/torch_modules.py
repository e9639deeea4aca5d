"""A user's own torch module as a policy. Torch is imported only when one is used."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np

from agents.storage.tensor_files import Arrays, CheckpointError, array_of, arrays_of
from anachrony_env import AnachronyError, Game, GameConfig
from anachrony_env.encoding.layouts import Layout
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.rules.names import MAX_SEATS

if TYPE_CHECKING:
    import torch
    from torch import Tensor, nn

LOOSE = "loose:"
"""The start of the names of stored tensors that are not in a module's `state_dict`."""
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


def acting(network: Any) -> AbstractContextManager[None]:
    """Evaluation mode, if this is a torch module."""
    return evaluation_mode(network) if hasattr(network, "named_parameters") else nullcontext()


def class_of(module: "nn.Module") -> type:
    """The user's class, which `torch.compile` may have wrapped."""
    return type(getattr(module, "_orig_mod", module))


def build_module(
    kind: type,
    layout: Layout,
    seed: int = 0,
    dtype: "torch.dtype | None" = None,
    options: Mapping[str, Any] | None = None,
) -> "nn.Module":
    """`kind(layout, action_count, **options)` in evaluation mode. Its weights follow the seed.

    Whatever it draws outside its `state_dict` follows seed 0, so that loading it draws the same.
    """
    import torch

    if not issubclass(kind, torch.nn.Module):
        raise AnachronyError(f"{kind.__name__} must be a subclass of torch.nn.Module")
    module = _created(kind, layout, 0, dtype, options or {})
    if seed:
        try:
            module.load_state_dict(_created(kind, layout, seed, dtype, options or {}).state_dict())
        except RuntimeError:
            raise AnachronyError(
                f"{kind.__name__} could not be loaded again: the shapes of its weights are random"
            ) from None
    return module


def _created(
    kind: type, layout: Layout, seed: int, dtype: "torch.dtype | None", options: Mapping[str, Any]
) -> "nn.Module":
    import torch

    with seeded(seed):
        try:
            module: nn.Module = kind(layout, layout.action_count, **options)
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


def extras_of(module: "nn.Module") -> dict[str, str]:
    """What a checkpoint must say of a module, besides its arrays."""
    return {"dtype": "bfloat16"} if str(dtype_of(module)) == "torch.bfloat16" else {}


class ModuleEvaluator:
    """An `Evaluator` that calls a torch module in evaluation mode, with its present weights.

    Args:
        module: Its `forward(observations, masks)` returns the logits and the values.
        observation: What it reads: `"raw"`, `"features"` or `"features+components"`.
        reward: The kind of reward that its values estimate. By default it is the module's own
            attribute `reward`, if it has one.
    """

    def __init__(self, module: "nn.Module", observation: str, reward: str | None = None) -> None:
        self.module = module
        self.observation = checked_observation(observation)
        self.reward = reward or getattr(module, "reward", None)
        self.name = class_of(module).__name__

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
        """As for an `Evaluator`."""
        import torch

        with torch.no_grad(), evaluation_mode(self.module):
            logits, values = call_module(self.module, observations, masks)
        return logits.detach().cpu().numpy(), values.detach().cpu().numpy()


def load_arrays(module: "nn.Module", arrays: Arrays) -> None:
    """The opposite of `arrays_of`, whichever parts are compiled now or were then."""
    import torch

    own = {_plain_key(key): key for key in module.state_dict()}
    loose = _loose_tensors(module)
    state = {}
    for key, array in arrays.items():
        if key.startswith(LOOSE) and key in loose and loose[key].shape == array.shape:
            loose[key].data = torch.tensor(array).to(loose[key])
        else:
            state[own.get(_plain_key(key), key)] = torch.tensor(array)
    module.load_state_dict(state)


def _loose_tensors(module: "nn.Module") -> "dict[str, Tensor]":
    """The buffers and attributes that its `state_dict` leaves out."""
    import torch

    kept = module.state_dict().keys()
    found = {
        f"{prefix}.{name}".lstrip("."): value
        for prefix, layer in module.named_modules()
        for name, value in (*layer.named_buffers(recurse=False), *vars(layer).items())
        if torch.is_tensor(value)
    }
    return {LOOSE + _plain_key(key): value for key, value in found.items() if key not in kept}


def _plain_key(key: str) -> str:
    return key.replace("_orig_mod.", "")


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


def arrays_to_store(
    module: "nn.Module", layout: Layout, config: GameConfig, options: Mapping[str, Any]
) -> Arrays:
    """Its `state_dict`, with any other tensors in which it differs from a new one of its class."""
    import torch

    arrays = arrays_of(module)
    if (loaded := _reloaded(module, layout, options)) is not None:
        fresh = _loose_tensors(loaded)
        for key, own in _loose_tensors(module).items():
            is_alike = key in fresh and fresh[key].shape == own.shape
            if is_alike and not torch.equal(own.cpu(), fresh[key].cpu()):
                arrays[key] = array_of(own)
        load_arrays(loaded, arrays)
        _require_alike(module, loaded, layout, config)
    return arrays


def check_reloads(
    module: "nn.Module",
    layout: Layout,
    config: GameConfig,
    options: Mapping[str, Any] | None = None,
) -> None:
    """Refuse a module whose `state_dict` would load, and yet give another network."""
    if (loaded := _reloaded(module, layout, options)) is not None:
        _require_alike(module, loaded, layout, config)


def _reloaded(
    module: "nn.Module", layout: Layout, options: Mapping[str, Any] | None
) -> "nn.Module | None":
    """A new one with its `state_dict`. None if that fails, since loading then names the cause."""
    try:
        loaded = build_module(class_of(module), layout, dtype=dtype_of(module), options=options)
        load_arrays(loaded.to(_device_of(module)), arrays_of(module))
    except (AnachronyError, RuntimeError):
        return None
    return loaded


def _require_alike(
    module: "nn.Module", loaded: "nn.Module", layout: Layout, config: GameConfig
) -> None:
    kind = class_of(module)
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
