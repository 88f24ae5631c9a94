"""A network that learns from the panel's answers on every row, under noise.

It is what remains of DualHGNN once each row has a path from its own features: the hyperedges
supply the noise that it must withstand, and afterwards carry its answers to the neighbours.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from manyview.arrays import Array
from manyview.sources.protocol import Labels, Reading, array, tensor
from manyview.store import record

BATCH = 256
_WIDTH = 256
_LABELLED = 32  # rows of a batch that are drawn from the labelled alone
_ROWS = 8192  # scored at once


@record("network")
@dataclass(frozen=True, eq=False)
class Network:
    centre: Array
    scale: float
    parameters: list[Array]

    def read(self, features: Array, device: torch.device) -> Tensor:
        x = tensor((features - self.centre) * self.scale, device)
        return _scores(x, [tensor(parameter, device) for parameter in self.parameters])[0]


def _forward(x: Tensor, parameters: list[Tensor]) -> Tensor:
    first, first_bias, last, last_bias = parameters
    hidden = torch.baddbmm(first_bias, x.expand(len(first), -1, -1), first).relu_()
    return torch.baddbmm(last_bias, hidden, last)


@torch.no_grad()
def _scores(x: Tensor, parameters: list[Tensor]) -> Tensor:
    return torch.cat([_forward(part, parameters) for part in x.split(_ROWS)], 1)


class Student:
    """All copies train side by side, and go on from one lesson to the next."""

    def __init__(self, points: Array, neighbours: Array, labels: Labels) -> None:
        self.centre, self.scale = points.mean(0), (float(points.var(0).mean()) + 1e-12) ** -0.5
        self.x = labels.tensor((points - self.centre) * self.scale)
        self.neighbours = torch.tensor(neighbours, device=labels.device)
        self.labelled = torch.tensor(labels.index, device=labels.device)
        self.random = torch.Generator(labels.device).manual_seed(labels.seed)
        # Noise is measured in the distance between neighbours, which is small in few dimensions.
        self.reach = float((self.x - self.x[self.neighbours[:, -1]]).square().mean().sqrt())
        copies, size = len(labels.known), points.shape[1]
        shapes = (1, _WIDTH), (_WIDTH, labels.n_classes), (1, labels.n_classes)
        first = (self._normal(size, _WIDTH) / size**0.5).repeat(copies, 1, 1)
        self.parameters = [first, *(first.new_zeros(copies, *shape) for shape in shapes)]
        self.optimiser = torch.optim.Adam([p.requires_grad_() for p in self.parameters], fused=True)

    @torch.enable_grad()
    def learn(self, teacher: Tensor, steps: int) -> Reading:
        """From (copies, rows, classes) probabilities."""
        for step in range(steps):
            self.optimiser.param_groups[0]["lr"] = 0.02 * min((step + 1) / 10, 1 - step / steps)
            some = self.labelled[self._integers(len(self.labelled), _LABELLED)]
            rows = torch.cat([some, self._integers(len(self.x), BATCH - _LABELLED)])
            logits = _forward(self._noised(rows), self.parameters)
            self.optimiser.zero_grad()
            logits.backward((logits.detach().softmax(2) - teacher[:, rows]) / BATCH)
            self.optimiser.step()
        last = [array(parameter[-1:]).copy() for parameter in self.parameters]
        return Reading(_scores(self.x, self.parameters), Network(self.centre, self.scale, last))

    def _noised(self, rows: Tensor) -> Tensor:
        """Moved at random, along the row's own hyperedge, and part of the way to any other row."""
        x, anywhere = self.x[rows], self.x[self._integers(len(self.x), BATCH)]
        pair = self.x[self.neighbours[rows, self._integers(self.neighbours.shape[1], 2, BATCH)]]
        share = torch.rand(BATCH, 1, generator=self.random, device=x.device)
        noise = self._normal(*x.shape) + share * (anywhere - x)
        return x + 0.5 * self.reach * noise + self._normal(BATCH, 1) * (pair[0] - pair[1])

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.random, device=self.x.device)

    def _integers(self, high: int, *shape: int) -> Tensor:
        return torch.randint(high, shape, generator=self.random, device=self.x.device)
