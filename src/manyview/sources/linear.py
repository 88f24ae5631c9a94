"""Linear sources: discriminant analysis and logistic regression."""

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
    mass, centre = targets.sum(1).clamp_min(1e-6), x.mean(0)
    x = x - centre
    means = targets.mT @ x / mass[..., None]
    scatter = torch.stack([(x.T * weight) @ x for weight in targets.sum(2)])
    covariance = (scatter - means.mT * mass[:, None] @ means) / mass.sum(1)[:, None, None]
    whitening, _ = shrunk_whitening(covariance, x.square().mean(), shrinkage)
    return whitening, (means + centre) @ whitening


def shrunk_whitening(within: Tensor, overall: Tensor, shrinkage: float) -> tuple[Tensor, Tensor]:
    """The maps that whiten covariances after shrinking each toward a sphere, and its variance."""
    # With one label a class there is no spread within classes to measure.
    radius = within.diagonal(dim1=1, dim2=2).mean(1) + 1e-3 * overall + 1e-12
    sphere = torch.eye(within.shape[1], device=within.device) * radius[:, None, None]
    root = torch.linalg.cholesky(within.lerp(sphere, shrinkage).double())
    return torch.linalg.inv(root).mT.float(), radius


def discriminant(points: Array, labels: Labels) -> Reading:
    """Linear discriminant analysis, shrunk the more the fewer the labels."""
    x, index = labels.tensor(points), torch.tensor(labels.index)
    shrinkage = x.shape[1] / (x.shape[1] + len(index) / 4)
    whitening, means = within_class_whitening(
        x[index], labels.targets[:, index], max(shrinkage, 0.01)
    )
    return linear_reading(x, whitening @ means.mT, -means.square().sum(2) / 2)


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
