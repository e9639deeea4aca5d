"""The network's two wide layers, computed only where they matter.

About one observed value in seven is not zero, and about one action in eighty is legal. On a CPU,
compiled loops visit just those. Other devices multiply the whole matrices.
"""

from typing import Any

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
from anachrony_env.native.subset import fast_math
from anachrony_env.native.unit import Unit
from training.ppo.settings import BLOCK


class Block(Record):
    """A piece of a matrix's row, of a fixed length so that its loops vectorise."""

    values: Array[float] = array(BLOCK, real())


BLOCK_BYTES = size_of(Block)


def block_at(matrix: Int8s, place: int) -> Block:
    return overlay(Block, matrix, place * BLOCK_BYTES)


def list_entries(
    matrix: Int8s, height: int, scale: Floats, rows: Int32s, columns: Int32s, amounts: Floats
) -> None:
    """The place and the scaled amount of each entry that is not zero. Needs one spare place."""
    width, count = len(scale), 0
    for row in range(height):
        first = count
        for column in range(width):
            columns[count] = column
            count += int(matrix[row * width + column] != 0)
        for entry in range(first, count):
            rows[entry] = row
            amounts[entry] = matrix[row * width + columns[entry]] * scale[columns[entry]]


@fast_math
def add_rows(
    out: Int8s, targets: Int32s, matrix: Int8s, sources: Int32s, amounts: Floats, blocks: int
) -> None:
    """`out[targets] += amounts * matrix[sources]`"""
    term = scratch(Block)
    for entry in range(len(amounts)):
        amount = amounts[entry]
        for block in range(blocks):
            copy(term, block_at(matrix, sources[entry] * blocks + block))
            total = block_at(out, targets[entry] * blocks + block)
            for place in range(BLOCK):
                total.values[place] += amount * term.values[place]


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


KERNELS = Unit("ppo-sparse", [list_entries, add_rows, dot_rows])


def project(observations: Int8s, scale: Tensor, weight: Tensor) -> Tensor:
    """`(observations * scale) @ weight`"""
    if not weight.is_cpu:
        return (torch.from_numpy(observations).to(weight.device) * scale) @ weight
    return _Project.apply(observations, scale, weight)  # type: ignore[no-untyped-call,no-any-return]


def chosen_products(hidden: Tensor, rows: Tensor, weight: Tensor, actions: Tensor) -> Tensor:
    """`(hidden @ weight.T)[rows, actions]`"""
    if not weight.is_cpu:
        return (hidden @ weight.T)[rows, actions]
    return _Products.apply(hidden, rows, weight, actions)  # type: ignore[no-untyped-call,no-any-return]


def _bytes(matrix: Tensor) -> Int8s:
    return matrix.detach().contiguous().numpy().view(np.int8)


def _summed(height: int, targets: Int32s, matrix: Tensor, sources: Int32s, by: Floats) -> Tensor:
    out, blocks = matrix.new_zeros(height, matrix.shape[1]), matrix.shape[1] // BLOCK
    KERNELS.compiled(add_rows)(_bytes(out), targets, _bytes(matrix), sources, by, blocks)
    return out


class _Project(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, observations: Int8s, scale: Tensor, weight: Tensor) -> Tensor:
        count, height = np.count_nonzero(observations), len(observations)
        rows, columns = np.empty((2, count + 1), np.int32)
        amounts = np.empty(count, np.float32)
        KERNELS.compiled(list_entries)(observations, height, scale.numpy(), rows, columns, amounts)
        context.entries = len(weight), rows, columns, amounts
        return _summed(height, rows, weight, columns, amounts)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, None, Tensor]:
        width, rows, columns, amounts = context.entries
        return None, None, _summed(width, columns, gradient, rows, amounts)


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
        amounts = gradient.contiguous().numpy()
        by_hidden = _summed(len(hidden), rows, weight, actions, amounts)
        return by_hidden, None, _summed(len(weight), actions, hidden, rows, amounts), None
