"""Gradient descent on examples."""

from anachrony_env.native.record import Int8s, Int64s
from training.td.gradient import AT_ONCE, Workspace, add_gradients
from training.td.optimiser import RMSProp, take_step


def fit(
    optimiser: RMSProp,
    rival_weight: float,
    space: Workspace,
    examples: Int8s,
    order: Int64s,
    net: Int8s,
    gradient: Int8s,
    means: Int8s,
    squares: Int8s,
) -> float:
    """Learn from whole batches of the examples in `order`. Return the sum of squared errors."""
    total = 0.0
    size = optimiser.batch_size
    for start in range(0, len(order), size):
        for first in range(start, start + size, AT_ONCE):
            count = min(AT_ONCE, start + size - first)
            total += add_gradients(
                net, gradient, rival_weight, space, examples, order, first, count
            )
        take_step(optimiser, space.visits, net, gradient, means, squares)
    return total
