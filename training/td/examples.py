"""What a value network learns from."""

from agents.lookahead.network import LeafInputs
from anachrony_env.native.record import Array, Int8s, Record, array, number, overlay, real, size_of
from anachrony_env.rules.names import ERAS, MAX_SEATS


class Example(Record):
    """A leaf that the lookahead chose. Its arrays go clockwise from the mover."""

    inputs: LeafInputs
    era: int = number(1, ERAS)
    seat: int = number(0, MAX_SEATS - 1)
    seat_count: int = number(2, MAX_SEATS)
    settled: Array[float] = array(MAX_SEATS, real())
    predicted: Array[float] = array(MAX_SEATS, real())
    regret: float = real()  # what exploring has cost the seat since its last example
    targets: Array[float] = array(MAX_SEATS, real())


EXAMPLE_SIZE = size_of(Example)


def example_at(examples: Int8s, index: int) -> Example:
    return overlay(Example, examples, index * EXAMPLE_SIZE)
