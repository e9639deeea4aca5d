"""What the compiler assumes about arguments never changes a result."""

import numpy as np
import pytest

from anachrony_env.native.record import (
    Array,
    Int8s,
    Record,
    array,
    bytes_of,
    number,
    prefetch_bytes,
)
from anachrony_env.native.unit import Unit


class Leaf(Record):
    value: int = number(0, 99)


class Branch(Record):
    leaves: Array[Leaf] = array(2, Leaf)


class Tree(Record):
    branch: Branch


class Stone(Record):
    weight: int = number(0, 99)


def through_a_twin(stone: Stone, one: Leaf, other: Leaf) -> int:
    one.value, other.value = 1, 2
    return one.value + stone.weight


def through_a_part(tree: Tree, leaf: Leaf) -> int:
    tree.branch.leaves[1].value, leaf.value = 1, 2
    return tree.branch.leaves[1].value


def through_a_buffer(stone: Stone, leaf: Leaf, raw: Int8s) -> int:
    leaf.value, raw[0] = 1, 2
    return leaf.value + stone.weight


def length_after_hints(raw: Int8s, start: int) -> int:
    prefetch_bytes(raw, start, 1000)
    return len(raw)


UNIT = Unit(
    "test-parameters",
    [through_a_twin, through_a_part, through_a_buffer, length_after_hints],
)


def test_arguments_that_may_share_bytes_see_each_others_writes():
    tree = Tree()
    leaf = tree.branch.leaves[1]
    assert UNIT.compiled(through_a_twin)(Stone(), leaf, leaf) == 2
    assert UNIT.compiled(through_a_part)(tree, leaf) == 2
    assert UNIT.compiled(through_a_buffer)(Stone(), leaf, bytes_of(leaf)) == 2


@pytest.mark.parametrize("shape", [(), (0,), (7,), (3, 0), (2, 3, 5)])
def test_a_buffer_is_as_long_as_its_array_and_a_hint_may_lie_outside(shape):
    raw = np.zeros(shape, np.int8)
    for start in (0, -(2**40), 2**62):
        assert UNIT.compiled(length_after_hints)(raw, start) == raw.size
    assert UNIT.compiled(length_after_hints)(raw.view(np.recarray), 0) == raw.size
