"""DualHGNN's density-aware hypergraph attention (Eq. 10 to 19)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from manyview.nn.hypergraph import Hypergraph, neighbour_pattern
from manyview.sparse import Pattern, pair_dots, row_softmax, row_sums, scale_pairs, weighted_sum

_ABSENT = -1e30  # the score of an entry that is no membership


@torch.no_grad()
def node_density(x: Tensor, neighbours: Pattern, threshold: float) -> Tensor:
    """Eq. 10: each node's cosine similarities to its neighbours, summed where above δ2."""
    similarity = scale_pairs(
        neighbours, pair_dots(neighbours, x, x), 1 / x.norm(dim=1).clamp_min(1e-12)
    )
    counted = (similarity > threshold) & (neighbours.row != neighbours.col)
    return row_sums(neighbours, similarity * counted)


def hyperedge_density(hypergraph: Hypergraph, density: Tensor) -> Tensor:
    """Eq. 15: the summed density of each hyperedge's nodes."""
    pattern = hypergraph.pattern
    return row_sums(pattern, density.index_select(0, pattern.col) * (hypergraph.weight > 0))


class DensityAwareAttention(nn.Module):
    """Nodes to hyperedges and back, attending more to those in dense regions (Eq. 19).

    Hyperedge features are Eq. 8 of the projected input. `propagate` also applies Eq. 9 to the
    nodes, as the paper does before its first layer. Density is measured on the projected
    features and takes no gradient; `density_threshold=None` leaves it out. `activate=False`
    drops both ELUs, which would bound a last layer's logits.

    >>> layer = DensityAwareAttention(4, 8, heads=2)
    >>> hyperedge_index = torch.tensor([[0, 1, 2, 1, 3], [0, 0, 0, 1, 1]])
    >>> edge_index = torch.tensor([[0, 1, 1, 3], [1, 0, 3, 1]])
    >>> layer(torch.randn(4, 4), hyperedge_index, edge_index, num_edges=2).shape
    torch.Size([4, 16])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        heads: int = 1,
        density_threshold: float | None = 0.5,
        propagate: bool = False,
        activate: bool = True,
    ) -> None:
        super().__init__()
        self.heads, self.density_threshold = heads, density_threshold
        self.propagate, self.activate = propagate, activate
        self.project = nn.Linear(in_channels, heads * out_channels, bias=False)
        # For each head: α_X's halves for (node, hyperedge), then α_E's for (node, hyperedge).
        self.attention = nn.Parameter(torch.empty(heads, 2, 2, out_channels))
        nn.init.xavier_uniform_(self.project.weight)
        nn.init.xavier_uniform_(self.attention.view(2 * heads, 2 * out_channels))

    def forward(
        self,
        x: Tensor,
        hyperedge_index: Tensor | Hypergraph,
        edge_index: Tensor | Pattern,
        num_edges: int | None = None,
    ) -> Tensor:
        """(nodes, in_channels) -> (nodes, heads * out_channels).

        `edge_index` gives the neighbours over which density is summed. An index, unlike a
        `Hypergraph`, needs `num_edges` if there is not one hyperedge a node.
        """
        graph = hyperedge_index
        if isinstance(graph, Tensor):
            graph = Hypergraph.from_index(
                graph, len(x), num_edges or len(x), x.new_ones(len(graph.T))
            )
        # Every map here is linear, so each sparse product runs on its narrowest form.
        weights = self.project.weight.view(self.heads, -1, x.shape[1])
        scorers = (self.attention[:, :, 1] @ weights).flatten(0, 1)
        edge_scores = graph.to_hyperedges(x @ scorers.T)  # Eq. 8
        if self.propagate and x.shape[1] > self.project.out_features:
            nodes = [graph.smooth(x @ weight.T) for weight in weights]
        else:
            x = graph.smooth(x) if self.propagate else x
            nodes = [x @ weight.T for weight in weights]
        of_nodes = of_edges = None
        if self.density_threshold is not None:
            neighbours = neighbour_pattern(edge_index, len(x))
            of_nodes = node_density(torch.cat(nodes, 1), neighbours, self.density_threshold)
            of_edges = hyperedge_density(graph, of_nodes)
        by_edge, member = graph.pattern, (graph.weight > 0).to(x.dtype)
        by_node, member_by_node = by_edge.transpose(member)
        outputs = []
        for node, vectors, from_edge in zip(
            nodes, self.attention, edge_scores.T.contiguous().split(2), strict=True
        ):
            from_node = vectors[:, 0] @ node.T
            weight = _attend(by_edge, member, from_edge[0], from_node[0], of_nodes)
            gathered = self._activation(weighted_sum(by_edge, weight, node))  # Eq. 14
            weight = _attend(by_node, member_by_node, from_node[1], from_edge[1], of_edges)
            outputs.append(self._activation(weighted_sum(by_node, weight, gathered)))  # Eq. 17
        return torch.cat(outputs, 1)

    def _activation(self, x: Tensor) -> Tensor:
        return F.elu(x, inplace=True) if self.activate else x


def _attend(
    pattern: Pattern, member: Tensor, target: Tensor, source: Tensor, density: Tensor | None
) -> Tensor:
    """Eq. 13 and 16: each row's attention over its members, raised by their density."""
    both = target.index_select(0, pattern.row) + source.index_select(0, pattern.col)
    score = F.leaky_relu(both, 0.2).add(1 - member, alpha=_ABSENT)
    if density is not None and len(score):
        low, high = density.aminmax()
        scaled = (density - low) / (high - low).clamp_min(1e-6) * score.detach().max().clamp_min(0)
        score = score + scaled.index_select(0, pattern.col)  # Eq. 12
    return row_softmax(pattern, score) * member
