"""The value network: from small counts to the VP that each seat has yet to score.

The first layer has one row of weights for each level of each count, so it is a sum of rows. Each
Era has its own second and third layer.

A network is one buffer: its shape, the first layer's rows and bias, and then each Era's layers.
The rows are floats while it learns, and 16-bit integers while it plays (see `sums.py`).
"""

from enum import auto

from anachrony_env.native.hints import fast_math, unrolled
from anachrony_env.native.record import (
    Array,
    Int8s,
    Record,
    array,
    bytes_of,
    copy,
    number,
    one_of,
    overlay,
    real,
    scratch,
    size_of,
)
from anachrony_env.native.vectors import places_of, vector
from anachrony_env.rules.names import MAX_SEATS, Index

BLOCK = 64
"""The first layer's width is a multiple of this, which fits the processor's registers."""
MAX_WIDTH = 512
SECOND_WIDTH = 32
MAX_COUNTS, RUN = 1792, 64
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
    width: int = INDEX
    counts: int = INDEX
    rows: int = INDEX
    row_size: int = INDEX  # in bytes
    padding: Array[int] = array(27, INDEX)  # the weights start on a cache line
    scales: Array[Scale] = array(MAX_COUNTS, Scale)
    top_of_level_0: InputRuns


class RowList(Record):
    """The rows that add up to the first layer's sums."""

    count: int = INDEX
    of: Array[int] = array(MAX_COUNTS + 1, INDEX)  # the bias is one of them


class FirstBlock(Record):
    of: Array[float] = array(BLOCK, real())


class FirstUnits(Record):
    of: Array[float] = array(MAX_WIDTH, real())


class FirstBits(Record):
    """`FirstUnits` read as integers, which are above zero where the floats are."""

    of: Array[Array[int]] = array(MAX_WIDTH // BLOCK, array(BLOCK, number(-(2**31), 2**31 - 1)))


class SecondUnits(Record):
    of: Array[float] = array(SECOND_WIDTH, real())


class SeatOutputs(Record):
    of: Array[float] = array(MAX_SEATS, real())  # by seat, clockwise from the mover


class LastLayers(Record):
    """What follows an Era's second layer."""

    second_bias: SecondUnits
    third: Array[SecondUnits] = array(MAX_SEATS, SecondUnits)
    third_bias: SecondUnits  # one for each seat, then padding


class Activations(Record):
    """One pass through the network."""

    sums: FirstUnits
    narrow: SecondUnits
    outputs: SeatOutputs
    active: int = INDEX
    units: Array[int] = array(MAX_WIDTH, INDEX)  # the first `active` are above zero


SHAPE_SIZE, BLOCK_SIZE, SECOND_SIZE = (
    size_of(NetworkShape),
    size_of(FirstBlock),
    size_of(SecondUnits),
)
LAST_LAYERS_SIZE, FLOAT_SIZE = size_of(LastLayers), size_of(FirstBlock) // BLOCK


def shape_of(net: Int8s) -> NetworkShape:
    return overlay(NetworkShape, net, 0)


def row_start(width: int, row: int) -> int:
    """In a network of floats. The bias is the row after the last."""
    return SHAPE_SIZE + row * width * FLOAT_SIZE


def head_start(shape: NetworkShape, era: int) -> int:
    head_size = shape.width * SECOND_SIZE + LAST_LAYERS_SIZE
    return SHAPE_SIZE + (shape.rows + 1) * shape.row_size + (era - 1) * head_size


def last_layers(net: Int8s, era: int) -> LastLayers:
    return overlay(LastLayers, net, head_start(shape_of(net), era + 1) - LAST_LAYERS_SIZE)


def block_of(sums: FirstUnits, block: int) -> FirstBlock:
    return overlay(FirstBlock, bytes_of(sums), block * BLOCK_SIZE)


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
def sum_rows(net: Int8s, rows: RowList, block: int, sums: FirstUnits) -> None:
    width, total = shape_of(net).width, scratch(FirstBlock)
    for index in range(rows.count):
        row = overlay(FirstBlock, net, row_start(width, rows.of[index]) + block * BLOCK_SIZE)
        for unit in range(BLOCK):
            total.of[unit] += row.of[unit]
    copy(block_of(sums, block), total)


@fast_math
def forward(net: Int8s, era: int, activations: Activations) -> None:
    """From the first layer's sums to the outputs."""
    shape = shape_of(net)
    last = last_layers(net, era)
    second = head_start(shape, era)
    bits = overlay(FirstBits, bytes_of(activations.sums), 0)
    # Two sums take turns, so that neither waits for its own last addition.
    total = scratch(SecondUnits)
    other = scratch(SecondUnits)
    copy(total, last.second_bias)
    active = 0
    for block in range(shape.width // BLOCK):
        for place in places_of(vector(bits.of[block]) > 0):
            activations.units[active] = unit = block * BLOCK + place
            active += 1
            strength = activations.sums.of[unit]
            weights = overlay(SecondUnits, net, second + unit * SECOND_SIZE)
            for target in range(SECOND_WIDTH):
                added = total.of[target] + strength * weights.of[target]
                total.of[target] = other.of[target]
                other.of[target] = added
    for target in range(SECOND_WIDTH):
        both = total.of[target] + other.of[target]
        total.of[target] = max(both, LEAK * both)
    copy(activations.narrow, total)
    activations.active = active
    third_layer(last, activations.narrow, activations.outputs)


@unrolled
@fast_math
def third_layer(last: LastLayers, narrow: SecondUnits, outputs: SeatOutputs) -> None:
    for seat in range(MAX_SEATS):
        total = last.third_bias.of[seat]
        for place in range(SECOND_WIDTH):
            total += narrow.of[place] * last.third[seat].of[place]
        outputs.of[seat] = total
