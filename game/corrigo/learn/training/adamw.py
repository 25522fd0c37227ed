"""torch's fused AdamW, called directly.

`torch.optim.AdamW` gives the same weights. But its first use imports torch's compiler, which takes
over a second, and for a network this small its bookkeeping takes a fifth of each step.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

BETAS = (0.9, 0.98)


class AdamW:
    def __init__(self, weights: Sequence[Tensor], decay: float) -> None:
        self._weights, self._decay = list(weights), decay
        self._means, self._squares = ([*map(torch.zeros_like, weights)] for _ in BETAS)
        self._steps = torch.zeros((), device=weights[0].device)

    def step(self, loss: Tensor, learning_rate: float) -> None:
        weights = self._weights
        gradients = torch.autograd.grad(loss, weights, allow_unused=True, materialize_grads=True)
        self._steps += 1
        with torch.no_grad():
            torch._fused_adamw_(
                weights, [each.contiguous() for each in gradients], self._means, self._squares, [],
                [self._steps] * len(weights), lr=learning_rate, beta1=BETAS[0], beta2=BETAS[1],
                weight_decay=self._decay, eps=1e-8, amsgrad=False, maximize=False,
            )  # fmt: skip
