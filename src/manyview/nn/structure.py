"""DualHGNN's multi-view hypergraph learning (Eq. 1 to 5) and its loss (Eq. 7)."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from manyview.errors import InputError
from manyview.nn.hypergraph import Hypergraph, inverse_root, neighbour_pattern
from manyview.sparse import Pattern, pair_dots, scale_pairs


class HypergraphLearner(nn.Module):
    """Learn one hyperedge a node: the node, and the candidates similar enough to it.

    Each view learns a weight w for each dimension of the embedding z = xP (Eq. 1). A "cosine"
    view scores cos(w z_i, w z_j); an "inner" view scores <w z_i / |z_i|, w z_j / |z_j|>. The
    paper scores all pairs. Here only candidates are scored, which is the same when all pairs
    are candidates and keeps memory linear when they are not.

    >>> learner = HypergraphLearner(4, 8, ["cosine", "inner"], threshold=0.5)
    >>> pairs = torch.cartesian_prod(torch.arange(5), torch.arange(5)).T
    >>> hypergraph, embedding, inconsistency = learner(torch.randn(5, 4), pairs)
    >>> hypergraph.pattern.shape
    (5, 5)
    """

    def __init__(
        self, in_channels: int, out_channels: int, similarities: Sequence[str], threshold: float
    ) -> None:
        super().__init__()
        if not similarities or not set(similarities) <= {"cosine", "inner"}:
            raise InputError(f"similarities must be 'cosine' or 'inner', got {similarities!r}.")
        self.similarities, self.threshold = tuple(similarities), threshold
        self.embed = nn.Linear(in_channels, out_channels, bias=False)
        nn.init.xavier_uniform_(self.embed.weight)
        # Views of one kind that started equal would stay equal.
        self.view_weight = nn.Parameter(1 + 0.1 * torch.randn(len(similarities), out_channels))

    def forward(self, x: Tensor, edge_index: Tensor | Pattern) -> tuple[Hypergraph, Tensor, Tensor]:
        """The learned hypergraph, the unit-length embedding, and Eq. 5 averaged over candidates.

        `edge_index` holds (candidate, centre) pairs, and should pair each node with itself. An
        embedding wider than the input comes rotated into as many columns as the input has.
        """
        candidates = neighbour_pattern(edge_index, len(x))
        own = candidates.row == candidates.col
        embedding = x @ _narrowed(self.embed.weight.T)  # Eq. 1
        inverse_length = inverse_root(torch.linalg.vecdot(embedding, embedding))
        incidences = []
        for kind, weight in zip(self.similarities, self.view_weight, strict=True):
            # <w z_i, w z_j>, in the input's dimensions where they are fewer.
            if x.shape[1] < len(weight):
                weighted = self.embed.weight.T * weight
                left, right = x @ (weighted @ weighted.T), x
            else:
                left = right = embedding * weight
            cosine = kind == "cosine"
            factor = inverse_root(torch.linalg.vecdot(left, right)) if cosine else inverse_length
            similarity = scale_pairs(
                candidates, pair_dots(candidates, left, right), factor
            )  # Eq. 2
            incidences.append(similarity * (own | (similarity >= self.threshold)))  # Eq. 3
        views = torch.stack(incidences)
        mean = views.mean(0)  # Eq. 4
        inconsistency = (views - mean).square().mean()  # Eq. 5
        return Hypergraph(candidates, mean), embedding * inverse_length[:, None], inconsistency


def _narrowed(matrix: Tensor) -> Tensor:
    """For a wide matrix, a square one whose products have the same lengths and angles."""
    if len(matrix) >= matrix.shape[1]:
        return matrix
    gram = matrix.double() @ matrix.double().T
    jitter = torch.finfo(matrix.dtype).eps * gram.detach().trace().expand(len(gram)).diag()
    root: Tensor = torch.linalg.cholesky(gram + jitter)
    return root.to(matrix.dtype)


class StructureLoss(NamedTuple):
    """The four terms of Eq. 7, before α, β, γ and μ weigh them."""

    smoothness: Tensor
    sparsity: Tensor
    connectivity: Tensor
    consistency: Tensor


def structure_loss(merged: Hypergraph, embedding: Tensor, inconsistency: Tensor) -> StructureLoss:
    """Eq. 7, with Ĥ applied factor by factor. Three departures keep it from trivial minima.

    Smoothness uses I - Ĥ: with Ĥ, as printed, it would push neighbours apart. The log barrier
    takes the degrees too, since Ĥ ignores scale. Sums are averaged over nodes or entries, since
    a sparse sum divided by n² vanishes.
    """
    pooled = merged.to_hyperedges(embedding).flatten()
    reach = merged.smooth(embedding.new_ones(len(embedding), 1))  # Ĥ1
    return StructureLoss(
        smoothness=1 - pooled @ pooled / len(embedding),  # tr(Z^T (I - Ĥ) Z) / n, for unit rows
        sparsity=merged.weight.square().mean(),
        connectivity=-(merged.node_degree * reach[:, 0] + 1e-6).log().mean(),
        consistency=inconsistency,
    )
