"""The network's two wide layers, computed only where they matter.

About one observed value in seven is not zero, and about one action in eighty is legal. On a CPU,
compiled loops visit just those. Other devices multiply the whole matrices.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from anachrony_env.native.record import (
    Array,
    Floats,
    Int8s,
    Int32s,
    Record,
    array,
    copy,
    overlay,
    real,
    scratch,
    size_of,
)
from anachrony_env.native.unit import Unit, fast_math
from training.ppo.settings import BLOCK

Sparse: TypeAlias = tuple[Int32s, Int32s, Floats]
"""A matrix in compressed sparse row form: `starts`, `columns` and `amounts`."""


class RowBlock(Record):
    """A piece of a matrix's row, of a fixed length so that its loops vectorise."""

    values: Array[float] = array(BLOCK, real())


BLOCK_BYTES = size_of(RowBlock)


def block_at(matrix: Int8s, place: int) -> RowBlock:
    return overlay(RowBlock, matrix, place * BLOCK_BYTES)


def list_entries(
    matrix: Int8s, scale: Floats, starts: Int32s, columns: Int32s, amounts: Floats
) -> None:
    """Write `matrix * scale` in compressed sparse row form, as `starts`, `columns`, `amounts`."""
    width, count = len(scale), 0
    for row in range(len(starts) - 1):
        for column in range(width):
            columns[count] = column  # written either way, which is faster than a branch
            count += int(matrix[row * width + column] != 0)
        starts[row + 1] = count
        for entry in range(starts[row], count):
            amounts[entry] = matrix[row * width + columns[entry]] * scale[columns[entry]]


def list_rows(matrix: Int8s, zero_rows: Int32s, starts: Int32s, columns: Int32s) -> None:
    """For each count that is not zero, list the place of its value after its own `zero_rows`."""
    width, count = len(zero_rows), 0
    for row in range(len(starts) - 1):
        for column in range(width):
            value = matrix[row * width + column]
            columns[count] = zero_rows[column] + value
            count += int(value != 0)
        starts[row + 1] = count


@fast_math
def add_multiple(total: RowBlock, amount: float, term: RowBlock) -> None:
    for place in range(BLOCK):
        total.values[place] += amount * term.values[place]


@fast_math
def gather(
    out: Int8s, starts: Int32s, columns: Int32s, amounts: Floats, matrix: Int8s, blocks: int
) -> None:
    """`out += sparse @ matrix`"""
    total = scratch(RowBlock)
    for row in range(len(starts) - 1):
        for block in range(blocks):
            copy(total, block_at(out, row * blocks + block))
            for entry in range(starts[row], starts[row + 1]):
                term = block_at(matrix, columns[entry] * blocks + block)
                add_multiple(total, amounts[entry], term)
            copy(block_at(out, row * blocks + block), total)


@fast_math
def scatter(
    out: Int8s, starts: Int32s, columns: Int32s, amounts: Floats, matrix: Int8s, blocks: int
) -> None:
    """`out += sparse.T @ matrix`"""
    term = scratch(RowBlock)
    for row in range(len(starts) - 1):
        for block in range(blocks):
            copy(term, block_at(matrix, row * blocks + block))
            for entry in range(starts[row], starts[row + 1]):
                add_multiple(block_at(out, columns[entry] * blocks + block), amounts[entry], term)


@fast_math
def dot_rows(
    out: Floats, left: Int8s, lefts: Int32s, right: Int8s, rights: Int32s, blocks: int
) -> None:
    """`out = (left[lefts] * right[rights]).sum(1)`"""
    for entry in range(len(out)):
        total = 0.0
        for block in range(blocks):
            one = block_at(left, lefts[entry] * blocks + block)
            other = block_at(right, rights[entry] * blocks + block)
            for place in range(BLOCK):
                total += one.values[place] * other.values[place]
        out[entry] = total


KERNELS = Unit("ppo-sparse", [list_entries, list_rows, gather, scatter, dot_rows])


def project(observations: Int8s, scale: Tensor, weight: Tensor) -> Tensor:
    """`(observations * scale) @ weight`"""
    if not weight.is_cpu:
        return (torch.from_numpy(observations).to(weight.device) * scale) @ weight
    entries = _room_for(observations)
    KERNELS.compiled(list_entries)(observations, scale.numpy(), *entries)
    return multiply(entries, weight)


def sum_of_rows(observations: Int8s, zero_rows: Int32s, rows: Tensor) -> Tensor:
    """`rows[zero_rows + observations].sum(1)`, on a CPU, where the rows of zeros hold zeros."""
    starts, columns, amounts = entries = _room_for(observations)
    amounts.fill(1)
    KERNELS.compiled(list_rows)(observations, zero_rows, starts, columns)
    return multiply(entries, rows)


def multiply(matrix: Sparse, weight: Tensor) -> Tensor:
    """`matrix @ weight`, on a CPU."""
    return _Multiply.apply(matrix, weight)  # type: ignore[no-untyped-call,no-any-return]


def _room_for(observations: Int8s) -> Sparse:
    count, starts = np.count_nonzero(observations), np.zeros(len(observations) + 1, np.int32)
    return starts, np.empty(count + 1, np.int32), np.empty(count, np.float32)


def chosen_products(hidden: Tensor, rows: Tensor, weight: Tensor, actions: Tensor) -> Tensor:
    """`(hidden @ weight.T)[rows, actions]`, for rows in rising order."""
    if not weight.is_cpu:
        return (hidden @ weight.T)[rows, actions]
    return _Products.apply(hidden, rows, weight, actions)  # type: ignore[no-untyped-call,no-any-return]


def _bytes(matrix: Tensor) -> Int8s:
    return matrix.detach().contiguous().numpy().view(np.int8)


def _product(kernel: Callable[..., None], height: int, sparse: Sparse, matrix: Tensor) -> Tensor:
    out, blocks = matrix.new_zeros(height, matrix.shape[1]), matrix.shape[1] // BLOCK
    KERNELS.compiled(kernel)(_bytes(out), *sparse, _bytes(matrix), blocks)
    return out


class _Multiply(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, sparse: Sparse, weight: Tensor) -> Tensor:
        context.sparse, context.width = sparse, len(weight)
        return _product(gather, len(sparse[0]) - 1, sparse, weight)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, _product(scatter, context.width, context.sparse, gradient)


class _Products(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, hidden: Tensor, rows: Tensor, weight: Tensor, actions: Tensor
    ) -> Tensor:
        lefts, rights = context.pairs = rows.int().numpy(), actions.int().numpy()
        context.save_for_backward(hidden, weight)
        out, blocks = hidden.new_empty(len(rows)), hidden.shape[1] // BLOCK
        KERNELS.compiled(dot_rows)(
            out.numpy(), _bytes(hidden), lefts, _bytes(weight), rights, blocks
        )
        return out

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor, None]:
        (hidden, weight), (rows, actions) = context.saved_tensors, context.pairs
        starts = np.searchsorted(rows, np.arange(len(hidden) + 1)).astype(np.int32)
        sparse = starts, actions, gradient.contiguous().numpy()
        by_hidden = _product(gather, len(hidden), sparse, weight)
        return by_hidden, None, _product(scatter, len(weight), sparse, hidden), None
