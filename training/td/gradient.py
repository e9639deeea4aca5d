"""The gradient of a value network's loss.

The loss is half the squared error. The other seats together have `rival_weight`, and the mover 1.
"""

from agents.networks.value.layers import (
    BLOCK,
    BLOCK_SIZE,
    LEAK,
    SECOND_SIZE,
    SECOND_WIDTH,
    Activations,
    FirstBlock,
    FirstUnits,
    LastLayers,
    RowList,
    SecondUnits,
    block_of,
    forward,
    head_start,
    last_layers,
    list_rows,
    row_start,
    shape_of,
    sum_rows,
)
from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import (
    Array,
    Int8s,
    Int64s,
    Record,
    array,
    copy,
    number,
    overlay,
    prefetch,
    scratch,
    size_of,
)
from training.td.examples import Example, example_at

AT_ONCE = 512
MAX_ROWS = 8192


class ExampleWork(Record):
    """It fills whole cache lines."""

    activations: Activations  # after the backward pass, `sums` has their slopes
    rows: RowList
    padding: Array[int] = array(-(size_of(Activations) + size_of(RowList)) % 64, number(0, 1))


class RowVisits(Record):
    """How many examples of a batch have used each row of the first layer."""

    of: Array[int] = array(MAX_ROWS, number(0, 2**31 - 1))


class Workspace(Record):
    examples: Array[ExampleWork] = array(AT_ONCE, ExampleWork)
    visits: RowVisits


@fast_math
def back_through_outputs(
    last: LastLayers,
    gradient: LastLayers,
    activations: Activations,
    example: Example,
    rival_weight: float,
    deltas: SecondUnits,
) -> float:
    """Backpropagate through the third layer into `deltas`, and return the mover's error."""
    for seat in range(example.seat_count):
        error = activations.outputs.of[seat] - example.targets[seat]
        if seat > 0:
            error *= rival_weight / (example.seat_count - 1)
        gradient.third_bias.of[seat] += error
        for target in range(SECOND_WIDTH):
            gradient.third[seat].of[target] += error * activations.narrow.of[target]
            deltas.of[target] += error * last.third[seat].of[target]
    for target in range(SECOND_WIDTH):
        deltas.of[target] *= 1.0 if activations.narrow.of[target] > 0.0 else LEAK
        gradient.second_bias.of[target] += deltas.of[target]
    return activations.outputs.of[0] - example.targets[0]


@fast_math
def back_through_second(
    net: Int8s,
    gradient: Int8s,
    era: int,
    activations: Activations,
    deltas: SecondUnits,
    result: FirstUnits,
) -> None:
    second = head_start(shape_of(net), era)
    slopes = scratch(SecondUnits)
    for index in range(activations.active):
        unit = activations.units[index]
        place = second + unit * SECOND_SIZE
        activation = activations.sums.of[unit]
        weights = overlay(SecondUnits, net, place)
        total = 0.0
        for target in range(SECOND_WIDTH):
            total += deltas.of[target] * weights.of[target]
        copy(slopes, overlay(SecondUnits, gradient, place))
        for target in range(SECOND_WIDTH):
            slopes.of[target] += activation * deltas.of[target]
        copy(overlay(SecondUnits, gradient, place), slopes)
        result.of[unit] = total


@fast_math
def add_to_rows(gradient: Int8s, rows: RowList, block: int, deltas: FirstUnits) -> None:
    width = shape_of(gradient).width
    part = scratch(FirstBlock)
    copy(part, block_of(deltas, block))
    for index in range(rows.count):
        slopes = overlay(
            FirstBlock, gradient, row_start(width, rows.of[index]) + block * BLOCK_SIZE
        )
        for unit in range(BLOCK):
            slopes.of[unit] += part.of[unit]


def pass_later_layers(
    net: Int8s, gradient: Int8s, example: Example, rival_weight: float, activations: Activations
) -> float:
    """Go forward from the first layer's sums and back to them. Return the mover's error."""
    forward(net, example.era, activations)
    narrow_deltas = scratch(SecondUnits)
    wide_deltas = scratch(FirstUnits)
    last = last_layers(net, example.era)
    slopes = last_layers(gradient, example.era)
    error = back_through_outputs(last, slopes, activations, example, rival_weight, narrow_deltas)
    back_through_second(net, gradient, example.era, activations, narrow_deltas, wide_deltas)
    copy(activations.sums, wide_deltas)
    return error


def add_gradients(
    net: Int8s,
    gradient: Int8s,
    rival_weight: float,
    space: Workspace,
    examples: Int8s,
    order: Int64s,
    first: int,
    count: int,
) -> float:
    """For up to `AT_ONCE` examples of `order`. Return the sum of the mover's squared errors.

    All of them pass through one block of the first layer before the next, which stays in the cache.
    """
    shape = shape_of(net)
    total = 0.0
    for index in range(count):
        prefetch(example_at(net, examples, order[min(first + index + 1, len(order) - 1)]))
        rows = space.examples[index].rows
        list_rows(shape, example_at(net, examples, order[first + index]).inputs, rows)
        for place in range(rows.count):
            space.visits.of[rows.of[place]] += 1
    for block in range(shape.width // BLOCK):
        for index in range(count):
            work = space.examples[index]
            sum_rows(net, work.rows, block, work.activations.sums)
    for index in range(count):
        example = example_at(net, examples, order[first + index])
        work = space.examples[index]
        error = pass_later_layers(net, gradient, example, rival_weight, work.activations)
        total += error * error
    for block in range(shape.width // BLOCK):
        for index in range(count):
            work = space.examples[index]
            add_to_rows(gradient, work.rows, block, work.activations.sums)
    return total
