"""The first layer while it learns: sums of the rows of a matrix, and their transpose."""

from typing import NamedTuple

import numpy as np

from agents.networks.value.layers import NetworkShape, RowList, list_rows
from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import (
    Floats,
    Int8s,
    Int32s,
    Int64s,
    clear,
    copy,
    prefetch,
    scratch,
)
from anachrony_env.native.unit import Unit
from training.row_blocks import BLOCK, RowBlock, block_at
from training.td.examples import example_at


def list_inputs(
    shape: NetworkShape, examples: Int8s, order: Int64s, starts: Int64s, rows: Int32s
) -> None:
    own = scratch(RowList)
    for index, place in enumerate(order):
        prefetch(example_at(shape, examples, order[min(index + 2, len(order) - 1)]))
        list_rows(shape, example_at(shape, examples, place).inputs, own)
        start = starts[index]
        for entry in range(own.count):
            rows[start + entry] = own.of[entry]
        starts[index + 1] = start + own.count


def count_visits(shape: NetworkShape, examples: Int8s, order: Int64s, visits: Int32s) -> None:
    own = scratch(RowList)
    for index, place in enumerate(order):
        prefetch(example_at(shape, examples, order[min(index + 2, len(order) - 1)]))
        list_rows(shape, example_at(shape, examples, place).inputs, own)
        for entry in range(own.count):
            visits[own.of[entry]] += 1


def transpose(starts: Int64s, rows: Int32s, user_starts: Int64s, users: Int32s) -> None:
    """List for each row the lists that have it. `user_starts` is zeroed."""
    for entry in range(starts[len(starts) - 1]):
        user_starts[rows[entry]] += 1
    for row in range(1, len(user_starts)):
        user_starts[row] += user_starts[row - 1]
    for index in range(len(starts) - 2, -1, -1):
        for entry in range(starts[index], starts[index + 1]):
            user_starts[rows[entry]] = place = user_starts[rows[entry]] - 1
            users[place] = index


@fast_math
def sum_rows(starts: Int64s, rows: Int32s, blocks: int, matrix: Int8s, sums: Int8s) -> None:
    """All the lists pass through one block of the matrix before the next, so it stays cached."""
    total = scratch(RowBlock)
    for block in range(blocks):
        for index in range(len(starts) - 1):
            clear(total)
            for entry in range(starts[index], starts[index + 1]):
                row = block_at(matrix, rows[entry] * blocks + block)
                for unit in range(BLOCK):
                    total.values[unit] += row.values[unit]
            copy(block_at(sums, index * blocks + block), total)


@fast_math
def add_to_rows(starts: Int64s, rows: Int32s, blocks: int, matrix: Int8s, terms: Int8s) -> None:
    term = scratch(RowBlock)
    for block in range(blocks):
        for index in range(len(starts) - 1):
            copy(term, block_at(terms, index * blocks + block))
            for entry in range(starts[index], starts[index + 1]):
                row = block_at(matrix, rows[entry] * blocks + block)
                for unit in range(BLOCK):
                    row.values[unit] += term.values[unit]


FIRST_LAYER = Unit("first-layer", [list_inputs, count_visits, transpose, sum_rows, add_to_rows])


class RowLists(NamedTuple):
    """A matrix of zeros and ones: list `n` is `rows[starts[n] : starts[n + 1]]`."""

    starts: Int64s
    rows: Int32s

    def sum(self, matrix: Floats, out: Floats) -> Floats:
        """Write the sum of each list's rows of `matrix` to `out`."""
        blocks = matrix.shape[1] // BLOCK
        FIRST_LAYER.compiled(sum_rows)(*self, blocks, matrix.view(np.int8), out.view(np.int8))
        return out

    def add(self, matrix: Floats, terms: Floats) -> None:
        """Add each list's term to its rows of `matrix`."""
        blocks = matrix.shape[1] // BLOCK
        FIRST_LAYER.compiled(add_to_rows)(*self, blocks, matrix.view(np.int8), terms.view(np.int8))
