"""The graph of nearest rows, and the source that learns a better one from predicted labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from manyview.arrays import Array, Sparse
from manyview.nodes.attach import Attaching
from manyview.nodes.links import from_neighbours
from manyview.nodes.space import Chart
from manyview.sources.linear import within_class_whitening
from manyview.sources.protocol import Labels, Reading, array, log_shares, tensor
from manyview.sources.walk import Walk
from manyview.sparse import Index
from manyview.store import record

_NEIGHBOURS = 15


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    index: Array  # (rows, k), the nearest first
    weight: Array
    spacing: float  # the squared distance within which nine rows in ten have a neighbour

    @classmethod
    def of(cls, points: Array, device: torch.device) -> "Neighbourhood":
        """Distances are divided by the root of the neighbour's own, so hubs draw fewer rows."""
        k = int(np.clip(len(points) // 3, 1, _NEIGHBOURS))
        distance, index = Index(points).neighbours(2 * k, device)
        spacing = float(np.quantile(distance[:, 0], 0.9))
        distance = (distance + 1e-7) / np.sqrt(distance[:, :10].mean(1) + 1e-7)[index]
        order = np.argsort(distance, 1, kind="stable")[:, :k]
        distance, index = (np.take_along_axis(a, order, 1) for a in (distance, index))
        beyond = distance - distance[:, :1]
        return cls(index, np.exp(-4.5 * beyond / (beyond[:, -1:] + 1e-6)), spacing)

    @cached_property
    def graph(self) -> Sparse:
        one_way = from_neighbours(self.index, self.weight)
        return one_way + one_way.T

    def walk(self, device: torch.device) -> Walk:
        return Walk.on_graph(self.graph, device)

    @property
    def incidence(self) -> Sparse:
        """Rows by hyperedges: one a row, of the row and its neighbours."""
        own = np.arange(len(self.index))
        weight = np.c_[np.ones(len(own), np.float32), self.weight]
        return from_neighbours(np.c_[own, self.index], weight).T.tocsr()


@record("relearned-graph")
@dataclass(frozen=True, eq=False)
class Relearned(Attaching):
    chart: Chart
    points: Array
    scores: Array

    def read(self, features: Array, device: torch.device) -> Tensor:
        return tensor(self.attachment(self.chart(features), device)[0] @ self.scores, device)


def relearned_diffusion(points: Array, labels: Labels, teacher: Tensor) -> Reading:
    """Diffusion on a graph that each copy builds anew, in a metric that rounds its classes."""
    whitenings, _ = within_class_whitening(labels.tensor(points), teacher, 0.2)
    scores = []
    for whitening, targets in zip(whitenings, labels.targets, strict=True):
        chart = Chart.fit(points, points.shape[1], metric=array(whitening))
        moved = chart(points)
        walk = Neighbourhood.of(moved, labels.device).walk(labels.device)
        scores.append(log_shares(walk.from_labels(targets[None], 0.95))[0])
    return Reading(torch.stack(scores), Relearned(chart, moved, array(scores[-1])))
