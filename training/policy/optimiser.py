"""Adam with a limit on the gradient's norm, and with centred steps for the first layer.

Many inputs are nearly always on. Uncentred, each acts as one more bias, and their steps add up and
drown what the others say. A centred step is taken as if the inputs had a mean of zero. The network
itself stays as it is, so its inputs stay sparse.
"""

from collections.abc import Sequence
from functools import reduce

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from agents.checkpoint import Arrays
from agents.storage.tensor_files import array_of


def exact_dtype(parameter: Tensor) -> torch.dtype:
    """Most steps are too small to change a 16-bit weight, so they add up in a float32 copy."""
    return torch.promote_types(parameter.dtype, torch.float32)


class Optimiser:
    def __init__(self, parameters: Sequence[nn.Parameter], max_norm: float) -> None:
        self._max_norm = max_norm
        self._weights = [parameter.detach().to(exact_dtype(parameter)) for parameter in parameters]
        self._rounded = []
        self._states = []
        """With the names that `torch.optim.Adam` gives them. That class is slower to call."""
        for parameter, weights in zip(parameters, self._weights, strict=True):
            state = {
                "step": torch.zeros((), device=weights.device),
                "exp_avg": torch.zeros_like(weights),
                "exp_avg_sq": torch.zeros_like(weights),
            }
            if weights.dtype != parameter.dtype:
                state["exact"] = weights
                self._rounded.append((parameter.detach(), weights))
            self._states.append(state)

    def step(
        self, parts: Sequence[Sequence[Tensor]], learning_rate: float, mean: Tensor | None = None
    ) -> None:
        """The gradient is the sum of the parts, in their order. The first part is overwritten.

        With the `mean` of the inputs, the step is centred. The first layer's weight and bias must
        then be the first two parameters.
        """
        gradients = [reduce(Tensor.add_, each) for each in zip(*parts, strict=True)]
        if mean is None:
            self._descend(gradients, learning_rate)
            return
        weight, bias = self._weights[:2]
        gradients[0].addr_(mean, gradients[1], alpha=-1)
        before = mean @ weight
        self._descend(gradients, learning_rate)
        bias += before - mean @ weight

    def _descend(self, gradients: list[Tensor], learning_rate: float) -> None:
        norm = nn.utils.get_total_norm(gradients, foreach=True).float()
        adam(
            params=self._weights,
            grads=gradients,
            exp_avgs=[state["exp_avg"] for state in self._states],
            exp_avg_sqs=[state["exp_avg_sq"] for state in self._states],
            max_exp_avg_sqs=[],
            state_steps=[state["step"] for state in self._states],
            fused=True,
            grad_scale=(norm / self._max_norm).clamp(min=1),
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=learning_rate,
            weight_decay=0.0,
            eps=1e-6,
            maximize=False,
        )
        for parameter, weights in self._rounded:
            parameter.copy_(weights)

    def snapshot(self) -> list[Arrays]:
        return [{name: array_of(each) for name, each in state.items()} for state in self._states]

    def restore(self, snapshot: list[Arrays]) -> None:
        for state, saved in zip(self._states, snapshot, strict=False):
            for name, tensor in state.items():
                tensor.copy_(torch.tensor(saved[name]).view_as(tensor))
