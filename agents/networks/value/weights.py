"""A value network's weights: one aligned buffer for compiled code, and named arrays for files."""

from functools import cache
from typing import Any, Self

import numpy as np

from agents.checkpoint import Checkpoint
from agents.networks.value.inputs import network_shape
from agents.networks.value.layers import (
    BLOCK,
    MAX_WIDTH,
    SECOND_WIDTH,
    SHAPE_SIZE,
    InputKind,
    head_start,
    shape_of,
)
from agents.storage.tensor_files import Arrays, CheckpointError
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.rules.names import ERAS, MAX_SEATS

HUGE_PAGE = 2**21


def aligned_zeros(size: int) -> Int8s:
    """NumPy asks Linux for huge pages for large arrays, and only whole aligned ones are given."""
    memory = np.zeros(size + 2 * HUGE_PAGE, np.int8)
    return memory[-memory.ctypes.data % HUGE_PAGE :][:size]


@cache
def _shape_bytes(kind: InputKind, width: int) -> bytes:
    return bytes(network_shape(kind, width))


class ValueWeights:
    """`network`, `floats` and `arrays` are views of the same memory, whose weights start at 0."""

    def __init__(self, kind: InputKind, width: int, floats: Floats | None = None) -> None:
        self.kind, self.width = kind, width
        header = np.frombuffer(_shape_bytes(kind, width), np.int8).copy()
        self.network = aligned_zeros(head_start(shape_of(header), ERAS + 1))
        self.network[:SHAPE_SIZE] = header
        self.shape = shape_of(self.network)
        self.floats: Floats = self.network[SHAPE_SIZE:].view(np.float32)
        if floats is not None:
            self.floats[:] = floats

    def zeros(self) -> Self:
        return type(self)(self.kind, self.width)

    @property
    def arrays(self) -> Arrays:
        rows, width = self.shape.rows, self.width
        first, first_bias, rest = np.split(self.floats, [rows * width, (rows + 1) * width])
        heads = rest.reshape(ERAS, -1, SECOND_WIDTH)
        return {
            "first": first.reshape(rows, width),
            "first_bias": first_bias,
            "second": heads[:, :width],
            "second_bias": heads[:, width],
            "third": heads[:, width + 1 : -1],
            "third_bias": heads[:, -1, :MAX_SEATS],
        }

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        if checkpoint.kind != "value":
            raise CheckpointError(f"{checkpoint.source}: holds a policy, not a value network")
        width = len(checkpoint.array("first_bias", None))
        if width % BLOCK or width > MAX_WIDTH:
            raise CheckpointError(
                f"{checkpoint.source}: the width of its first layer is {width}, "
                f"not a multiple of {BLOCK} up to {MAX_WIDTH}"
            )
        weights = cls(InputKind[checkpoint.observation.upper()], width)
        for name, array in weights.arrays.items():
            array[:] = checkpoint.array(name, *array.shape)
        return weights

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kind, self.width, self.floats)


@cache
def no_weights() -> ValueWeights:
    """What compiled code gets in place of a network from agents that have none."""
    return ValueWeights(InputKind.SUMMARY, BLOCK)
