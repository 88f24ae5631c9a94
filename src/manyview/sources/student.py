"""A network that learns from the panel's answers on every row, under noise.

It is what remains of DualHGNN once each row has a path from its own features: the hyperedges
supply the noise that it must withstand, and afterwards carry its answers to the neighbours.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor

from manyview.arrays import Array
from manyview.nn.adam import Adam
from manyview.sources.protocol import Labels, Reading, array, tensor
from manyview.store import record

BATCH = 256
_WIDTH = 256
_LABELLED = 32  # rows of a batch that are drawn from the labelled alone
_ROWS = 3072  # of all copies, scored at once
_DRAWN = 32  # batches drawn at once


@record("network")
@dataclass(frozen=True, eq=False)
class Network:
    centre: Array
    scale: float
    parameters: list[Array]

    def read(self, features: Array, device: torch.device) -> Tensor:
        x = tensor((features - self.centre) * self.scale, device)
        return _scores(x, [tensor(parameter.mT, device) for parameter in self.parameters])[0]


def _forward(x: Tensor, parameters: list[Tensor]) -> Tensor:
    """(copies, classes, rows): with the few classes last, products are several times slower."""
    first, first_bias, last, last_bias = parameters
    hidden = torch.baddbmm(first_bias, first, x.T.expand(len(first), -1, -1)).relu_()
    return torch.baddbmm(last_bias, last, hidden)


@torch.no_grad()
def _scores(x: Tensor, parameters: list[Tensor]) -> Tensor:
    return torch.cat(
        [_forward(part, parameters).mT for part in x.split(_ROWS // len(parameters[0]))], 1
    )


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
        shapes = (_WIDTH, 1), (labels.n_classes, _WIDTH), (labels.n_classes, 1)
        first = (self._normal(_WIDTH, size) / size**0.5).repeat(copies, 1, 1)
        self.parameters = [first, *(first.new_zeros(copies, *shape) for shape in shapes)]
        self.optimiser = Adam(p.requires_grad_() for p in self.parameters)

    @torch.enable_grad()
    def learn(self, teacher: Tensor, steps: int) -> Reading:
        """From (copies, rows, classes) probabilities."""
        for step, (x, target) in enumerate(islice(self._batches(teacher), steps)):
            logits = _forward(x, self.parameters)
            logits.backward((logits.detach().softmax(1) - target.mT) / BATCH)
            self.optimiser.step(0.02 * min((step + 1) / 10, 1 - step / steps))
        last = [array(parameter[-1:].mT).copy() for parameter in self.parameters]
        return Reading(_scores(self.x, self.parameters), Network(self.centre, self.scale, last))

    def _batches(self, teacher: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        while True:
            some = self.labelled[self._integers(len(self.labelled), _DRAWN, _LABELLED)]
            others = self._integers(len(self.x), _DRAWN, BATCH - _LABELLED)
            rows = torch.cat([some, others], 1).flatten()
            targets = teacher.index_select(1, rows).split(BATCH, 1)
            yield from zip(self._noised(rows).split(BATCH), targets, strict=True)

    def _noised(self, rows: Tensor) -> Tensor:
        """Moved at random, along the row's own hyperedge, and part of the way to any other row."""
        n = len(rows)
        pair = self.neighbours[rows, self._integers(self.neighbours.shape[1], 2, n)]
        x, anywhere, one, other = (
            self.x.index_select(0, at) for at in (rows, self._integers(len(self.x), n), *pair)
        )
        share = torch.rand(n, 1, generator=self.random, device=x.device)
        noise = self._normal(*x.shape) + share * (anywhere - x)
        return x + 0.5 * self.reach * noise + self._normal(n, 1) * (one - other)

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.random, device=self.x.device)

    def _integers(self, high: int, *shape: int) -> Tensor:
        return torch.randint(high, shape, generator=self.random, device=self.x.device)
