"""Adam with a limit on the gradient's norm. On a CPU, all the threads share each step."""

import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from agents.checkpoint import Arrays
from anachrony_env.native.hints import fast_math
from anachrony_env.native.record import Floats
from anachrony_env.native.threads import spread
from anachrony_env.native.unit import Unit
from training.ppo import sparse

MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-6
MEAN_SHARE, SQUARE_SHARE = 1 - MEAN_DECAY, 1 - SQUARE_DECAY
CHUNK = 4096
"""Threads take whole chunks of a parameter, so that sums do not depend on their number."""
LEAST_CHUNKS = 4


def exact_dtype(parameter: Tensor) -> torch.dtype:
    """Most steps are too small to change a 16-bit weight, so they add up in a float32 copy."""
    return torch.promote_types(parameter.dtype, torch.float32)


class Adam:
    def __init__(self, parameters: Sequence[nn.Parameter], max_norm: float, threads: int) -> None:
        self.weights = [parameter.detach().to(exact_dtype(parameter)) for parameter in parameters]
        self.narrow = {
            place: parameter.detach()
            for place, parameter in enumerate(parameters)
            if parameter.dtype != exact_dtype(parameter)
        }
        self.max_norm, self.threads, self.steps = max_norm, threads, 0
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self._flat = None
        if all(sparse.suits(weight) and weight.is_contiguous() for weight in self.weights):
            state = zip(self.weights, self.means, self.squares, strict=True)
            self._flat = [[tensor.numpy().reshape(-1) for tensor in each] for each in state]

    def step(self, parts: Sequence[Sequence[Tensor]], learning_rate: float) -> None:
        """The gradient is the sum of the parts, in their order. The first part is overwritten."""
        self.steps += 1
        by_weight = zip(*parts, strict=True)
        if self._flat is None:
            self._torch_step([reduce(Tensor.add_, each) for each in by_weight], learning_rate)
        else:
            gradients = [[part.numpy().reshape(-1) for part in each] for each in by_weight]
            self._compiled_step(self._flat, gradients, learning_rate)
        for place, parameter in self.narrow.items():
            parameter.copy_(self.weights[place])

    def _scale(self, norm: float) -> float:
        return min(self.max_norm / (norm + 1e-6), 1.0)

    def _torch_step(self, gradients: list[Tensor], learning_rate: float) -> None:
        scale = self._scale(float(nn.utils.get_total_norm(gradients)))
        counts = [torch.tensor(self.steps - 1.0, device=weight.device) for weight in self.weights]
        gradients = [gradient.mul_(scale) for gradient in gradients]
        adam(
            *(self.weights, gradients, self.means, self.squares, [], counts),
            fused=True,
            amsgrad=False,
            beta1=MEAN_DECAY,
            beta2=SQUARE_DECAY,
            lr=learning_rate,
            weight_decay=0.0,
            eps=EPSILON,
            maximize=False,
        )

    def _compiled_step(
        self, states: list[list[Floats]], gradients: list[list[Floats]], learning_rate: float
    ) -> None:
        add, move = ADAM.compiled(add_and_square), ADAM.compiled(descend)
        sums = [np.empty(math.ceil(len(each[0]) / CHUNK), np.float32) for each in gradients]
        for (total, *others), squares in zip(gradients, sums, strict=True):
            for other in others or [total[:0]]:
                self._spread(add, len(squares), total, other, squares)
        scale = self._scale(math.sqrt(np.concatenate(sums).sum()))
        rate = learning_rate / (1 - MEAN_DECAY**self.steps)
        correction = (1 - SQUARE_DECAY**self.steps) ** -0.5
        for (total, *_), squares, state in zip(gradients, sums, states, strict=True):
            self._spread(move, len(squares), *state, total, scale, rate, correction)

    def _spread(self, loop: Callable[..., None], chunks: int, *arguments: object) -> None:
        spread(loop, chunks, self.threads, *arguments, least_piece=LEAST_CHUNKS)

    def snapshot(self) -> list[Arrays]:
        """With the names that `torch.optim.Adam` gives its state."""
        state = [
            {"step": np.array(self.steps, np.float32)}
            | {"exp_avg": mean.cpu().numpy().copy(), "exp_avg_sq": square.cpu().numpy().copy()}
            for mean, square in zip(self.means, self.squares, strict=True)
        ]
        for place in self.narrow:
            state[place]["exact"] = self.weights[place].cpu().numpy().copy()
        return state

    def restore(self, snapshot: list[Arrays]) -> None:
        """The parameters must be restored first."""
        for place, parameter in self.narrow.items():
            exact = snapshot[place].get("exact")
            self.weights[place].copy_(parameter if exact is None else torch.tensor(exact))
        if snapshot:  # an earlier release's is empty until the first step
            self.steps = int(snapshot[0]["step"].item())
            for saved, mean, square in zip(snapshot, self.means, self.squares, strict=True):
                mean.copy_(torch.tensor(saved["exp_avg"]).view_as(mean))
                square.copy_(torch.tensor(saved["exp_avg_sq"]).view_as(square))


@fast_math
def add_and_square(total: Floats, other: Floats, squares: Floats, first: int, stop: int) -> None:
    """`total += other`, unless that is empty. `squares` gets each chunk's sum of squares."""
    for chunk in range(first, stop):
        # With bounds that it can see, the compiler drops its checks and vectorises the loops.
        start, end, sum_ = max(chunk * CHUNK, 0), min((chunk + 1) * CHUNK, len(total)), 0.0
        for place in range(start, min(end, len(other))):
            total[place] += other[place]
        for place in range(start, end):
            sum_ += total[place] * total[place]
        squares[chunk] = sum_


@fast_math
def descend(
    weights: Floats,
    means: Floats,
    squares: Floats,
    gradients: Floats,
    scale: float,
    rate: float,
    correction: float,
    first: int,
    stop: int,
) -> None:
    size = min(len(weights), len(means), len(squares), len(gradients))
    for chunk in range(first, stop):
        for place in range(max(chunk * CHUNK, 0), min((chunk + 1) * CHUNK, size)):
            gradient = gradients[place] * scale
            mean = MEAN_DECAY * means[place] + MEAN_SHARE * gradient
            square = SQUARE_DECAY * squares[place] + SQUARE_SHARE * gradient * gradient
            means[place], squares[place] = mean, square
            weights[place] -= mean * rate / (math.sqrt(square) * correction + EPSILON)


ADAM = Unit("ppo-adam", [add_and_square, descend])
