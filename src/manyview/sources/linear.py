"""Linear sources: discriminant analysis, a Gaussian mixture, and logistic regression."""

import warnings
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from manyview.arrays import Array
from manyview.sources.protocol import Labels, Reading, array, tensor
from manyview.store import record


@record("linear")
@dataclass(frozen=True, eq=False)
class Linear:
    weight: Array  # (features, classes)
    bias: Array

    def read(self, features: Array, device: torch.device) -> Tensor:
        return tensor(features, device) @ tensor(self.weight, device) + tensor(self.bias, device)


def linear_reading(x: Tensor, weight: Tensor, bias: Tensor) -> Reading:
    """From each copy's (features, classes) weights and (classes,) bias."""
    return Reading(x @ weight + bias[:, None], Linear(array(weight[-1]), array(bias[-1])), weight)


def within_class_whitening(x: Tensor, targets: Tensor, shrinkage: float) -> tuple[Tensor, Tensor]:
    """For each copy, the map that makes the classes round, and their means after it.

    `targets` is (copies, rows, classes). The covariance is shrunk toward a sphere.
    """
    mass, size = targets.sum(1).clamp_min(1e-6), x.shape[1]
    centre = x.mean(0)
    x = x - centre
    means = targets.mT @ x / mass[..., None]
    scatter = torch.stack([(x.T * weight) @ x for weight in targets.sum(2)])
    covariance = (scatter - means.mT * mass[:, None] @ means).double() / mass.sum(1)[:, None, None]
    # With one label a class there is no spread within classes to measure.
    radius = covariance.diagonal(dim1=1, dim2=2).mean(1) + 1e-3 * x.square().mean() + 1e-12
    sphere = torch.eye(size, device=x.device) * radius[:, None, None]
    root = torch.linalg.cholesky(covariance.lerp(sphere, shrinkage))
    whitening = torch.linalg.inv(root).mT.float()
    return whitening, (means + centre) @ whitening


def discriminant(points: Array, labels: Labels) -> Reading:
    """Linear discriminant analysis, shrunk the more the fewer the labels."""
    x, index = labels.tensor(points), torch.tensor(labels.index)
    shrinkage = x.shape[1] / (x.shape[1] + len(index) / 4)
    whitening, means = within_class_whitening(
        x[index], labels.targets[:, index], max(shrinkage, 0.01)
    )
    return linear_reading(x, whitening @ means.mT, -means.square().sum(2) / 2)


def mixture(points: Array, labels: Labels, teacher: Tensor) -> Reading:
    """A Gaussian a class, fitted to all rows by two steps of EM from a teacher's probabilities.

    Each row is scored as if left out of the means, or it would only repeat its teacher.
    """
    x, shrinkage = labels.tensor(points), 0.2
    x = x - (centre := x.mean(0))
    shares = labels.tensor(np.log(labels.counts + 1))[:, None]
    for _ in range(2):
        whitening, means = within_class_whitening(x, teacher, shrinkage)
        mass = teacher.sum(1, keepdim=True).clamp_min(1e-3)
        distance = torch.stack(
            [torch.cdist(x @ w, m).square() for w, m in zip(whitening, means, strict=True)]
        )
        others = (mass - teacher).clamp_min(1e-3)
        distance *= (mass / others).square()
        distance /= 1 - (teacher * distance * (1 - shrinkage) / len(x)).clamp_max(0.9)
        scores = _log_density(distance, 1 + 1 / others.clamp_min(0.1), x.shape[1])
        scores = (scores - scores.amax(2, keepdim=True)).clamp_min(-1e3)
        teacher = labels.overrule((scores / 2 + shares).softmax(2))
    size = 1 + 1 / mass[-1, 0].clamp_min(0.1)
    return Reading(
        scores, Centroids(array(centre), array(whitening[-1]), array(means[-1]), array(size))
    )


def _log_density(distance: Tensor, spread: Tensor, size: int) -> Tensor:
    return -(distance / spread + size * spread.log()) / 2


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


def logistic(features: Array, labels: Labels) -> Reading:
    """Logistic regression with the classes balanced. Features should be standardised."""
    weight = np.zeros((len(labels.known), features.shape[1], labels.n_classes))
    bias = np.zeros((len(labels.known), labels.n_classes))
    for copy, seen in enumerate(labels.known):
        classes = np.unique(labels.truth[seen])
        if len(classes) > 1:
            model = LogisticRegression(C=0.1, class_weight="balanced", tol=1e-3)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model.fit(features[labels.index[seen]], labels.truth[seen])
            rows = classes[-len(model.coef_) :]  # two classes share one row, the second's
            weight[copy][:, rows], bias[copy, rows] = model.coef_.T, model.intercept_
    return linear_reading(*map(labels.tensor, (features, weight, bias)))
