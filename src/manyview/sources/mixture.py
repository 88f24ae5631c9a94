"""A Gaussian a class, fitted to all rows by two steps of EM from a teacher's probabilities."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from manyview.arrays import Array
from manyview.sources.linear import shrunk_whitening
from manyview.sources.protocol import Labels, Reading, array, probabilities, tensor
from manyview.store import record

_SHRINKAGE = 0.2


@record("centroids")
@dataclass(frozen=True, eq=False)
class Centroids:
    centre: Array
    whitening: Array
    means: Array
    spread: Array  # (classes,) above 1 where few rows fix a mean

    def read(self, features: Array, device: torch.device) -> Tensor:
        x = tensor(features - self.centre, device) @ tensor(self.whitening, device)
        means = tensor(self.means, device)
        distance = x.square().sum(1, keepdim=True) - 2 * x @ means.T + means.square().sum(1)
        return _log_density(distance, tensor(self.spread, device), x.shape[1])


class Mixture:
    """The rows are turned once to their principal axes, where their covariance is diagonal."""

    def __init__(self, points: Array, labels: Labels) -> None:
        self.labels, self.centre = labels, points.mean(0)
        x = labels.tensor(points - self.centre)
        variance, axes = torch.linalg.eigh((x.T @ x / len(x)).double())
        self.variance, self.axes = variance.clamp_min(0).float(), axes.float()
        self.x = x @ self.axes
        self.squares = self.x.square()

    def learn(self, teacher: Tensor) -> Reading:
        """Each row is scored as if left out of the means, or it would only repeat its teacher."""
        labels, (n, size) = self.labels, self.x.shape
        shares = labels.tensor(np.log(labels.counts + 1))[:, None]
        for again in (True, False):
            mass = teacher.sum(1, keepdim=True).clamp_min(1e-3)
            distance, whitening, means = self._distances(teacher, mass)
            others = (mass - teacher).clamp_min_(1e-3)
            distance *= (mass / others).square_()
            distance /= 1 - (teacher * distance).mul_((1 - _SHRINKAGE) / n).clamp_max_(0.9)
            scores = _log_density(distance, others.clamp_min_(0.1).reciprocal_().add_(1), size)
            scores = scores.sub_(scores.amax(2, keepdim=True)).clamp_min_(-1e3)
            if again:
                teacher = labels.overrule(probabilities(shares.add(scores, alpha=0.5)))
        parts = self.axes @ whitening[-1], means[-1], 1 + 1 / mass[-1, 0].clamp_min(0.1)
        return Reading(scores, Centroids(self.centre, *map(array, parts)))

    def _distances(self, teacher: Tensor, mass: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Squared, from rows to class means; the whitening that they are under; and those means.

        The shrunk covariance within classes is S = D - B, with D diagonal and B that of the
        means. So x'S⁻¹x = x'D⁻¹x + x'S⁻¹BD⁻¹x, and no copy has to whiten all the rows.
        """
        x, share = self.x, mass / len(self.x)
        means = (teacher.mT @ x / mass.mT).mT  # (copies, size, classes)
        within = self.variance.diag() - means * share @ means.mT
        whitening, radius = shrunk_whitening(within, self.variance.mean(), _SHRINKAGE)
        diagonal = self.variance.lerp(radius[:, None], _SHRINKAGE)
        white = whitening.mT @ means
        inner = x @ (whitening @ white)
        between = x @ (means / diagonal[..., None] * share * (1 - _SHRINKAGE))
        length = (self.squares @ diagonal.reciprocal().T).T + between.mul_(inner).sum(2)
        distance = inner.mul_(-2).add_(length[..., None]).add_(white.square().sum(1, keepdim=True))
        return distance.clamp_min_(0), whitening, white.mT


def _log_density(distance: Tensor, spread: Tensor, size: int) -> Tensor:
    return (distance / spread).add_(spread.log(), alpha=size).mul_(-0.5)
