"""A value network's weights: one aligned buffer for compiled code, and named arrays for files."""

from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, Self

import numpy as np

from agents.checkpoint import Checkpoint
from agents.networks.value.inputs import network_shape
from agents.networks.value.layers import (
    BLOCK,
    FLOAT_SIZE,
    MAX_WIDTH,
    SECOND_WIDTH,
    SHAPE_SIZE,
    InputKind,
    head_start,
    shape_of,
)
from agents.networks.value.sums import LARGEST_SUM, WEIGHT_SIZE
from agents.storage.tensor_files import Arrays, CheckpointError
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.rules.names import ERAS, MAX_SEATS

HUGE_PAGE = 2**21


def aligned_zeros(size: int) -> Int8s:
    """NumPy asks Linux for huge pages for large arrays, and only whole aligned ones are given."""
    memory = np.zeros(size + 2 * HUGE_PAGE, np.int8)
    return memory[-memory.ctypes.data % HUGE_PAGE :][:size]


@cache
def _shape_bytes(kind: InputKind, width: int) -> bytes:
    return bytes(network_shape(kind, width))


def _blank_network(kind: InputKind, width: int, weight_size: int) -> Int8s:
    header = np.frombuffer(_shape_bytes(kind, width), np.int8).copy()
    shape_of(header).row_size = width * weight_size
    network = aligned_zeros(head_start(shape_of(header), ERAS + 1))
    network[:SHAPE_SIZE] = header
    return network


@cache
def _rows_by_count(kind: InputKind) -> list[Int64s]:
    """Each count's rows and then the bias, in one table for each number of rows."""
    shape = network_shape(kind, BLOCK)
    firsts = np.array(
        [*(each.first_row for each in islice(shape.scales, shape.counts)), shape.rows]
    )
    lengths = np.diff(firsts, append=shape.rows + 1)
    return [firsts[lengths == length, None] + np.arange(length) for length in np.unique(lengths)]


class ValueWeights:
    """`network`, `floats` and `arrays` are views of the same memory, whose weights start at 0."""

    def __init__(self, kind: InputKind, width: int, floats: Floats | None = None) -> None:
        self.kind = kind
        self.width = width
        self.network = _blank_network(kind, width, FLOAT_SIZE)
        self.shape = shape_of(self.network)
        self.floats: Floats = self.network[SHAPE_SIZE:].view(np.float32)
        if floats is not None:
            self.floats[:] = floats

    def for_play(self) -> "PlayingNetwork":
        """A copy with a 16-bit first layer, in which no inputs can make a sum overflow."""
        first, later = np.split(self.floats, [(self.shape.rows + 1) * self.width])
        rows = first.reshape(-1, self.width)
        highest = np.zeros(self.width, np.float32)
        lowest = np.zeros(self.width, np.float32)
        for places in _rows_by_count(self.kind):
            alike = rows[places]
            highest += alike.max(axis=1).sum(axis=0)
            lowest += alike.min(axis=1).sum(axis=0)
        reach = np.max([highest, -lowest, rows.max(axis=0), -rows.min(axis=0)], axis=0)
        # Each count's row, and the bias, may be rounded up.
        steps = np.maximum(reach, 1e-3) / np.float32(LARGEST_SUM - self.shape.counts - 1)
        network = _blank_network(self.kind, self.width, WEIGHT_SIZE)
        second = head_start(shape_of(network), 1)
        rounded = network[SHAPE_SIZE:second].view(np.int16).reshape(rows.shape)
        np.rint(rows / steps, out=rounded, casting="unsafe")
        heads = network[second:].view(np.float32).reshape(ERAS, -1, SECOND_WIDTH)
        heads[:] = later.reshape(heads.shape)
        heads[:, : self.width] *= steps[:, None]
        return PlayingNetwork(network)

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


@dataclass(frozen=True, eq=False)
class PlayingNetwork:
    """The buffer that the lookahead reads. It is aligned again when it is unpickled."""

    buffer: Int8s

    def __setstate__(self, state: dict[str, Int8s]) -> None:
        aligned = aligned_zeros(len(state["buffer"]))
        aligned[:] = state["buffer"]
        vars(self)["buffer"] = aligned


NO_NETWORK = PlayingNetwork(np.zeros(SHAPE_SIZE, np.int8))
"""What compiled code gets from the agents that have none."""
