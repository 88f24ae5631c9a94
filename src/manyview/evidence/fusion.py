"""The one fusion: a weighted sum of the sources' scores, with weights learned out of fold."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from manyview.arrays import Array

_SHRINKAGE = 0.5  # of the weights toward the sources' prior shares
_USUAL_TOTAL = 3.0  # of the weights, for scores whose usual margin is 1
_WRONG_LABELS = 0.02  # the share of labels taken to say nothing


@dataclass(frozen=True, eq=False)
class Fusion:
    weight: Array  # (sources,) none negative
    bias: Array  # (classes,)

    def toward(self, other: "Fusion", share: float) -> "Fusion":
        pairs = (self.weight, other.weight), (self.bias, other.bias)
        return Fusion(*((1 - share) * ours + share * theirs for ours, theirs in pairs))


def fit_fusion(
    scores: Array, truth: Array, class_weight: Array, counts: Array, prior: Array
) -> Fusion:
    """The likeliest fusion of held-out `scores` (sources, labels, classes).

    With few labels it stays near the sources' `prior` shares, and near the class shares that
    the label `counts` show. A source with no share gets no weight.
    The likelihood is robust: a label that no source can explain is
    given up on, and does not flatten every other answer.
    """
    n_sources, n, n_classes = scores.shape
    flat, prior = scores.reshape(n_sources, -1).astype(float), prior / prior.sum()
    shares = np.log((counts + 1) * class_weight + 1e-9)
    shares -= shares.mean()
    rows, importance = np.arange(n), class_weight[truth]

    def unpack(v: Array) -> tuple[Array, float, Array]:
        return v[:n_sources], float(v[n_sources]), v[n_sources + 1 :]

    def objective(v: Array) -> tuple[float, Array]:
        weight, trust, offset = unpack(v)
        proba = softmax((weight @ flat).reshape(n, n_classes) + trust * shares + offset, 1)
        explained = (1 - _WRONG_LABELS) * proba[rows, truth]
        likelihood = explained + _WRONG_LABELS / n_classes
        proba[rows, truth] -= 1
        residual = proba * (importance * explained / likelihood)[:, None]
        by_class, excess = residual.sum(0), weight.sum() - _USUAL_TOTAL
        apart = weight - weight.sum() * prior
        penalty = (
            _SHRINKAGE * apart @ apart + 0.05 * excess**2 + (trust - 0.5) ** 2 + 5 * offset @ offset
        )
        gradient = [
            flat @ residual.ravel() + 2 * _SHRINKAGE * (apart - apart @ prior) + 0.1 * excess,
            [by_class @ shares + 2 * (trust - 0.5)],
            by_class + 10 * offset,
        ]
        return float(penalty - importance @ np.log(likelihood)), np.concatenate(gradient)

    start = np.r_[_USUAL_TOTAL * prior, 0.5, np.zeros(n_classes)]
    bounds = [(0, np.inf if share else 0) for share in (*prior, 1)] + [
        (-np.inf, np.inf)
    ] * n_classes
    best = minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-7).x
    weight, trust, offset = unpack(best)
    return Fusion(weight.astype(np.float32), (trust * shares + offset).astype(np.float32))


def skill(scores: Array, truth: Array) -> tuple[float, float]:
    """The factor that makes one source's held-out `scores` likeliest, and its gain over chance.

    The gain is twice the log-likelihood ratio with the classes balanced, so for a source of
    noise it is about chi-squared with one degree of freedom, or 0.
    """
    if not len(truth):
        return 1.0, 0.0
    weight = 1 / np.bincount(truth)[truth]
    weight *= weight.sum() / np.square(weight).sum()
    factors, n_classes = np.r_[0, np.geomspace(0.1, 10, 15)], scores.shape[1]
    own = np.array([softmax(f * scores, 1)[np.arange(len(truth)), truth] for f in factors])
    gains = 2 * np.log((1 - _WRONG_LABELS) * n_classes * own + _WRONG_LABELS) @ weight
    return float(factors[gains.argmax()]), float(gains.max())
