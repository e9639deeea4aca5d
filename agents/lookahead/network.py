"""The value network: from a `Summary` to the VP that each seat has yet to score.

The first layer has one row of weights for each level of each count, so it is a sum of rows. The
leaves of one lookahead differ in a few counts, and only those rows are swapped. Each Era has its
own second and third layer.
"""

from collections.abc import Iterator
from itertools import accumulate

from agents.lookahead.summary import Leaf, Summary
from anachrony_env.native.record import (
    Array,
    Record,
    Repeated,
    Scalar,
    Spec,
    array,
    copy,
    number,
    real,
    scratch,
    size_of,
)
from anachrony_env.native.unit import fast_math
from anachrony_env.rules.names import ERAS, MAX_SEATS

WIDE = 128
NARROW = 32
LEAK = 0.1
"""The slope below zero in the narrow layer, which has no units to spare."""
VP_UNIT = 16.0
"""The VP that an output of 1 stands for."""


def _bounds(spec: Spec) -> Iterator[int]:
    if isinstance(spec, Scalar):
        yield int(spec.high)
    else:
        parts = [spec.item] * spec.length if isinstance(spec, Repeated) else spec.SPECS.values()
        for part in parts:
            yield from _bounds(part)


TOP_LEVEL = tuple(_bounds(Summary))
FIRST_ROW = (0, *accumulate(top + 1 for top in TOP_LEVEL))
"""The row of each count's level 0, whose weights stay zero."""
COUNTS = len(TOP_LEVEL)
ROWS = FIRST_ROW[-1]
LEAF_COUNTS = size_of(Leaf)
LEAF_WORDS = LEAF_COUNTS // 8
LEVEL = number(-128, 127)


class SummaryLevels(Record):
    """A `Summary` as one array."""

    of: Array[int] = array(COUNTS, LEVEL)


class LeafLevels(Record):
    of: Array[int] = array(LEAF_COUNTS, LEVEL)


class LeafWords(Record):
    """A `Leaf` in steps of eight counts, to skip quickly over those that did not change."""

    of: Array[int] = array(LEAF_WORDS, number(-(2**63), 2**63 - 1))


class Wide(Record):
    of: Array[float] = array(WIDE, real())


class Narrow(Record):
    of: Array[float] = array(NARROW, real())


class Head(Record):
    second: Array[Narrow] = array(WIDE, Narrow)
    second_bias: Narrow
    third: Array[Narrow] = array(MAX_SEATS, Narrow)
    third_bias: Narrow  # one for each seat, then padding


class ValueNetwork(Record):
    first: Array[Wide] = array(ROWS, Wide)
    first_bias: Wide
    heads: Array[Head] = array(ERAS, Head)


class Activations(Record):
    """One pass through the later layers."""

    active: int = number(0, WIDE)
    units: Array[int] = array(WIDE + 1, number(0, 2**15 - 1))  # the first `active` are above zero
    narrow: Narrow
    outputs: Array[float] = array(MAX_SEATS, real())  # by seat, clockwise from the mover


def row_of(count: int, level: int) -> int:
    return FIRST_ROW[count] + min(max(level, 0), TOP_LEVEL[count])


@fast_math
def sum_rows(net: ValueNetwork, summary: Summary, sums: Wide) -> None:
    levels, total = scratch(SummaryLevels), scratch(Wide)
    copy(levels, summary)
    copy(total, net.first_bias)
    for count in range(COUNTS):
        if levels.of[count] > 0:
            row = net.first[row_of(count, levels.of[count])]
            for unit in range(WIDE):
                total.of[unit] += row.of[unit]
    copy(sums, total)


@fast_math
def swap_rows(net: ValueNetwork, before: Leaf, after: Leaf, sums: Wide) -> None:
    """Turn the first layer's sums for one leaf into those for another."""
    old, new = scratch(LeafLevels), scratch(LeafLevels)
    old_words, new_words = scratch(LeafWords), scratch(LeafWords)
    total = scratch(Wide)
    copy(old, before)
    copy(new, after)
    copy(old_words, before)
    copy(new_words, after)
    copy(total, sums)
    for word in range(LEAF_WORDS):
        if old_words.of[word] == new_words.of[word]:
            continue
        for count in range(8 * word, 8 * word + 8):
            if old.of[count] != new.of[count]:
                leaving = net.first[row_of(count, old.of[count])]
                coming = net.first[row_of(count, new.of[count])]
                for unit in range(WIDE):
                    total.of[unit] += coming.of[unit] - leaving.of[unit]
    copy(sums, total)


@fast_math
def forward(head: Head, sums: Wide, activations: Activations) -> None:
    active = 0
    for unit in range(WIDE):
        activations.units[active] = unit
        active += sums.of[unit] > 0.0
    activations.active = active
    narrow = scratch(Narrow)
    copy(narrow, head.second_bias)
    for index in range(active):
        unit = activations.units[index]
        strength, weights = sums.of[unit], head.second[unit]
        for target in range(NARROW):
            narrow.of[target] += strength * weights.of[target]
    for target in range(NARROW):
        narrow.of[target] = max(narrow.of[target], LEAK * narrow.of[target])
    for seat in range(MAX_SEATS):
        output = head.third_bias.of[seat]
        for target in range(NARROW):
            output += narrow.of[target] * head.third[seat].of[target]
        activations.outputs[seat] = output
    copy(activations.narrow, narrow)
