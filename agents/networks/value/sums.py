"""A playing network's first layer: 16-bit sums that follow the inputs from leaf to leaf.

One leaf differs from the last in a few counts, so only those rows are swapped. Integer sums are
exact, so they do not depend on which leaves came before.
"""

from agents.networks.value.layers import (
    BLOCK,
    BLOCK_SIZE,
    INDEX,
    MAX_COUNTS,
    RUN,
    FirstSums,
    InputRuns,
    LeafInputs,
    NetworkShape,
    RowList,
    SumBlock,
    list_rows,
    row_of,
    row_start,
    shape_of,
)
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

KEY_BITS = 2**63 - 1
RUNS = MAX_COUNTS // RUN


class Sums(Record):
    """The first layer's sums for some inputs. They start zeroed, and serve one network."""

    first: FirstSums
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
    return overlay(SumBlock, net, row_start(shape_of(net), row) + block * BLOCK_SIZE)


def start_sums(net: Int8s, inputs: LeafInputs, sums: Sums) -> None:
    rows = scratch(RowList)
    total = scratch(SumBlock)
    list_rows(shape_of(net), inputs, rows)
    for block in range(shape_of(net).blocks):
        clear(total)
        for index in range(rows.count):
            weights = block_in(net, rows.of[index], block)
            for unit in range(BLOCK):
                total.of[unit] += weights.of[unit]
        copy(sums.first.blocks[block], total)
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
    blocks = shape_of(net).blocks
    for index in range(swaps.count):
        # A row is shorter than this record, which saves checking the place of each block.
        coming = overlay(FirstSums, net, row_start(shape_of(net), swaps.coming[index]))
        leaving = overlay(FirstSums, net, row_start(shape_of(net), swaps.leaving[index]))
        for block in range(blocks):
            before = sums.first.blocks[block]
            for unit in range(BLOCK):
                change = coming.blocks[block].of[unit] - leaving.blocks[block].of[unit]
                total.of[unit] = before.of[unit] + change
            copy(before, total)
