"""Gradient descent on examples, with RMSProp."""

import math

from agents.lookahead.network import (
    COUNTS,
    FIRST_ROW,
    LEAK,
    NARROW,
    ROWS,
    TOP_LEVEL,
    WIDE,
    Activations,
    Head,
    Levels,
    Narrow,
    ValueNetwork,
    Wide,
    forward,
    row_of,
    sum_rows,
)
from anachrony_env.native.record import (
    Array,
    Int8s,
    Int64s,
    Record,
    array,
    clear,
    copy,
    number,
    overlay,
    prefetch,
    real,
    scratch,
    size_of,
)
from anachrony_env.native.unit import fast_math
from training.td.selfplay import Example, example_at

BLOCKS = size_of(ValueNetwork) // size_of(Narrow)
BLOCKS_PER_ROW = WIDE // NARROW
MEMORY = 0.999
"""The share of each weight's mean squared gradient that outlasts an update."""
SMALLEST_SQUARE = 1e-11


class Blocks(Record):
    """A `ValueNetwork` as one run of numbers."""

    of: Array[Narrow] = array(BLOCKS, Narrow)


class Descent(Record):
    learning_rate: float = real()
    batch_size: int = number(1, 2**31 - 1)
    updates: int = number(0, 2**62)


@fast_math
def back_through_outputs(
    head: Head, slope: Head, signals: Activations, example: Example, blame: Narrow
) -> float:
    """Add the third layer's gradient to `slope`, and fill `blame`. Return the mover's error."""
    for seat in range(example.seat_count):
        error = signals.outputs[seat] - example.targets[seat]
        if seat > 0:
            error /= example.seat_count - 1
        slope.third_bias.of[seat] += error
        for target in range(NARROW):
            slope.third[seat].of[target] += error * signals.narrow.of[target]
            blame.of[target] += error * head.third[seat].of[target]
    for target in range(NARROW):
        blame.of[target] *= 1.0 if signals.narrow.of[target] > 0.0 else LEAK
        slope.second_bias.of[target] += blame.of[target]
    return signals.outputs[0] - example.targets[0]


@fast_math
def add_gradient(net: ValueNetwork, gradient: ValueNetwork, example: Example) -> float:
    """Of half the squared error, in which the other seats together weigh as much as the mover."""
    sums, signals = scratch(Wide), scratch(Activations)
    era = example.summary.setting.era
    head, slope = net.heads[era - 1], gradient.heads[era - 1]
    sum_rows(net, example.summary, sums)
    forward(head, sums, signals)
    narrow_blame, wide_blame = scratch(Narrow), scratch(Wide)
    error = back_through_outputs(head, slope, signals, example, narrow_blame)
    for index in range(signals.active):
        unit = signals.units[index]
        strength, total = sums.of[unit], 0.0
        for target in range(NARROW):
            total += narrow_blame.of[target] * head.second[unit].of[target]
        for target in range(NARROW):
            slope.second[unit].of[target] += strength * narrow_blame.of[target]
        wide_blame.of[unit] = total
    levels = scratch(Levels)
    copy(levels, example.summary)
    for unit in range(WIDE):
        gradient.first_bias.of[unit] += wide_blame.of[unit]
    for count in range(COUNTS):
        if levels.of[count] > 0:
            row = gradient.first[row_of(count, levels.of[count])]
            for unit in range(WIDE):
                row.of[unit] += wide_blame.of[unit]
    return error


@fast_math
def add_step(gradient: Narrow, squares: Narrow, scale: float, rate: float, change: Narrow) -> None:
    """Add one block's RMSProp step to `change`, and zero its gradient."""
    slopes, means, total = scratch(Narrow), scratch(Narrow), scratch(Narrow)
    copy(slopes, gradient)
    copy(means, squares)
    copy(total, change)
    for index in range(NARROW):
        slope = slopes.of[index] * scale
        square = MEMORY * means.of[index] + (1 - MEMORY) * slope * slope
        means.of[index] = max(square, SMALLEST_SQUARE)
        total.of[index] -= rate * slope / math.sqrt(abs(means.of[index]))
    copy(squares, means)
    copy(change, total)
    clear(gradient)


@fast_math
def add_block(total: Narrow, part: Narrow) -> None:
    result = scratch(Narrow)
    for index in range(NARROW):
        result.of[index] = total.of[index] + part.of[index]
    copy(total, result)


def update(weights: Blocks, gradient: Blocks, squares: Blocks, scale: float, rate: float) -> None:
    """Descend on the steps between a count's levels, so that neighbouring levels learn together."""
    change = scratch(Narrow)
    for count in range(COUNTS):
        for part in range(BLOCKS_PER_ROW):
            lowest = (FIRST_ROW[count] + 1) * BLOCKS_PER_ROW + part
            highest = lowest + (TOP_LEVEL[count] - 1) * BLOCKS_PER_ROW
            for block in range(highest, lowest, -BLOCKS_PER_ROW):
                add_block(gradient.of[block - BLOCKS_PER_ROW], gradient.of[block])
            clear(change)
            for block in range(lowest, highest + 1, BLOCKS_PER_ROW):
                add_step(gradient.of[block], squares.of[block], scale, rate, change)
                add_block(weights.of[block], change)
    for block in range(ROWS * BLOCKS_PER_ROW, BLOCKS):
        add_step(gradient.of[block], squares.of[block], scale, rate, weights.of[block])


def fit(
    descent: Descent,
    weights: Int8s,
    gradient: Int8s,
    squares: Int8s,
    examples: Int8s,
    order: Int64s,
) -> float:
    """Learn from whole batches of the examples in `order`. Return the sum of squared errors."""
    net, slopes = overlay(ValueNetwork, weights, 0), overlay(ValueNetwork, gradient, 0)
    total = 0.0
    for index in range(len(order)):
        prefetch(example_at(examples, order[min(index + 1, len(order) - 1)]))
        error = add_gradient(net, slopes, example_at(examples, order[index]))
        total += error * error
        if (index + 1) % descent.batch_size == 0:
            descent.updates += 1
            # The mean squares start at zero, and so are too small at first.
            warmth = math.sqrt(1 - math.exp(descent.updates * math.log(MEMORY)))
            update(
                overlay(Blocks, weights, 0),
                overlay(Blocks, gradient, 0),
                overlay(Blocks, squares, 0),
                1 / descent.batch_size,
                descent.learning_rate * warmth,
            )
    return total
