"""A playing network's first layer: 16-bit sums that follow the inputs from leaf to leaf.

One leaf differs from the last in a few counts, so only those rows are swapped. Integer sums are
exact, so they do not depend on which leaves came before.
"""

from agents.networks.value.layers import (
    BLOCK,
    INDEX,
    MAX_COUNTS,
    MAX_WIDTH,
    RUN,
    SHAPE_SIZE,
    Activations,
    FirstBlock,
    InputRuns,
    LeafInputs,
    NetworkShape,
    RowList,
    block_of,
    list_rows,
    row_of,
    shape_of,
)
from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import (
    Array,
    Int8s,
    Record,
    array,
    bytes_of,
    clear,
    copy,
    number,
    overlay,
    scratch,
)
from anachrony_env.native.vectors import bits_of, lowest_place, vector

LARGEST_SUM = 2**15 - 1
WEIGHT_SIZE = 2
KEY_BITS = 2**63 - 1
RUNS = MAX_COUNTS // RUN


class SumBlock(Record):
    of: Array[int] = array(BLOCK, number(-LARGEST_SUM - 1, LARGEST_SUM))


class Sums(Record):
    """The first layer's sums for some inputs. They start zeroed, and serve one network."""

    blocks: Array[SumBlock] = array(MAX_WIDTH // BLOCK, SumBlock)
    inputs: LeafInputs
    key: int = number(0, KEY_BITS)  # a hash of the rows in the sums


class Swaps(Record):
    """Rows to add to the sums, each with a row to take away."""

    changed: Array[int] = array(RUNS, number(-(2**63), 2**63 - 1))  # a bit for each count
    count: int = INDEX
    coming: Array[int] = array(MAX_COUNTS + 1, INDEX)
    leaving: Array[int] = array(MAX_COUNTS + 1, INDEX)


def key_of(row: int) -> int:
    mixed = row * 0x2545F4914F6CDD1D & KEY_BITS
    return (mixed ^ mixed >> 29) * 0x3C79AC492BA7B653 & KEY_BITS


def block_in(net: Int8s, row: int, block: int) -> SumBlock:
    place = SHAPE_SIZE + row * shape_of(net).row_size + block * BLOCK * WEIGHT_SIZE
    return overlay(SumBlock, net, place)


def start_sums(net: Int8s, inputs: LeafInputs, sums: Sums) -> None:
    rows = scratch(RowList)
    total = scratch(SumBlock)
    list_rows(shape_of(net), inputs, rows)
    for block in range(shape_of(net).width // BLOCK):
        clear(total)
        for index in range(rows.count):
            weights = block_in(net, rows.of[index], block)
            for unit in range(BLOCK):
                total.of[unit] += weights.of[unit]
        copy(sums.blocks[block], total)
    copy(sums.inputs, inputs)
    sums.key = key_of(rows.of[0])


def list_swaps(shape: NetworkShape, sums: Sums, inputs: LeafInputs, swaps: Swaps) -> int:
    """Find what turns the sums into those of these inputs, and return the key that they get."""
    old = overlay(InputRuns, bytes_of(sums.inputs), 0)
    new = overlay(InputRuns, bytes_of(inputs), 0)
    runs = 0
    for run in range(RUNS):
        swaps.changed[run] = bits_of(vector(old.of[run]) != vector(new.of[run]))
        runs |= int(swaps.changed[run] != 0) << run
    count = 0
    key = sums.key
    # One loop for all runs, since the processor cannot foresee where each of many would end.
    while runs != 0:
        run = lowest_place(runs)
        changed = swaps.changed[run]
        place = run * RUN + lowest_place(changed)
        swaps.changed[run] = changed = changed & changed - 1
        runs &= runs - (changed == 0)
        swaps.coming[count] = coming = row_of(shape.scales[place], inputs.of[place])
        swaps.leaving[count] = leaving = row_of(shape.scales[place], sums.inputs.of[place])
        count += coming != leaving
        key ^= key_of(coming) ^ key_of(leaving)
    swaps.count = count
    return key


def swap_rows(net: Int8s, swaps: Swaps, sums: Sums) -> None:
    total = scratch(SumBlock)
    for index in range(swaps.count):
        for block in range(shape_of(net).width // BLOCK):
            coming = block_in(net, swaps.coming[index], block)
            leaving = block_in(net, swaps.leaving[index], block)
            for unit in range(BLOCK):
                total.of[unit] = sums.blocks[block].of[unit] + coming.of[unit] - leaving.of[unit]
            copy(sums.blocks[block], total)


@fast_math
def pass_on(net: Int8s, sums: Sums, activations: Activations) -> None:
    """The second layer's weights allow for the scale of each sum."""
    floats = scratch(FirstBlock)
    for block in range(shape_of(net).width // BLOCK):
        for unit in range(BLOCK):
            floats.of[unit] = float(sums.blocks[block].of[unit])
        copy(block_of(activations.sums, block), floats)
