"""DualHGNN whole: structure learning and density-aware attention, trained together."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from manyview.errors import InputError
from manyview.nn.attention import DensityAwareAttention
from manyview.nn.hypergraph import Hypergraph, inverse_root, neighbour_pattern
from manyview.nn.structure import HypergraphLearner, structure_loss
from manyview.sparse import Pattern
from manyview.store import record


@record("dualhgnn-settings")
@dataclass(frozen=True)
class DualHGNNSettings:
    """The model and its training. Widths and schedule are the paper's; see docs/methods.md."""

    similarities: tuple[str, ...] = ("cosine", "inner")  # the views; () learns no structure
    embedding_size: int = 128
    hidden_size: int = 64
    heads: int = 2
    n_layers: int = 2
    similarity_threshold: float = 0.8  # δ1
    density_threshold: float | None = 0.5  # δ2; None leaves density out
    learned_share: float = 0.5  # η
    smoothness: float = 0.1  # α
    sparsity: float = 0.1  # β
    connectivity: float = 0.01  # γ
    consistency: float = 1.0  # μ
    label_weight: float = 1.0  # λ
    logit_scale: float = 4.0  # the last layer reads rows of unit length
    n_components: int = 50  # principal components kept as the input
    n_neighbors: int = 10
    refresh_every: int = 50  # epochs between searches for candidates in the learned space
    learning_rate: float = 0.01
    weight_decay: float = 5e-4
    halve_every: int = 100
    patience: int = 100
    max_epochs: int = 2000

    def __post_init__(self) -> None:
        if self.n_layers < 1 or self.similarity_threshold < 0 or not 0 <= self.learned_share <= 1:
            raise InputError(
                "DualHGNN needs n_layers of 1 or more, a similarity_threshold of 0 or more and a"
                f" learned_share from 0 to 1; got {self}."
            )


@dataclass(frozen=True, eq=False)
class Scaffold:
    """What stays fixed between epochs: the candidate pairs, and the original hypergraph H0.

    An H0 whose pattern is `candidates` itself has the learned hypergraph's own hyperedges.
    """

    candidates: Pattern
    original: Hypergraph

    @cached_property
    def _side_by_side(self) -> Pattern:
        first, second = self.candidates, self.original.pattern
        n = first.shape[0]
        row, col = torch.cat([first.row, second.row + n]), torch.cat([first.col, second.col])
        return Pattern(row, col, (n + second.shape[0], n))

    def merge(self, learned: Hypergraph, share: float) -> Hypergraph:
        """Eq. 6, ηH + (1 - η)H0; or [ηH, (1 - η)H0] where H0 has other hyperedges than H."""
        if self.original.pattern is self.candidates:
            return Hypergraph(self.candidates, self.original.weight.lerp(learned.weight, share))
        weight = torch.cat([share * learned.weight, (1 - share) * self.original.weight])
        return Hypergraph(self._side_by_side, weight)


class DualHGNNOutput(NamedTuple):
    logits: Tensor  # (nodes, classes)
    hidden: Tensor  # (nodes, width): the last layer's input
    embedding: Tensor  # (nodes, at most embedding_size): the space in which structure is learned
    hypergraph: Hypergraph  # Eq. 6
    structure_loss: Tensor  # Eq. 7


class DualHGNN(nn.Module):
    """The paper's Algorithm 1, one forward pass.

    >>> pairs = torch.cartesian_prod(torch.arange(6), torch.arange(6)).T
    >>> hyperedge_index = torch.tensor([[0, 1, 2, 3, 4, 5], [0, 0, 0, 1, 1, 1]])
    >>> model = DualHGNN(4, 3)
    >>> output = model(torch.randn(6, 4), pairs, hyperedge_index, num_edges=2)
    >>> model.loss(output, torch.tensor([0, 5]), torch.tensor([2, 1])).backward()
    """

    def __init__(
        self, in_channels: int, num_classes: int, settings: DualHGNNSettings | None = None
    ) -> None:
        super().__init__()
        self.settings = s = settings or DualHGNNSettings()
        self.learner = (
            HypergraphLearner(in_channels, s.embedding_size, s.similarities, s.similarity_threshold)
            if s.similarities
            else None
        )
        self.layers = nn.ModuleList()
        for depth in range(s.n_layers):
            last = depth == s.n_layers - 1
            layer = DensityAwareAttention(
                s.heads * s.hidden_size if depth else in_channels,
                num_classes if last else s.hidden_size,
                heads=1 if last else s.heads,
                density_threshold=s.density_threshold,
                propagate=depth == 0,
                activate=not last,
            )
            self.layers.append(layer)

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor | Scaffold,
        hyperedge_index: Tensor | None = None,
        num_edges: int | None = None,
    ) -> DualHGNNOutput:
        """`edge_index` holds (candidate, centre) pairs, and `hyperedge_index` is H0.

        H0 defaults to one hyperedge a centre, of all its candidates. A `Scaffold` stands for
        both, and saves sorting them at every call.
        """
        scaffold, s = edge_index, self.settings
        if isinstance(scaffold, Tensor):
            candidates = neighbour_pattern(scaffold, len(x))
            original = Hypergraph(candidates, x.new_ones(len(candidates.row)))
            if hyperedge_index is not None:
                ones = x.new_ones(hyperedge_index.shape[1])
                original = Hypergraph.from_index(hyperedge_index, len(x), num_edges or len(x), ones)
            scaffold = Scaffold(candidates, original)
        graph, embedding, loss = scaffold.original, x, x.new_zeros(())
        if self.learner is not None:
            learned, embedding, inconsistency = self.learner(x, scaffold.candidates)
            graph = scaffold.merge(learned, s.learned_share)
            terms = structure_loss(graph, embedding, inconsistency)
            loss = (
                s.smoothness * terms.smoothness
                + s.sparsity * terms.sparsity
                + s.connectivity * terms.connectivity
                + s.consistency * terms.consistency
            )
        *hidden_layers, last = self.layers
        for layer in hidden_layers:
            x = layer(x, graph, scaffold.candidates)
            x = x * inverse_root(torch.linalg.vecdot(x, x))[:, None]
        logits = s.logit_scale * last(x, graph, scaffold.candidates)
        return DualHGNNOutput(logits, x, embedding, graph, loss)

    def loss(
        self, output: DualHGNNOutput, nodes: Tensor, labels: Tensor, weight: Tensor | None = None
    ) -> Tensor:
        """Eq. 21, with Eq. 20 averaged over the labelled `nodes`. `weight` is by class."""
        entropy = F.cross_entropy(output.logits.index_select(0, nodes), labels, weight)
        return output.structure_loss + self.settings.label_weight * entropy
