"""Kernel ridge regression on the labels, with the classes balanced."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from manyview.arrays import Array, Matrix
from manyview.sources.linear import linear_reading
from manyview.sources.protocol import Labels, Reading, array, tensor
from manyview.sparse import Pattern, weighted_sum
from manyview.store import record

MOST_ANCHORS = 8000  # the solve is cubic in these; further labels only judge the result
_ROWS = 4096  # scored at once

Kernel = Literal["linear", "gaussian", "tanimoto"]  # the last is for sparse rows of 0 and 1


@record("kernel-ridge")
@dataclass(frozen=True, eq=False)
class KernelRidge:
    kernel: Kernel
    scale: float  # of inner products
    anchors: Matrix
    weight: Array  # (anchors, classes)

    def read(self, features: Matrix, device: torch.device) -> Tensor:
        weight, starts = tensor(self.weight, device), range(0, features.shape[0], _ROWS)
        return torch.cat(
            [self.similarities(features[i : i + _ROWS], device) @ weight for i in starts]
        )

    def similarities(self, features: Matrix, device: torch.device) -> Tensor:
        """(instances, anchors). The added 1 stands for an intercept."""
        inner = _inner_products(features, self.anchors, device).mul_(self.scale)
        if self.kernel != "linear":
            left, right = (
                tensor((x * x).sum(1) * self.scale, device) for x in (features, self.anchors)
            )
            if self.kernel == "gaussian":
                inner.mul_(2).sub_(left[:, None]).sub_(right).clamp_(-30, 0).exp_()
            else:
                inner /= (left[:, None] + right - inner).clamp_min_(1e-12)
        return inner.add_(1)


def ridge(features: Matrix, labels: Labels, kernel: Kernel, penalty: float) -> Reading:
    """Dense features should be centred. A kernel's unit is their mean squared length."""
    labels = labels.only(labels.sample(MOST_ANCHORS, np.random.default_rng(labels.seed)))
    anchors, device = features[labels.index], labels.device
    scale = 0.5 / (float((anchors * anchors).sum()) / max(len(labels.index), 1) or 1.0)
    gram = KernelRidge(kernel, scale, anchors, np.zeros(0)).similarities(anchors, device)
    signs = labels.tensor(np.eye(labels.n_classes)[labels.truth] - 1 / labels.n_classes)
    weight = gram.new_zeros(len(labels.known), *signs.shape)
    for copy, (seen, counts) in enumerate(zip(labels.known, labels.counts, strict=True)):
        rows = torch.tensor(np.flatnonzero(seen), device=device)
        system = gram.index_select(0, rows).index_select(1, rows)
        crowding = counts[labels.truth[seen]] / max(counts.mean(), 1e-9)
        system.diagonal().add_(labels.tensor(penalty * np.maximum(crowding, 0.1)))
        weight[copy, rows] = torch.cholesky_solve(signs[rows], torch.linalg.cholesky(system))
    if kernel == "linear":
        primal = scale * labels.tensor(anchors).T @ weight
        return linear_reading(labels.tensor(features), primal, weight.sum(1))
    together = KernelRidge(kernel, scale, anchors, array(weight.transpose(0, 1).flatten(1)))
    scores = together.read(features, device).unflatten(1, (len(weight), -1)).transpose(0, 1)
    return Reading(scores, KernelRidge(kernel, scale, anchors, array(weight[-1])))


def _inner_products(left: Matrix, right: Matrix, device: torch.device) -> Tensor:
    if not sp.issparse(left):
        return tensor(left, device) @ tensor(right, device).T
    shared = np.intersect1d(left.indices, right.indices)
    pattern, values = Pattern.from_scipy(left[:, shared], device)
    right = right[:, shared]
    blocks = (
        tensor(right[i : i + 128].T.toarray("C"), device) for i in range(0, right.shape[0], 128)
    )
    return torch.cat([weighted_sum(pattern, values, block) for block in blocks], 1)
