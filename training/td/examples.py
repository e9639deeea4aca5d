"""What a value network learns from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.networks.value.layers import LeafInputs, NetworkShape
from agents.search.lookahead.leaves import Leaves, Prediction
from anachrony_env.native.record import (
    Array,
    Int8s,
    Record,
    array,
    clear,
    copy,
    number,
    offset_of,
    overlay,
    real,
)
from anachrony_env.rules.names import ERAS, MAX_SEATS
from anachrony_env.rules.state import State


class Example(Record):
    """A leaf that the lookahead chose. Its arrays go clockwise from the mover."""

    era: int = number(1, ERAS)
    seat: int = number(0, MAX_SEATS - 1)
    seat_count: int = number(2, MAX_SEATS)
    settled: Array[float] = array(MAX_SEATS, real())
    predicted: Array[float] = array(MAX_SEATS, real())
    to_come: float = real()  # how far the scores are from the predicted ones, as a mean
    regret: float = real()  # what exploring and bad luck have cost the seat since its last example
    targets: Array[float] = array(MAX_SEATS, real())
    inputs: LeafInputs  # in a buffer, the next example lies over those that the network lacks


INPUTS_START = offset_of(Example, "inputs")
_FIELDS: Any = np.dtype(Example)
SPARE_EXAMPLES = 3
"""A buffer ends with so many unused places, for its last record to reach into."""


def example_size(shape: NetworkShape) -> int:
    return INPUTS_START + (shape.counts + 3) // 4 * 4


def example_at(shape: NetworkShape, examples: Int8s, index: int) -> Example:
    return overlay(Example, examples, index * example_size(shape))


def room_in(shape: NetworkShape, examples: Int8s) -> int:
    return len(examples) // example_size(shape) - SPARE_EXAMPLES


def write_example(leaves: Leaves, leaf: State, prediction: Prediction, example: Example) -> None:
    """For the leaf that was predicted last. It has no targets yet."""
    clear(example)
    copy(example.inputs, leaves.leaf)
    copy(example.settled, prediction.settled)
    copy(example.predicted, prediction.final)
    example.era = leaf.era
    example.seat = leaves.seat
    example.seat_count = leaf.seat_count


def column_of(examples: Int8s, name: str) -> NDArray[Any]:
    """A view of one field, of an array with a row for each example."""
    kind = _FIELDS[name]
    column: NDArray[Any] = examples[:, offset_of(Example, name) :][:, : kind.itemsize].view(
        kind.base
    )
    return column if kind.shape else column[:, 0]
