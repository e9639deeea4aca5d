"""A value network's weights: floats for files and learners, and one aligned buffer for play."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np

from agents.checkpoint import Checkpoint
from agents.networks.value.families import networks_in
from agents.networks.value.inputs import input_shape
from agents.networks.value.layers import (
    BLOCK,
    LARGEST_SUM,
    MAX_WIDTH,
    SECOND_BLOCK,
    SHAPE_SIZE,
    InputKind,
    NetworkShape,
    head_start,
)
from agents.storage.tensor_files import Arrays, CheckpointError
from anachrony_env.native.record import Floats, Int8s, Int64s
from anachrony_env.rules.names import ERAS, MAX_SEATS

HUGE_PAGE = 2**21
Activation: TypeAlias = Literal["relu", "squared"]


def aligned_zeros(size: int) -> Int8s:
    """NumPy asks Linux for huge pages for large arrays, and only whole aligned ones are given."""
    memory = np.zeros(size + 2 * HUGE_PAGE, np.int8)
    return memory[-memory.ctypes.data % HUGE_PAGE :][:size]


def aligned_floats(*shape: int) -> Floats:
    return aligned_zeros(4 * math.prod(shape)).view(np.float32).reshape(shape)


@cache
def rows_by_count(kind: InputKind) -> list[Int64s]:
    """Each count's rows and then the bias, in one table for each number of rows."""
    shape = input_shape(kind)
    firsts = np.array(
        [*(each.first_row for each in islice(shape.scales, shape.counts)), shape.rows]
    )
    lengths = np.diff(firsts, append=shape.rows + 1)
    return [firsts[lengths == length, None] + np.arange(length) for length in np.unique(lengths)]


class Architecture(NamedTuple):
    """Its fields are keys of `[td]`."""

    observation: str
    width: int
    second_width: int
    activation: Activation

    @property
    def kind(self) -> InputKind:
        return InputKind[self.observation.upper()]

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        if checkpoint.kind != "value":
            raise CheckpointError(f"{checkpoint.source}: holds a policy, not a value network")
        widths = {
            (len(each.array("first_bias", None)), each.array("second_bias", ERAS, None).shape[1])
            for each in networks_in(checkpoint).values()
        }
        if len(widths) > 1:
            raise CheckpointError(f"{checkpoint.source}: its networks differ in their widths")
        width, second_width = widths.pop()
        for layer, units, block in ("first", width, BLOCK), ("second", second_width, SECOND_BLOCK):
            if units % block or units > MAX_WIDTH:
                raise CheckpointError(
                    f"{checkpoint.source}: the width of its {layer} layer is {units}, "
                    f"not a multiple of {block} up to {MAX_WIDTH}"
                )
        activation = checkpoint.extras.get("activation", "relu")
        if activation not in get_args(Activation):
            raise CheckpointError(f"{checkpoint.source}: unknown activation {activation!r:.40}")
        return cls(checkpoint.observation, width, second_width, activation)


def volatility_of(checkpoint: Checkpoint) -> Floats:
    """For each Era, what `chances_in` takes. It is about 1 for any network that plays well."""
    if "volatility" in checkpoint.weights:
        return checkpoint.array("volatility", ERAS)
    return np.ones(ERAS, np.float32)


class ValueWeights:
    """All its arrays are views of `floats`, which start at 0."""

    def __init__(self, architecture: Architecture, floats: Floats | None = None) -> None:
        self.architecture = architecture
        self.inputs = input_shape(architecture.kind)
        first_size = (self.inputs.rows + 1) * architecture.width
        head_size = (architecture.width + MAX_SEATS + 2) * architecture.second_width
        self.floats = aligned_floats(first_size + ERAS * head_size)
        if floats is not None:
            self.floats[:] = floats
        self.rows = self.floats[:first_size].reshape(-1, architecture.width)
        """The first layer's, and then its bias."""
        self.heads = self.floats[first_size:].reshape(ERAS, -1, architecture.second_width)
        self.arrays: Arrays = {
            "first": self.rows[:-1],
            "first_bias": self.rows[-1],
            "second": self.heads[:, : architecture.width],
            "second_bias": self.heads[:, architecture.width],
            "third": self.heads[:, architecture.width + 1 : -1],
            "third_bias": self.heads[:, -1, :MAX_SEATS],
        }

    @classmethod
    def check(cls, checkpoint: Checkpoint) -> None:
        """Refuse what `of` would, without copying the weights."""
        for name, array in cls(Architecture.of(checkpoint)).arrays.items():
            checkpoint.stored_array(name, *array.shape)

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        """From a checkpoint of one network."""
        weights = cls(Architecture.of(checkpoint))
        for name, array in weights.arrays.items():
            array[:] = checkpoint.array(name, *array.shape)
        return weights

    def for_play(self) -> "PlayingNetwork":
        """A copy with a 16-bit first layer, in which no inputs can make a sum overflow."""
        _, width, second_width, activation = self.architecture
        rows = self.rows
        highest = np.zeros(width, np.float32)
        lowest = np.zeros(width, np.float32)
        for places in rows_by_count(self.architecture.kind):
            alike = rows[places]
            highest += alike.max(axis=1).sum(axis=0)
            lowest += alike.min(axis=1).sum(axis=0)
        reach = np.max([highest, -lowest, rows.max(axis=0), -rows.min(axis=0)], axis=0)
        # Each count's row, and the bias, may be rounded up.
        steps = np.maximum(reach, 1e-3) / np.float32(LARGEST_SUM - self.inputs.counts - 1)
        shape = NetworkShape.from_buffer_copy(self.inputs)
        shape.blocks = width // BLOCK
        shape.second_blocks = second_width // SECOND_BLOCK
        shape.is_squared = activation == "squared"
        network = aligned_zeros(head_start(shape, ERAS + 1, 0))
        header, first, later = np.split(network, [SHAPE_SIZE, head_start(shape, 1, 0)])
        header[:] = np.frombuffer(bytes(shape), np.int8)
        np.rint(rows / steps, out=first.view(np.int16).reshape(rows.shape), casting="unsafe")
        heads = later.view(np.float32).reshape(ERAS, shape.second_blocks, -1, SECOND_BLOCK)
        heads[:] = self.heads.reshape(ERAS, -1, shape.second_blocks, SECOND_BLOCK).swapaxes(1, 2)
        heads[:, :, :width] *= steps[:, None] ** (1 + shape.is_squared)
        return PlayingNetwork(network)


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
