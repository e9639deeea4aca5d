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
    Narrow,
    SummaryLevels,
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
DECAY = 0.999
"""The share of each weight's mean squared gradient that is kept in an update."""
SMALLEST_SQUARE = 1e-11


class WeightBlocks(Record):
    """A `ValueNetwork` seen as one flat array, in blocks that vectorise."""

    of: Array[Narrow] = array(BLOCKS, Narrow)


class RMSProp(Record):
    learning_rate: float = real()
    batch_size: int = number(1, 2**31 - 1)
    updates: int = number(0, 2**62)


@fast_math
def back_through_outputs(
    head: Head, gradient: Head, activations: Activations, example: Example, deltas: Narrow
) -> float:
    """Backpropagate through the third layer into `deltas`, and return the mover's error."""
    for seat in range(example.seat_count):
        error = activations.outputs[seat] - example.targets[seat]
        if seat > 0:
            error /= example.seat_count - 1
        gradient.third_bias.of[seat] += error
        for target in range(NARROW):
            gradient.third[seat].of[target] += error * activations.narrow.of[target]
            deltas.of[target] += error * head.third[seat].of[target]
    for target in range(NARROW):
        deltas.of[target] *= 1.0 if activations.narrow.of[target] > 0.0 else LEAK
        gradient.second_bias.of[target] += deltas.of[target]
    return activations.outputs[0] - example.targets[0]


@fast_math
def add_gradient(net: ValueNetwork, gradient: ValueNetwork, example: Example) -> float:
    """Add one example's gradient, and return the mover's error.

    The loss is half the squared error. The other seats together weigh as much as the mover.
    """
    sums, activations = scratch(Wide), scratch(Activations)
    era = example.summary.setting.era
    head, head_gradient = net.heads[era - 1], gradient.heads[era - 1]
    sum_rows(net, example.summary, sums)
    forward(head, sums, activations)
    narrow_deltas, wide_deltas = scratch(Narrow), scratch(Wide)
    error = back_through_outputs(head, head_gradient, activations, example, narrow_deltas)
    for index in range(activations.active):
        unit = activations.units[index]
        activation, total = sums.of[unit], 0.0
        for target in range(NARROW):
            total += narrow_deltas.of[target] * head.second[unit].of[target]
        for target in range(NARROW):
            head_gradient.second[unit].of[target] += activation * narrow_deltas.of[target]
        wide_deltas.of[unit] = total
    levels = scratch(SummaryLevels)
    copy(levels, example.summary)
    for unit in range(WIDE):
        gradient.first_bias.of[unit] += wide_deltas.of[unit]
    for count in range(COUNTS):
        if levels.of[count] > 0:
            row = gradient.first[row_of(count, levels.of[count])]
            for unit in range(WIDE):
                row.of[unit] += wide_deltas.of[unit]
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
        square = DECAY * means.of[index] + (1 - DECAY) * slope * slope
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


def update(
    weights: WeightBlocks, gradient: WeightBlocks, squares: WeightBlocks, scale: float, rate: float
) -> None:
    """Take one RMSProp step.

    In the first layer, the step is taken on the differences between the rows of a count's
    successive levels. What is learned about one level then also holds for those above it.
    """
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
    optimiser: RMSProp,
    weights: Int8s,
    gradient: Int8s,
    squares: Int8s,
    examples: Int8s,
    order: Int64s,
) -> float:
    """Learn from whole batches of the examples in `order`. Return the sum of squared errors."""
    net, net_gradient = overlay(ValueNetwork, weights, 0), overlay(ValueNetwork, gradient, 0)
    total = 0.0
    for index in range(len(order)):
        prefetch(example_at(examples, order[min(index + 1, len(order) - 1)]))
        error = add_gradient(net, net_gradient, example_at(examples, order[index]))
        total += error * error
        if (index + 1) % optimiser.batch_size == 0:
            optimiser.updates += 1
            # The mean squares start at zero, and so are too small at first.
            bias_correction = math.sqrt(1 - math.exp(optimiser.updates * math.log(DECAY)))
            update(
                overlay(WeightBlocks, weights, 0),
                overlay(WeightBlocks, gradient, 0),
                overlay(WeightBlocks, squares, 0),
                1 / optimiser.batch_size,
                optimiser.learning_rate * bias_correction,
            )
    return total
