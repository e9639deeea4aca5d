"""Vectors, `differs` and `@unrolled` give the same results and bytes interpreted and compiled."""

import numpy as np
import pytest

from anachrony_env.native.compiler.program import optimised
from anachrony_env.native.hints import unrolled
from anachrony_env.native.record import (
    Int8s,
    Record,
    array,
    bytes_of,
    copy,
    differs,
    flag,
    number,
    overlay,
)
from anachrony_env.native.unit import CompileError, Unit
from anachrony_env.native.vectors import (
    bits_of,
    column,
    lowest_place,
    places_of,
    rolled,
    store,
    sum_of,
    vector,
)

SMALL, MEDIUM, LARGE = number(-100, 100), number(-9999, 9999), number(-(2**20), 2**20)


class Cell(Record):
    small: int = SMALL
    marked: bool = flag()
    medium: int = MEDIUM
    other: int = MEDIUM


def sample_of(length):
    class Row(Record):
        small: list = array(length, SMALL)
        medium: list = array(length, MEDIUM)
        large: list = array(length, LARGE)
        marks: list = array(length, flag())
        cells: list = array(length, Cell)

    def mix(row: Row, out: Row, number: int) -> int:
        small, large = vector(row.small), vector(row.large)
        marked = vector(column(row.cells, "marked")) | (small >= number) & ~vector(row.marks)
        store(out.small, vector(row.medium) - small)
        store(out.medium, np.maximum(large, number) + marked)
        store(out.large, np.minimum(rolled(large, number), 3 * vector(column(row.cells, "other"))))
        store(out.marks, marked & (number != 0))
        store(column(out.cells, "small"), marked * large)
        store(column(out.cells, "medium"), small < vector(column(row.cells, "small")))
        store(column(out.cells, "marked"), (small == 1) | (small <= -5) | (large > 9))
        total = sum_of(large) + sum_of(marked)
        for place in places_of(marked):
            total = total * 3 % 1000003 + row.small[place]
        for place in places_of(bits_of(marked) ^ number ^ lowest_place(number) ^ lowest_place(0)):
            total = total * 3 % 1000003 + place
        return total

    def compare(row: Row, other: Row) -> int:
        return differs(row.small, other.small) + 2 * differs(row, other)

    return Row, mix, compare


SAMPLES = [sample_of(length) for length in (1, 3, 4, 7, 12, 33, 64)]
Seven = SAMPLES[3][0]


class Block(Record):
    of: list = array(333, SMALL)


def move_block(buffer: Int8s, target: int, source: int) -> None:
    copy(overlay(Block, buffer, target), overlay(Block, buffer, source))


def weight(row: Seven, kind: int) -> int:
    return sum(row.small) if kind % 2 else row.medium[kind // 40]


@unrolled
def weigh(row: Seven) -> int:
    total = 0
    for kind in range(200):
        if kind % 3 == 0:
            continue
        total = total * 3 + weight(row, kind) & 0xFFFF
    return total


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    unit = Unit(
        "vectors", [weigh, move_block, *(f for _, *functions in SAMPLES for f in functions)]
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANACHRONY_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        unit.load()
    return unit.compiled


def random_row(kind, rng):
    row = kind()
    for place, cell in enumerate(row.cells):
        row.small[place], cell.small = rng.integers(-9, 9, 2)
        row.medium[place], cell.medium, cell.other = rng.integers(-300, 300, 3)
        row.large[place] = rng.integers(-50000, 50000)
        row.marks[place], cell.marked = rng.random(2) < 0.3
    return row


@pytest.mark.parametrize(("kind", "mix", "compare"), SAMPLES)
def test_vectors_of_any_length_agree(compiled, kind, mix, compare):
    rng = np.random.default_rng(0)
    for steps in range(-9, 10):
        row, slow = random_row(kind, rng), random_row(kind, rng)
        fast = kind.from_buffer_copy(slow)
        assert compiled(mix)(row, fast, steps) == mix(row, slow, steps)
        assert bytes(fast) == bytes(slow)


@pytest.mark.parametrize(("kind", "mix", "compare"), SAMPLES)
def test_a_change_in_any_byte_is_noticed(compiled, kind, mix, compare):
    row = kind()
    assert compiled(compare)(row, row) == compare(row, row) == 0
    for place in range(len(bytes(row))):
        other = kind()
        bytes_of(other)[place] = 1 << place % 7
        assert compiled(compare)(row, other) == compare(row, other) == 2 + (place < len(row.small))


@pytest.mark.parametrize(("target", "source"), [(0, 5), (5, 0), (400, 1)])
def test_a_copy_through_registers_may_overlap(compiled, target, source):
    slow = np.random.default_rng(0).integers(100, size=800, dtype=np.int8)
    fast = slow.copy()
    move_block(slow, target, source)
    compiled(move_block)(fast, target, source)
    assert np.array_equal(fast, slow)


def test_an_unrolled_function_has_no_loop_or_call(compiled):
    row = random_row(Seven, np.random.default_rng(0))
    assert compiled(weigh)(row) == weigh(row)
    text = str(optimised({weigh: "kernel"}, {})[0].get_function("kernel"))
    assert " br " not in text
    assert "@weight" not in text


def adds_flags(row: Seven) -> int:
    return sum_of(vector(row.marks) + vector(row.marks))


def mixes_lengths(row: Seven, other: SAMPLES[1][0]) -> int:
    return sum_of(vector(row.small) + vector(other.small))


def stores_numbers_as_flags(row: Seven) -> None:
    store(row.marks, vector(row.small))


def misspells_a_column(row: Seven) -> int:
    return sum_of(vector(column(row.cells, "smal")))


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (adds_flags, "needs a number"),
        (mixes_lengths, "of one length"),
        (stores_numbers_as_flags, "cannot store a vector of 7 numbers"),
        (misspells_a_column, "the name of one of their fields"),
    ],
)
def test_misuse_does_not_compile(function, text):
    with pytest.raises(CompileError, match=text):
        optimised({function: "kernel"}, {})
