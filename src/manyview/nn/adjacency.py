"""Normalised adjacencies, dense or sparse, behind the one product that RSEA-MVGNN needs.

Both kinds add a self-loop as heavy as the graph's heaviest edge, and then scale by
Dr^-1/2 A Dc^-1/2 with degrees from magnitudes. Without that, Eq. 9 would leave a 0/1 graph as
it was. Eq. 9 here raises negative edges too, keeps their sign, and leaves self-loops alone.
"""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from manyview.nn.hypergraph import inverse_root
from manyview.sparse import Pattern, row_sums, weighted_sum


class Adjacency(Protocol):
    @property
    def strength(self) -> Tensor:
        """(views, nodes): each row's magnitudes summed, in units of the heaviest edge."""

    def products(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """A x, and the same with Eq. 9 applied to every row. All are (views, nodes, d)."""


@dataclass(frozen=True, eq=False)
class DenseAdjacency:
    matrices: Tensor  # (views, graphs, n, n), without the self-loops
    loops: Tensor  # (views, graphs, n, 1)
    largest: Tensor  # (views, graphs, 1, 1)
    strength: Tensor

    @classmethod
    def normalise(cls, matrices: Tensor) -> "DenseAdjacency":
        """From (views, graphs, n, n) with a zero diagonal."""
        heaviest = matrices.abs().amax((2, 3), keepdim=True)
        scaled = (matrices / torch.where(heaviest > 0, heaviest, 1)).contiguous()
        strength = scaled.abs().sum(3, keepdim=True)
        columns = scaled.abs().sum(2, keepdim=True)
        scaled *= (strength + 1).rsqrt() * (columns + 1).rsqrt()
        loops = ((strength + 1) * (columns.mT + 1)).rsqrt()
        return cls(scaled, loops, scaled.abs().amax((2, 3), keepdim=True), strength.flatten(1))

    def products(self, x: Tensor) -> tuple[Tensor, Tensor]:
        by_graph = x.view(*self.matrices.shape[:3], -1)
        own = self.loops * by_graph
        raised = (self.matrices.sign() * self.largest) @ by_graph + own  # Eq. 9
        return (self.matrices @ by_graph + own).view_as(x), raised.view_as(x)


@dataclass(frozen=True, eq=False)
class SparseAdjacency:
    pattern: Pattern  # every view's graphs down one diagonal
    weight: Tensor
    raised: Tensor
    strength: Tensor

    @classmethod
    def normalise(
        cls, edge_index: list[Tensor], edge_weight: list[Tensor], batch: Tensor, num_graphs: int
    ) -> "SparseAdjacency":
        """From a (2, edges) index and its weights for each view: sources above, no self-loops."""
        views, n = len(edge_index), len(batch)
        source, target = torch.cat([index + v * n for v, index in enumerate(edge_index)], 1)
        graph = torch.cat([batch + v * num_graphs for v in range(views)])

        def largest(row: Tensor, weight: Tensor) -> Tensor:
            top = weight.new_zeros(views * num_graphs)
            return top.scatter_reduce(0, graph[row], weight.abs(), "amax")[graph[row]]

        weight = torch.cat(edge_weight)
        weight = weight / largest(target, weight).clamp_min(torch.finfo(weight.dtype).tiny)
        own, shape = torch.arange(views * n, device=batch.device), (views * n, views * n)
        pattern, order = Pattern.sort(torch.cat([target, own]), torch.cat([source, own]), shape)
        weight = torch.cat([weight, weight.new_ones(views * n)])[order]
        rows, columns = row_sums(pattern, weight.abs()), row_sums(*pattern.transpose(weight.abs()))
        weight = weight * inverse_root(rows)[pattern.row] * inverse_root(columns)[pattern.col]
        edge = pattern.row != pattern.col
        raised = (weight.sign() * largest(pattern.row, weight * edge)).where(edge, weight)  # Eq. 9
        return cls(pattern, weight, raised, (rows - 1).view(views, n))

    def products(self, x: Tensor) -> tuple[Tensor, Tensor]:
        flat = x.flatten(0, 1)
        plain, raised = (weighted_sum(self.pattern, w, flat) for w in (self.weight, self.raised))
        return plain.view_as(x), raised.view_as(x)
