"""RMSProp for a value network, with momentum and weight decay.

In the first layer, steps are taken on the differences between the rows of a count's successive
levels. What is learned about one level then also holds for those above it.

Many levels are nearly always reached, so each acts as one more bias, and their steps add up and
drown what the others say. `centre_inputs` takes the steps as if every input had a mean of zero.
"""

import math

from agents.networks.value.layers import (
    SECOND_SIZE,
    SECOND_WIDTH,
    FirstUnits,
    Scale,
    SecondUnits,
    row_start,
    shape_of,
)
from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import (
    Int8s,
    Record,
    bytes_of,
    clear,
    copy,
    flag,
    number,
    overlay,
    real,
    scratch,
)
from training.td.gradient import RowVisits

DECAY = 0.999
"""The share of each weight's mean squared gradient that is kept in an update."""
SMALLEST_SQUARE = 1e-11
SMALLEST_MEAN = 1e-20
"""A smaller mean gradient becomes 0, since arithmetic on tiny floats is slow."""


class RMSProp(Record):
    learning_rate: float = real()
    momentum: float = real()
    weight_decay: float = real()
    centre_inputs: bool = flag()
    batch_size: int = number(1, 2**31 - 1)
    updates: int = number(0, 2**62)


class StepSizes(Record):
    per_example: float = real()
    momentum: float = real()
    rate: float = real()
    decay: float = real()
    centring: float = real()  # what one visit adds to an input's mean; 0 without centring


def part_at(buffer: Int8s, place: int) -> SecondUnits:
    return overlay(SecondUnits, buffer, place)


@fast_math
def add_multiple(total: SecondUnits, amount: float, part: SecondUnits) -> None:
    result = scratch(SecondUnits)
    for index in range(SECOND_WIDTH):
        result.of[index] = total.of[index] + amount * part.of[index]
    copy(total, result)


@fast_math
def add_step(
    sizes: StepSizes,
    gradient: SecondUnits,
    means: SecondUnits,
    squares: SecondUnits,
    change: SecondUnits,
) -> None:
    """Add one part's step to `change`, and zero its gradient."""
    new_means = scratch(SecondUnits)
    new_squares = scratch(SecondUnits)
    total = scratch(SecondUnits)
    for index in range(SECOND_WIDTH):
        slope = gradient.of[index] * sizes.per_example
        mean = sizes.momentum * means.of[index] + (1 - sizes.momentum) * slope
        square = max(DECAY * squares.of[index] + (1 - DECAY) * slope * slope, SMALLEST_SQUARE)
        new_means.of[index] = mean if abs(mean) > SMALLEST_MEAN else 0.0
        new_squares.of[index] = square
        total.of[index] = change.of[index] - sizes.rate * mean / math.sqrt(abs(square))
    copy(means, new_means)
    copy(squares, new_squares)
    copy(change, total)
    clear(gradient)


def update_count(
    sizes: StepSizes,
    scale: Scale,
    visits: RowVisits,
    net: Int8s,
    gradient: Int8s,
    means: Int8s,
    squares: Int8s,
    drift: FirstUnits,
) -> None:
    """Step one count's rows, and add to `drift` what that changes in the batch's mean sums."""
    width = shape_of(net).width
    bias = shape_of(net).rows
    lowest = scale.first_row + 1
    total = scratch(SecondUnits)
    steps = scratch(SecondUnits)
    change = scratch(SecondUnits)
    for part in range(0, width // SECOND_WIDTH * SECOND_SIZE, SECOND_SIZE):
        clear(total)
        for row in range(lowest + scale.top_level - 1, lowest - 1, -1):
            slopes = part_at(gradient, row_start(width, row) + part)
            by_bias = part_at(gradient, row_start(width, bias) + part)
            add_multiple(total, 1.0, slopes)
            add_multiple(total, -sizes.centring * visits.of[row], by_bias)
            copy(slopes, total)
        clear(steps)
        for row in range(lowest, lowest + scale.top_level):
            place = row_start(width, row) + part
            slopes = part_at(gradient, place)
            weights = part_at(net, place)
            add_step(sizes, slopes, part_at(means, place), part_at(squares, place), steps)
            copy(change, steps)
            add_multiple(change, -sizes.decay, weights)
            add_multiple(weights, 1.0, change)
            add_multiple(part_at(bytes_of(drift), part), sizes.centring * visits.of[row], change)


def take_step(
    optimiser: RMSProp, visits: RowVisits, net: Int8s, gradient: Int8s, means: Int8s, squares: Int8s
) -> None:
    """Use up a batch's `gradient` and `visits`."""
    shape = shape_of(net)
    sizes = scratch(StepSizes)
    drift = scratch(FirstUnits)
    optimiser.updates += 1
    # The mean squares start at zero, and so are too small at first.
    bias_correction = math.sqrt(1 - math.exp(optimiser.updates * math.log(DECAY)))
    sizes.per_example = 1 / optimiser.batch_size
    sizes.momentum = optimiser.momentum
    sizes.rate = optimiser.learning_rate * bias_correction
    sizes.decay = optimiser.learning_rate * optimiser.weight_decay
    sizes.centring = optimiser.centre_inputs / optimiser.batch_size
    for count in range(shape.counts):
        update_count(sizes, shape.scales[count], visits, net, gradient, means, squares, drift)
    clear(visits)
    bias = row_start(shape.width, shape.rows)
    heads = row_start(shape.width, shape.rows + 1)
    for place in range(bias, len(net), SECOND_SIZE):
        weights = part_at(net, place)
        slopes = part_at(gradient, place)
        if place < heads:
            add_multiple(weights, -1.0, part_at(bytes_of(drift), place - bias))
        else:
            add_multiple(weights, -sizes.decay, weights)
        add_step(sizes, slopes, part_at(means, place), part_at(squares, place), weights)
