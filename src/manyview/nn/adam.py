"""Adam by PyTorch's own function. Its class imports the compiler, which takes over a second."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    def __init__(self, parameters: Iterable[Tensor], weight_decay: float = 0) -> None:
        self.weight_decay = weight_decay
        self.states = [
            (p, torch.zeros_like(p), torch.zeros_like(p), torch.zeros((), device=p.device))
            for p in parameters
        ]

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Move the parameters that have a gradient, and clear it."""
        moving = [(*state, state[0].grad) for state in self.states if state[0].grad is not None]
        parameters, means, squares, steps, gradients = map(list, zip(*moving, strict=True))
        adam(
            *(parameters, gradients, means, squares, [], steps),
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=learning_rate,
            weight_decay=self.weight_decay,
            eps=1e-8,
            maximize=False,
        )
        for parameter in parameters:
            parameter.grad = None
