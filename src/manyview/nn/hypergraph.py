"""A weighted hypergraph, and DualHGNN's propagation over it (Eq. 8 and 9)."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from manyview.sparse import Pattern, row_sums, weighted_sum


@dataclass(frozen=True, eq=False)
class Hypergraph:
    """The transposed incidence: `pattern` is hyperedges by nodes, with a `weight` an entry.

    An entry of weight zero is no membership, so a learned structure can change within a pattern.
    """

    pattern: Pattern
    weight: Tensor

    @classmethod
    def from_index(
        cls, hyperedge_index: Tensor, num_nodes: int, num_edges: int, weight: Tensor | None = None
    ) -> "Hypergraph":
        """From PyTorch Geometric's (2, memberships) index: nodes above, hyperedges below."""
        node, edge = hyperedge_index
        pattern, order = Pattern.sort(edge, node, (num_edges, num_nodes))
        if weight is None:
            weight = torch.ones(len(order), device=order.device)
        return cls(pattern, weight.index_select(0, order))

    @cached_property
    def node_degree(self) -> Tensor:
        zeros = self.weight.new_zeros(self.pattern.shape[1])
        return zeros.index_add(0, self.pattern.col, self.weight)

    @cached_property
    def _normalised(self) -> Tensor:
        """The entries of De^-1/2 H^T Dv^-1/2."""
        edge = inverse_root(row_sums(self.pattern, self.weight)).index_select(0, self.pattern.row)
        return self.weight * edge * inverse_root(self.node_degree).index_select(0, self.pattern.col)

    def to_hyperedges(self, x: Tensor) -> Tensor:
        """Eq. 8, E = De^-1/2 H^T Dv^-1/2 X: (nodes, d) -> (hyperedges, d)."""
        return weighted_sum(self.pattern, self._normalised, x)

    def to_nodes(self, e: Tensor) -> Tensor:
        """Eq. 9, X = Dv^-1/2 H De^-1/2 E: (hyperedges, d) -> (nodes, d)."""
        return weighted_sum(*self.pattern.transpose(self._normalised), e)

    def smooth(self, x: Tensor) -> Tensor:
        """ĤX, as Eq. 8 and then Eq. 9."""
        return self.to_nodes(self.to_hyperedges(x))


def inverse_root(degree: Tensor) -> Tensor:
    """degree^-1/2, with 1 where the degree is zero and no entry will use it."""
    return torch.where(degree > 0, degree, 1).rsqrt()


def neighbour_pattern(edge_index: Tensor | Pattern, num_nodes: int) -> Pattern:
    """Targets by sources, from PyTorch Geometric's (2, edges) index: sources above."""
    if isinstance(edge_index, Pattern):
        return edge_index
    return Pattern.sort(edge_index[1], edge_index[0], (num_nodes, num_nodes))[0]
