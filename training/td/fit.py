"""Gradient descent on examples, with RMSProp."""

import math

from agents.lookahead.network import (
    BLOCK,
    BLOCK_SIZE,
    LEAK,
    NARROW,
    NARROW_SIZE,
    Activations,
    LastLayers,
    LeafInputs,
    Narrow,
    Swaps,
    Wide,
    WideBlock,
    block_of,
    forward,
    head_start,
    last_layers,
    list_rows,
    row_start,
    shape_of,
    swap_rows,
)
from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import (
    Int8s,
    Int64s,
    Record,
    clear,
    copy,
    number,
    overlay,
    real,
    scratch,
)
from training.td.selfplay import EXAMPLE_SIZE, Example, example_size

DECAY = 0.999
"""The share of each weight's mean squared gradient that is kept in an update."""
SMALLEST_SQUARE = 1e-11


class RMSProp(Record):
    learning_rate: float = real()
    batch_size: int = number(1, 2**31 - 1)
    updates: int = number(0, 2**62)


@fast_math
def back_through_outputs(
    last: LastLayers,
    gradient: LastLayers,
    activations: Activations,
    example: Example,
    deltas: Narrow,
) -> float:
    """Backpropagate through the third layer into `deltas`, and return the mover's error."""
    for seat in range(example.seat_count):
        error = activations.outputs.of[seat] - example.targets[seat]
        if seat > 0:
            error /= example.seat_count - 1
        gradient.third_bias.of[seat] += error
        for target in range(NARROW):
            gradient.third[seat].of[target] += error * activations.narrow.of[target]
            deltas.of[target] += error * last.third[seat].of[target]
    for target in range(NARROW):
        deltas.of[target] *= 1.0 if activations.narrow.of[target] > 0.0 else LEAK
        gradient.second_bias.of[target] += deltas.of[target]
    return activations.outputs.of[0] - example.targets[0]


@fast_math
def back_through_second(
    net: Int8s, gradient: Int8s, era: int, activations: Activations, deltas: Narrow, result: Wide
) -> None:
    second, slopes = head_start(shape_of(net), era), scratch(Narrow)
    for index in range(activations.active):
        unit = activations.units[index]
        place, activation = second + unit * NARROW_SIZE, activations.sums.of[unit]
        weights, total = overlay(Narrow, net, place), 0.0
        for target in range(NARROW):
            total += deltas.of[target] * weights.of[target]
        copy(slopes, overlay(Narrow, gradient, place))
        for target in range(NARROW):
            slopes.of[target] += activation * deltas.of[target]
        copy(overlay(Narrow, gradient, place), slopes)
        result.of[unit] = total


@fast_math
def add_to_rows(gradient: Int8s, rows: Swaps, deltas: Wide) -> None:
    width, part = shape_of(gradient).width, scratch(WideBlock)
    for index in range(rows.count):
        start = row_start(width, rows.coming[index])
        for block in range(width // BLOCK):
            copy(part, block_of(deltas, block))
            slopes = overlay(WideBlock, gradient, start + block * BLOCK_SIZE)
            for unit in range(BLOCK):
                slopes.of[unit] += part.of[unit]


def add_gradient(net: Int8s, gradient: Int8s, examples: Int8s, offset: int) -> float:
    """Add one example's gradient, and return the mover's error.

    The loss is half the squared error. The other seats together weigh as much as the mover.
    """
    example, shape = overlay(Example, examples, offset), shape_of(net)
    inputs, rows, activations = scratch(LeafInputs), scratch(Swaps), scratch(Activations)
    for index in range(shape.counts):
        inputs.of[index] = examples[offset + EXAMPLE_SIZE + index]
    list_rows(shape, inputs, rows)
    swap_rows(net, rows, activations.sums, activations.sums)
    forward(net, example.era, activations)
    narrow_deltas, wide_deltas = scratch(Narrow), scratch(Wide)
    last, last_gradient = last_layers(net, example.era), last_layers(gradient, example.era)
    error = back_through_outputs(last, last_gradient, activations, example, narrow_deltas)
    back_through_second(net, gradient, example.era, activations, narrow_deltas, wide_deltas)
    add_to_rows(gradient, rows, wide_deltas)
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


def part_at(net: Int8s, place: int) -> Narrow:
    return overlay(Narrow, net, place)


def update(net: Int8s, gradient: Int8s, squares: Int8s, scale: float, rate: float) -> None:
    """Take one RMSProp step.

    In the first layer, the step is taken on the differences between the rows of a count's
    successive levels. What is learned about one level then also holds for those above it.
    """
    shape, change = shape_of(net), scratch(Narrow)
    row_size = row_start(shape.width, 1) - row_start(shape.width, 0)
    for count in range(shape.counts):
        first = row_start(shape.width, shape.scales[count].first_row + 1)
        for lowest in range(first, first + row_size, NARROW_SIZE):
            highest = lowest + (shape.scales[count].top_level - 1) * row_size
            for place in range(highest, lowest, -row_size):
                add_block(part_at(gradient, place - row_size), part_at(gradient, place))
            clear(change)
            for place in range(lowest, highest + 1, row_size):
                add_step(part_at(gradient, place), part_at(squares, place), scale, rate, change)
                add_block(part_at(net, place), change)
    for place in range(row_start(shape.width, shape.rows), len(net), NARROW_SIZE):
        add_step(
            part_at(gradient, place), part_at(squares, place), scale, rate, part_at(net, place)
        )


def fit(
    optimiser: RMSProp, net: Int8s, gradient: Int8s, squares: Int8s, examples: Int8s, order: Int64s
) -> float:
    """Learn from whole batches of the examples in `order`. Return the sum of squared errors."""
    total = 0.0
    for count, index in enumerate(order, 1):
        error = add_gradient(net, gradient, examples, index * example_size(net))
        total += error * error
        if count % optimiser.batch_size == 0:
            optimiser.updates += 1
            # The mean squares start at zero, and so are too small at first.
            bias_correction = math.sqrt(1 - math.exp(optimiser.updates * math.log(DECAY)))
            rate = optimiser.learning_rate * bias_correction
            update(net, gradient, squares, 1 / optimiser.batch_size, rate)
    return total
