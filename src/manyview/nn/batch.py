"""A batch of multi-view graphs. Node tensors are (views, nodes, ...), graph after graph."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from manyview.nn.adjacency import Adjacency, DenseAdjacency, SparseAdjacency
from manyview.sparse import Pattern, weighted_sum


@dataclass(frozen=True, eq=False)
class GraphBatch:
    adjacency: Adjacency
    batch: Tensor  # (nodes,) each node's graph, ascending
    num_graphs: int
    mask: Tensor  # (views, nodes) False where a view lacks the node

    @classmethod
    def from_dense(cls, matrices: Tensor, mask: Tensor | None = None) -> "GraphBatch":
        """From (graphs, views, n, n) with a zero diagonal, and a (graphs, views, n) mask."""
        graphs, _, n, _ = matrices.shape
        mask = torch.ones_like(matrices[..., 0], dtype=torch.bool) if mask is None else mask
        batch = torch.arange(graphs, device=matrices.device).repeat_interleave(n)
        adjacency = DenseAdjacency.normalise(matrices.transpose(0, 1))
        return cls(adjacency, batch, graphs, mask.transpose(0, 1).flatten(1))

    @classmethod
    def from_edges(
        cls,
        edge_index: list[Tensor],
        batch: Tensor,
        num_graphs: int,
        edge_weight: list[Tensor] | None = None,
        mask: Tensor | None = None,
    ) -> "GraphBatch":
        """From PyTorch Geometric's `edge_index`, one a view, and its `batch` vector."""
        weights = edge_weight or [torch.ones(i.shape[1], device=batch.device) for i in edge_index]
        if mask is None:
            mask = batch.new_ones((len(edge_index), len(batch)), dtype=torch.bool)
        adjacency = SparseAdjacency.normalise(edge_index, weights, batch, num_graphs)
        return cls(adjacency, batch, num_graphs, mask)

    @cached_property
    def owner(self) -> Tensor:
        """(views, nodes): a number for each node's pair of view and graph."""
        views = torch.arange(len(self.mask), device=self.batch.device)
        return views[:, None] * self.num_graphs + self.batch

    @cached_property
    def sizes(self) -> Tensor:
        """(views, graphs): how many nodes are real."""
        count = len(self.mask) * self.num_graphs
        return self.owner[self.mask].bincount(minlength=count).view(-1, self.num_graphs)

    @cached_property
    def _pooling(self) -> Pattern:
        owner = self.owner.flatten()
        nodes = torch.arange(len(owner), device=owner.device)
        return Pattern(owner, nodes, (self.sizes.numel(), len(owner)))

    def mean(self, x: Tensor) -> Tensor:
        """Over each graph's real nodes: (views, nodes, d) -> (views, graphs, d)."""
        total = weighted_sum(self._pooling, self.mask.flatten().to(x.dtype), x.flatten(0, 1))
        return total.view(*self.sizes.shape, -1) / self.sizes.clamp_min(1)[..., None]
