"""The network's two wide layers on a CPU, computed only where they matter.

Compiled loops visit just the inputs that have changed since a seat's last decision, and just the
legal actions. Both passes of the first layer need a segment's decisions in their order.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import (
    Floats,
    Int8s,
    Int32s,
    Int64s,
    clear,
    copy,
    scratch,
)
from anachrony_env.native.unit import Unit
from training.collecting.packing import Lists, Packed
from training.row_blocks import BLOCK, BLOCK_BYTES, RowBlock, block_at


class Sparse(NamedTuple):
    """A matrix in compressed sparse row form."""

    starts: Int64s
    columns: Int32s
    amounts: Floats


@fast_math
def add_multiple(total: RowBlock, amount: float, term: RowBlock) -> None:
    for place in range(BLOCK):
        total.values[place] += amount * term.values[place]


@fast_math
def first_forward(
    starts: Int64s,
    columns: Int32s,
    amounts: Floats,
    firsts: Int8s,
    owners: Int64s,
    weight: Int8s,
    usual_sum: Int8s,
    sums: Int8s,
    out: Int8s,
) -> None:
    """Add each row's changes to its owner's sum, and give the ReLU of that."""
    total = scratch(RowBlock)
    positive = scratch(RowBlock)
    blocks = len(usual_sum) // BLOCK_BYTES
    for row, owner in enumerate(owners):
        for block in range(blocks):
            own = block_at(sums, owner * blocks + block)
            copy(total, block_at(usual_sum, block) if firsts[row] else own)
            for entry in range(starts[row], starts[row + 1]):
                term = block_at(weight, columns[entry] * blocks + block)
                add_multiple(total, amounts[entry], term)
            copy(own, total)
            for place in range(BLOCK):
                positive.values[place] = max(total.values[place], 0.0)
            copy(block_at(out, row * blocks + block), positive)


@fast_math
def first_backward(
    starts: Int64s,
    columns: Int32s,
    amounts: Floats,
    firsts: Int8s,
    out: Int8s,
    by_out: Int8s,
    by_usual_sum: Int8s,
    by_weight: Int8s,
) -> None:
    """For whole segments, one after another. A change counts for all the rest of its segment."""
    total = scratch(RowBlock)
    blocks = len(by_usual_sum) // BLOCK_BYTES
    for block in range(blocks):
        for row in range(len(firsts) - 1, -1, -1):
            outs = block_at(out, row * blocks + block).values
            pulls = block_at(by_out, row * blocks + block).values
            for place in range(BLOCK):
                total.values[place] += pulls[place] * (outs[place] > 0)
            for entry in range(starts[row], starts[row + 1]):
                target = block_at(by_weight, columns[entry] * blocks + block)
                add_multiple(target, amounts[entry], total)
            if firsts[row]:
                add_multiple(block_at(by_usual_sum, block), 1.0, total)
                clear(total)


@fast_math
def logits_forward(
    starts: Int64s, legal: Int32s, hidden: Int8s, weight: Int8s, bias: Floats, out: Floats
) -> None:
    blocks = len(weight) // (len(bias) * BLOCK_BYTES)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            total = bias[legal[entry]]
            for block in range(blocks):
                one = block_at(hidden, row * blocks + block)
                other = block_at(weight, legal[entry] * blocks + block)
                for place in range(BLOCK):
                    total += one.values[place] * other.values[place]
            out[entry] = total


@fast_math
def logits_backward(
    starts: Int64s,
    legal: Int32s,
    hidden: Int8s,
    weight: Int8s,
    by_out: Floats,
    by_hidden: Int8s,
    by_weight: Int8s,
    by_bias: Floats,
) -> None:
    total = scratch(RowBlock)
    blocks = len(weight) // (len(by_bias) * BLOCK_BYTES)
    for row in range(len(starts) - 1):
        for block in range(blocks):
            clear(total)
            for entry in range(starts[row], starts[row + 1]):
                add_multiple(total, by_out[entry], block_at(weight, legal[entry] * blocks + block))
            copy(block_at(by_hidden, row * blocks + block), total)
            copy(total, block_at(hidden, row * blocks + block))
            for entry in range(starts[row], starts[row + 1]):
                target = block_at(by_weight, legal[entry] * blocks + block)
                add_multiple(target, by_out[entry], total)
    for entry, action in enumerate(legal):
        by_bias[action] += by_out[entry]


@fast_math
def add_rows(total: Int8s, rows: Int32s, amounts: Floats, matrix: Int8s) -> None:
    """`total += amounts @ matrix[rows]`"""
    blocks = len(total) // BLOCK_BYTES
    for entry, row in enumerate(rows):
        for block in range(blocks):
            term = block_at(matrix, row * blocks + block)
            add_multiple(block_at(total, block), amounts[entry], term)


@fast_math
def add_to_rows(term: Int8s, rows: Int32s, amounts: Floats, matrix: Int8s) -> None:
    """`matrix[rows] += outer(amounts, term)`"""
    blocks = len(term) // BLOCK_BYTES
    for entry, row in enumerate(rows):
        for block in range(blocks):
            target = block_at(matrix, row * blocks + block)
            add_multiple(target, amounts[entry], block_at(term, block))


KERNELS = Unit(
    "policy-sparse",
    [first_forward, first_backward, logits_forward, logits_backward, add_rows, add_to_rows],
)


def suits(weight: Tensor) -> bool:
    """Whether compiled loops can work on it. Otherwise torch multiplies the whole matrices."""
    return weight.is_cpu and weight.dtype == torch.float32


def _bytes(matrix: Tensor) -> Int8s:
    return matrix.numpy().view(np.int8)


class FirstLayer:
    """`relu(inputs @ weight + bias)`, for weights that stay as they are. It keeps owners' sums."""

    def __init__(self, usual: Sparse, weight: Tensor, bias: Tensor, owners: int) -> None:
        self._weight = _bytes(weight)
        self._usual_sum = _bytes(bias).copy()
        self._sums = _bytes(torch.empty(owners, len(bias)))
        self._width = len(bias)
        KERNELS.compiled(add_rows)(self._usual_sum, usual.columns, usual.amounts, self._weight)

    def __call__(self, changes: Sparse, packed: Packed) -> Tensor:
        # Torch aligns its own memory, and a BLAS may round differently at another alignment.
        out = torch.empty(len(packed.firsts), self._width)
        KERNELS.compiled(first_forward)(
            changes.starts,
            changes.columns,
            changes.amounts,
            packed.firsts,
            packed.owners,
            self._weight,
            self._usual_sum,
            self._sums,
            _bytes(out),
        )
        return out


