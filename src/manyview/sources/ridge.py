"""Kernel ridge regression on the labels, with the classes balanced."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor

from manyview.arrays import Array, Matrix
from manyview.sources.linear import linear_reading
from manyview.sources.protocol import Labels, Reading, array, tensor
from manyview.sparse.overlap import Overlap
from manyview.store import record
from manyview.threads import pieces

MOST_ANCHORS = 8000  # the solve is cubic in these; further labels only judge the result
_SIMILARITIES = 2**19  # held at once while scoring
_SPARSE_ROWS = 512  # scored at once

Kernel = Literal["linear", "gaussian", "tanimoto"]  # the last is for sparse rows of 0 and 1


@record("kernel-ridge")
@dataclass(frozen=True, eq=False)
class KernelRidge:
    kernel: Kernel
    scale: float  # of inner products
    anchors: Matrix
    weight: Array  # (anchors, classes)

    def read(self, features: Matrix, device: torch.device) -> Tensor:
        weight = tensor(self.weight, device)
        size = _SPARSE_ROWS if sp.issparse(features) else _SIMILARITIES // max(len(weight), 1)
        parts = pieces(features.shape[0], size)
        # With the few classes last, the product would be several times slower.
        return torch.cat([(weight.T @ self.similarities(features[at], device).T).T for at in parts])

    def similarities(self, features: Matrix, device: torch.device) -> Tensor:
        """(instances, anchors). The added 1 stands for an intercept."""
        if sp.issparse(features):
            inner = self._overlap(features, device)
        else:
            inner = tensor(features, device) @ tensor(self.anchors, device).T
        if self.kernel == "linear":
            return inner.mul_(self.scale).add_(1)
        left, right = tensor(_squared_lengths(features), device), tensor(self._lengths, device)
        if self.kernel == "gaussian":
            inner.sub_(left[:, None] / 2).sub_(right / 2).mul_(2 * self.scale)
            return inner.clamp_(-30, 0).exp_().add_(1)
        return inner.div_((left[:, None] - inner).add_(right).clamp_min_(1e-12)).add_(1)

    @cached_property
    def _overlap(self) -> Overlap:
        return Overlap.of(self.anchors)

    @cached_property
    def _lengths(self) -> Array:
        return _squared_lengths(self.anchors)


def _squared_lengths(x: Matrix) -> Array:
    return np.asarray((x * x).sum(1) if sp.issparse(x) else np.einsum("nd,nd->n", x, x))


def ridge(features: Matrix, labels: Labels, kernel: Kernel, penalty: float) -> Reading:
    """Dense features should be centred. A kernel's unit is their mean squared length."""
    labels = labels.only(labels.sample(MOST_ANCHORS, np.random.default_rng(labels.seed)))
    anchors, device = features[labels.index], labels.device
    scale = 0.5 / (float(_squared_lengths(anchors).sum()) / max(len(labels.index), 1) or 1.0)
    signs = labels.tensor(np.eye(labels.n_classes)[labels.truth] - 1 / labels.n_classes)
    counts = labels.counts
    crowding = counts[:, labels.truth] / np.maximum(counts.mean(1, keepdims=True), 1e-9)
    trust = labels.tensor(labels.known / (penalty * np.maximum(crowding, 0.1)))  # (copies, labels)
    if kernel == "linear" and anchors.shape[1] < len(anchors):
        weight = _by_columns(
            F.pad(labels.tensor(anchors) * scale**0.5, (0, 1), value=1), signs, trust
        )
        return linear_reading(labels.tensor(features), weight[:, :-1] * scale**0.5, weight[:, -1])
    gram = KernelRidge(kernel, scale, anchors, np.zeros(0)).similarities(anchors, device)
    weight = _by_anchors(gram, signs, trust)
    if kernel == "linear":
        primal = scale * labels.tensor(anchors).T @ weight
        return linear_reading(labels.tensor(features), primal, weight.sum(1))
    together = weight.transpose(0, 1).flatten(1)
    scores = together.new_empty(labels.count, together.shape[1])
    scores[labels.index] = gram @ together
    if len(others := labels.unlabelled):
        reader = KernelRidge(kernel, scale, anchors, array(together))
        scores[others] = reader.read(features[others], device)
    scores = scores.unflatten(1, (len(weight), -1)).transpose(0, 1)
    return Reading(scores, KernelRidge(kernel, scale, anchors, array(weight[-1])))


def _by_anchors(gram: Tensor, signs: Tensor, trust: Tensor) -> Tensor:
    """(copies, anchors, classes). A label's `trust` is 1 / its penalty, or 0 if it is unseen."""
    weight = gram.new_zeros(len(trust), *signs.shape)
    for copy, own in enumerate(trust):
        rows = own.nonzero()[:, 0]
        system = gram.index_select(0, rows).index_select(1, rows)
        system.diagonal().add_(1 / own[rows])
        weight[copy, rows] = torch.cholesky_solve(signs[rows], torch.linalg.cholesky(system))
    return weight


def _by_columns(x: Tensor, signs: Tensor, trust: Tensor) -> Tensor:
    """(copies, columns, classes): the same regression, as a system the size of the columns."""
    system = torch.stack([(x.T * own) @ x for own in trust]).double()
    system.diagonal(dim1=1, dim2=2).add_(1)
    target = (x.T @ (trust[..., None] * signs)).double()
    return torch.cholesky_solve(target, torch.linalg.cholesky(system)).float()
