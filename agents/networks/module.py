"""The architecture `module`: weights for a user's own torch module."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from agents.checkpoint import Checkpoint, CheckpointError
from agents.networks.policy import StoredPolicy, padded
from agents.specs import AgentSpec
from agents.user.code import NamedCode
from agents.user.torch_modules import ModuleEvaluator, build_module, class_of, load_arrays
from anachrony_env.native.record import Floats, Int8s

if TYPE_CHECKING:
    from torch import nn


class StoredModule(StoredPolicy):
    """A checkpoint's weights in the class that the user named. Each process builds its own."""

    def __init__(
        self, checkpoint: Checkpoint, source: NamedCode | type, options: dict[str, Any]
    ) -> None:
        super().__init__(checkpoint)
        self._source = source
        self._options = options
        _ = self._evaluator  # a class that does not fit is refused now

    @cached_property
    def _evaluator(self) -> ModuleEvaluator:
        import torch

        kind = self._source if isinstance(self._source, type) else self._source.found_class
        dtype = torch.bfloat16 if self.checkpoint.extras.get("dtype") == "bfloat16" else None
        module = build_module(kind, self.checkpoint.layout, dtype=dtype, options=self._options)
        load_weights(module, self.checkpoint)
        return ModuleEvaluator(module, self.observation)

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
        layout = self.checkpoint.layout
        logits, values = self._evaluator.evaluate(
            padded(observations, layout.size), padded(masks, layout.action_count)
        )
        return logits[:, : masks.shape[1]], values

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_evaluator"}


def read(
    checkpoint: Checkpoint, network: str | NamedCode | type | None = None, **options: Any
) -> StoredModule:
    """The class gets the arguments that it was trained with, unless others are given."""
    if network is None:
        raise CheckpointError(
            f"{checkpoint.source} holds the weights of your own network, and a checkpoint "
            f"never imports code; if you trust it, pass network={checkpoint.network!r:.300}, "
            "or end the agent's name with ,network=CLASS"
        )
    if isinstance(network, NamedCode | type):
        return StoredModule(checkpoint, network, checkpoint.network_options | options)
    spec = AgentSpec.parse(network) if isinstance(network, str) else AgentSpec(network, {})
    return read(checkpoint, NamedCode(spec.name), **spec.options | options)


def load_weights(module: "nn.Module", checkpoint: Checkpoint) -> None:
    try:
        load_arrays(module, checkpoint.weights)
    except RuntimeError as error:
        cause = " ".join(str(error).split())
        raise CheckpointError(
            f"{checkpoint.source} does not hold the weights of {class_of(module).__name__}: "
            f"{cause:.400}"
        ) from None
