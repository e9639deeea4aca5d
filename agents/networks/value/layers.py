"""The value network: from small counts to the VP that each seat has yet to score.

The first layer has one row of weights for each level of each count, so it is a sum of rows. Each
Era has its own second and third layer.

A network that plays is one buffer: its shape, the first layer's rows and bias as 16-bit integers,
and then each Era's later layers, a block of the second layer at a time.
"""

from enum import auto

from anachrony_env.native.hints import fast_math, unrolled
from anachrony_env.native.record import (
    Array,
    Int8s,
    Record,
    array,
    bytes_of,
    clear,
    copy,
    flag,
    number,
    one_of,
    overlay,
    real,
    scratch,
    size_of,
)
from anachrony_env.native.vectors import places_of, vector
from anachrony_env.rules.names import MAX_SEATS, Index

BLOCK, SECOND_BLOCK = 64, 32
"""The widths of the first two layers are multiples of these, which fit a processor's registers."""
MAX_WIDTH = 512
MAX_COUNTS, RUN = 1792, 64
LARGEST_SUM = 2**15 - 1
LEAK = 0.1
"""The slope below zero in the second layer, which has no units to spare."""
VP_UNIT = 16.0
"""The VP that an output of 1 stands for."""
INDEX = number(0, 2**15 - 1)


class InputKind(Index):
    SUMMARY = auto()
    FEATURES = auto()


class Scale(Record):
    """How one count's values fall into levels."""

    first_row: int = INDEX  # that of level 0
    top_level: int = INDEX
    low: int = number(-128, 2**15 - 1)
    shift: int = INDEX  # a level is 2**shift values


class LeafInputs(Record):
    of: Array[int] = array(MAX_COUNTS, number(-128, 127))


class InputRuns(Record):
    """`LeafInputs` in runs that the processor compares at once."""

    of: Array[Array[int]] = array(MAX_COUNTS // RUN, array(RUN, number(-128, 127)))


class NetworkShape(Record):
    kind: int = one_of(InputKind)
    is_squared: bool = flag()  # whether the first layer's activations are
    blocks: int = INDEX
    second_blocks: int = INDEX
    counts: int = INDEX
    rows: int = INDEX
    padding: Array[int] = array(27, INDEX)  # the weights start on a cache line
    scales: Array[Scale] = array(MAX_COUNTS, Scale)
    top_of_level_0: InputRuns


class RowList(Record):
    """The rows that add up to the first layer's sums."""

    count: int = INDEX
    of: Array[int] = array(MAX_COUNTS + 1, INDEX)  # the bias is one of them


class SumBlock(Record):
    of: Array[int] = array(BLOCK, number(-LARGEST_SUM - 1, LARGEST_SUM))


class FirstSums(Record):
    blocks: Array[SumBlock] = array(MAX_WIDTH // BLOCK, SumBlock)


class Strengths(Record):
    of: Array[float] = array(BLOCK, real())


class SecondUnits(Record):
    of: Array[float] = array(SECOND_BLOCK, real())


class SecondWeights(Record):
    """From one block of the first layer to one of the second."""

    of: Array[SecondUnits] = array(BLOCK, SecondUnits)


class SeatOutputs(Record):
    of: Array[float] = array(MAX_SEATS, real())  # by seat, clockwise from the mover


class LastLayers(Record):
    """What follows a block of the second layer."""

    second_bias: SecondUnits
    third: Array[SecondUnits] = array(MAX_SEATS, SecondUnits)
    third_bias: SecondUnits  # one for each seat, then padding


SHAPE_SIZE = size_of(NetworkShape)
BLOCK_SIZE = size_of(SumBlock)
SECOND_SIZE = size_of(SecondWeights)
LAST_LAYERS_SIZE = size_of(LastLayers)


def shape_of(net: Int8s) -> NetworkShape:
    return overlay(NetworkShape, net, 0)


def row_start(shape: NetworkShape, row: int) -> int:
    """The bias is the row after the last."""
    return SHAPE_SIZE + row * shape.blocks * BLOCK_SIZE


def head_start(shape: NetworkShape, era: int, second_block: int) -> int:
    size = shape.blocks * SECOND_SIZE + LAST_LAYERS_SIZE
    return (
        row_start(shape, shape.rows + 1) + ((era - 1) * shape.second_blocks + second_block) * size
    )


def row_of(scale: Scale, value: int) -> int:
    return scale.first_row + min(max(value - scale.low, 0) >> scale.shift, scale.top_level)


def list_rows(shape: NetworkShape, inputs: LeafInputs, rows: RowList) -> None:
    """It leaves out every level 0, whose row holds zeros."""
    runs, count, rows.of[0] = overlay(InputRuns, bytes_of(inputs), 0), 1, shape.rows
    for run in range((shape.counts + RUN - 1) // RUN):
        for place in places_of(vector(runs.of[run]) > vector(shape.top_of_level_0.of[run])):
            rows.of[count] = row_of(shape.scales[run * RUN + place], runs.of[run][place])
            count += 1
    rows.count = count


@fast_math
def forward(net: Int8s, era: int, sums: FirstSums, outputs: SeatOutputs) -> None:
    """The second layer's weights allow for the scale of each sum."""
    shape = shape_of(net)
    strengths = scratch(Strengths)
    # Two sums take turns, so that neither waits for its own last addition.
    total = scratch(SecondUnits)
    other = scratch(SecondUnits)
    clear(outputs)
    for second_block in range(shape.second_blocks):
        start = head_start(shape, era, second_block)
        last = overlay(LastLayers, net, start + shape.blocks * SECOND_SIZE)
        copy(total, last.second_bias)
        clear(other)
        for block in range(shape.blocks):
            weights = overlay(SecondWeights, net, start + block * SECOND_SIZE)
            for unit in range(BLOCK):
                strength = float(sums.blocks[block].of[unit])
                strengths.of[unit] = strength * strength if shape.is_squared else strength
            for unit in places_of(vector(sums.blocks[block].of) > 0):
                for target in range(SECOND_BLOCK):
                    added = total.of[target] + strengths.of[unit] * weights.of[unit].of[target]
                    total.of[target] = other.of[target]
                    other.of[target] = added
        for target in range(SECOND_BLOCK):
            both = total.of[target] + other.of[target]
            total.of[target] = max(both, LEAK * both)
        add_third_layer(last, total, outputs)


@unrolled
@fast_math
def add_third_layer(last: LastLayers, narrow: SecondUnits, outputs: SeatOutputs) -> None:
    for seat in range(MAX_SEATS):
        total = last.third_bias.of[seat]
        for place in range(SECOND_BLOCK):
            total += narrow.of[place] * last.third[seat].of[place]
        outputs.of[seat] += total
