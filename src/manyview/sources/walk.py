"""Sources that spread scores along a graph or a hypergraph."""

import math
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from scipy.sparse.csgraph import reverse_cuthill_mckee
from torch import Tensor

from manyview.arrays import Array, Sparse
from manyview.sources.protocol import Reading, array, log_shares, tensor
from manyview.sparse import Pattern, weighted_sum
from manyview.store import record


@dataclass(frozen=True, eq=False)
class Walk:
    """One step of a reversible random walk, as sparse factors whose rows sum to 1."""

    factors: list[tuple[Pattern, Tensor]]  # their rows are in `order`
    order: Tensor
    degree: Tensor

    @classmethod
    def on_graph(cls, graph: Sparse, device: torch.device) -> "Walk":
        """On a symmetric adjacency with no empty row. Neighbours are laid close in memory."""
        graph = sp.csr_array(graph)
        order = reverse_cuthill_mckee(graph, symmetric_mode=True).astype(np.int64)
        factors = [_stochastic(graph[order][:, order], device)]
        return cls(factors, torch.tensor(order, device=device), tensor(graph.sum(1), device))

    @classmethod
    def on_hypergraph(cls, incidence: Sparse, device: torch.device) -> "Walk":
        """Nodes to hyperedges and back, as in DualHGNN's Eq. 8 and 9. Each node needs one."""
        factors = [_stochastic(incidence.T, device), _stochastic(incidence, device)]
        order = torch.arange(incidence.shape[0], device=device)
        return cls(factors, order, tensor(incidence.sum(1), device))

    def step(self, x: Tensor) -> Tensor:
        """(copies, rows, d) -> each row's mean over its neighbours."""
        return self._by_copy(self._step(self._in_order(x)), len(x))

    def spread(self, sources: Tensor, persistence: float) -> Tensor:
        """Solve (I - persistence P) u = sources by Chebyshev iteration: (copies, rows, classes)."""
        b = self._in_order(sources).add_(1e-15)  # denormal numbers are slow
        previous, u, pace = torch.zeros_like(b), b.clone(), 2.0
        for _ in range(math.ceil(4 / math.sqrt(1 - persistence))):
            pace = 1 / (1 - persistence**2 * pace / 4)
            moved = self._step(u)
            previous, u = u, previous.lerp_(torch.add(b, moved, alpha=persistence, out=moved), pace)
        return self._by_copy(u, len(sources))

    def _step(self, x: Tensor) -> Tensor:
        for pattern, values in self.factors:
            x = weighted_sum(pattern, values, x)
        return x

    def _in_order(self, x: Tensor) -> Tensor:
        return x.index_select(1, self.order).transpose(0, 1).flatten(1)

    def _by_copy(self, x: Tensor, copies: int) -> Tensor:
        x = torch.empty_like(x).index_copy_(0, self.order, x)
        return x.view(len(x), copies, -1).transpose(0, 1)

    def blur(self, x: Tensor) -> Tensor:
        """(copies, rows, d), averaged over walks of four steps or so."""
        return 0.2 * self.spread(x, 0.8)

    def from_labels(self, targets: Tensor, persistence: float) -> Tensor:
        """Where walks from each class's labels stay, with every class sending the same mass."""
        sources = targets / targets.sum(1, keepdim=True).clamp_min(1) / self.degree[:, None]
        return self.spread(sources, persistence).clamp_min(0)


def _stochastic(matrix: Sparse, device: torch.device) -> tuple[Pattern, Tensor]:
    return Pattern.from_scipy(sp.diags_array(1 / np.maximum(matrix.sum(1), 1e-30)) @ matrix, device)


@record("lookup")
@dataclass(frozen=True, eq=False)
class Lookup:
    """The fitted rows' scores, of which a new row takes its neighbours' mean."""

    scores: Array

    def read(self, features: Sparse, device: torch.device) -> Tensor:
        return tensor(features @ self.scores, device)


def looked_up(scores: Tensor) -> Reading:
    return Reading(scores, Lookup(array(scores[-1].contiguous())))


def diffusion(mass: Tensor) -> Reading:
    """The direction of what long walks bring from the labels: close to Poisson learning."""
    return looked_up(F.normalize(mass - mass.mean(2, keepdim=True), dim=2, eps=1e-10))


def neighbours_vote(walk: Walk, proba: Tensor) -> Tensor:
    """Scores from what another source's (copies, rows, classes) probabilities say nearby."""
    return log_shares(walk.step(walk.blur(proba).clamp_min(0)))