class FirstLayerOfSegments(torch.autograd.Function):
    """`FirstLayer` with gradients, for whole segments that follow one another with owner 0."""

    @staticmethod
    def forward(
        context: Any, changes: Sparse, packed: Packed, usual: Sparse, weight: Tensor, bias: Tensor
    ) -> Tensor:
        out = FirstLayer(usual, weight, bias, 1)(changes, packed)
        context.parts = changes, packed.firsts, usual, weight.shape
        context.save_for_backward(out)
        return out

    @staticmethod
    def backward(context: Any, by_out: Tensor) -> tuple[None, None, None, Tensor, Tensor]:
        changes, firsts, usual, shape = context.parts
        (out,) = context.saved_tensors
        by_weight = torch.zeros(shape)
        by_bias = torch.zeros(shape[1])
        KERNELS.compiled(first_backward)(
            changes.starts,
            changes.columns,
            changes.amounts,
            firsts,
            _bytes(out),
            _bytes(by_out.contiguous()),
            _bytes(by_bias),
            _bytes(by_weight),
        )
        KERNELS.compiled(add_to_rows)(
            _bytes(by_bias), usual.columns, usual.amounts, _bytes(by_weight)
        )
        return None, None, None, by_weight, by_bias


def legal_logits(hidden: Tensor, legal: Lists, weight: Tensor, bias: Tensor) -> Tensor:
    """`(hidden @ weight.T + bias)[legal.rows, legal.entries]`"""
    if not suits(weight):
        return legal_entries(torch.addmm(bias, hidden, weight.T), legal)
    if torch.is_grad_enabled():
        return _LegalLogits.apply(hidden, legal, weight, bias)  # type: ignore[no-untyped-call,no-any-return]
    return _logits(hidden, legal, weight, bias)


def legal_entries(matrix: Tensor, legal: Lists) -> Tensor:
    places = torch.from_numpy(legal.rows * matrix.shape[1] + legal.entries)
    return matrix.reshape(-1).index_select(0, places.to(matrix.device))


def _logits(hidden: Tensor, legal: Lists, weight: Tensor, bias: Tensor) -> Tensor:
    out = np.empty(len(legal.entries), np.float32)
    KERNELS.compiled(logits_forward)(
        legal.starts, legal.entries, _bytes(hidden), _bytes(weight), bias.numpy(), out
    )
    return torch.from_numpy(out)


class _LegalLogits(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, hidden: Tensor, legal: Lists, weight: Tensor, bias: Tensor) -> Tensor:
        context.legal = legal
        context.save_for_backward(hidden, weight)
        return _logits(hidden, legal, weight, bias)

    @staticmethod
    def backward(context: Any, by_out: Tensor) -> tuple[Tensor, None, Tensor, Tensor]:
        hidden, weight = context.saved_tensors
        by_hidden = torch.empty_like(hidden)
        by_weight = torch.zeros_like(weight)
        by_bias = torch.zeros(len(weight))
        KERNELS.compiled(logits_backward)(
            context.legal.starts,
            context.legal.entries,
            _bytes(hidden),
            _bytes(weight),
            by_out.contiguous().numpy(),
            _bytes(by_hidden),
            _bytes(by_weight),
            by_bias.numpy(),
        )
        return by_hidden, None, by_weight, by_bias
