"""A value network's weights: one aligned block for compiled code, and named arrays for files."""

from functools import cache
from typing import Any, Self

import numpy as np

from agents.checkpoints.checkpoint import Checkpoint
from agents.checkpoints.tensor_files import Arrays, CheckpointError
from agents.lookahead.network import NARROW, ROWS, WIDE, ValueNetwork
from agents.lookahead.summary import SUMMARY_VERSION
from anachrony_env.native.record import Floats, size_of
from anachrony_env.rules.names import ERAS, MAX_SEATS

CACHE_LINE = 64


class ValueWeights:
    """`network`, `floats` and `arrays` are views of the same memory, which starts as zeros."""

    def __init__(self, floats: Floats | None = None) -> None:
        memory = np.zeros(size_of(ValueNetwork) + CACHE_LINE, np.int8)
        start = -memory.ctypes.data % CACHE_LINE
        self.bytes = memory[start : start + size_of(ValueNetwork)]
        self.floats: Floats = self.bytes.view(np.float32)
        self.network = ValueNetwork.from_buffer(self.bytes)
        if floats is not None:
            self.floats[:] = floats

    @property
    def arrays(self) -> Arrays:
        first, first_bias, rest = np.split(self.floats, [ROWS * WIDE, (ROWS + 1) * WIDE])
        heads = rest.reshape(ERAS, -1, NARROW)
        return {
            "first": first.reshape(ROWS, WIDE),
            "first_bias": first_bias,
            "second": heads[:, :WIDE],
            "second_bias": heads[:, WIDE],
            "third": heads[:, WIDE + 1 : -1],
            "third_bias": heads[:, -1, :MAX_SEATS],
        }

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        version = checkpoint.extras.get("summary_version")
        if checkpoint.kind != "value" or version != SUMMARY_VERSION:
            raise CheckpointError(
                f"{checkpoint.source}: expected a value network of summary version "
                f"{SUMMARY_VERSION}, not a {checkpoint.kind} network of version {version!r:.40}"
            )
        weights = cls()
        for name, array in weights.arrays.items():
            array[:] = checkpoint.array(name, *array.shape)
        return weights

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.floats,)


@cache
def no_weights() -> ValueWeights:
    """What compiled code gets in place of a network from agents that have none."""
    return ValueWeights()
