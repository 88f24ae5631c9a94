"""How good the answers are, judged on predictions made without each instance's label."""

from dataclasses import dataclass

import numpy as np

from manyview.arrays import Array
from manyview.store import record

_Z = 1.959964  # the normal quantile of a 95% interval


@record("estimate")
@dataclass(frozen=True, eq=False)
class Estimate:
    """Out-of-fold predictions for the labelled instances, and their scores as shares of 1."""

    index: Array  # (labelled,) positions among the instances given to fit
    truth: Array  # (labelled,) positions in classes_
    proba: Array  # (labelled, classes)
    groups: Array  # (labelled,) instances with one number are not independent

    @property
    def _correct(self) -> Array:
        correct: Array = self.proba.argmax(1) == self.truth
        return correct

    @property
    def accuracy(self) -> float:
        return float(self._correct.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the accuracy."""
        return _wilson(self._correct, np.ones(len(self.truth)), self.groups)

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the classes' recalls."""
        return float(np.average(self._correct, weights=self._balance))

    @property
    def balanced_interval(self) -> tuple[float, float]:
        return _wilson(self._correct, self._balance, self.groups)

    @property
    def majority(self) -> float:
        """The accuracy of always answering the commonest class."""
        return float(np.bincount(self.truth).max() / len(self.truth))

    @property
    def _balance(self) -> Array:
        return 1 / np.bincount(self.truth)[self.truth]

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"Estimate(accuracy={self.accuracy:.3f}, interval=({low:.3f}, {high:.3f}),"
            f" balanced_accuracy={self.balanced_accuracy:.3f}, majority={self.majority:.3f})"
        )


def _wilson(correct: Array, weight: Array, groups: Array) -> tuple[float, float]:
    """Wilson's interval, on the sample size that unequal weights and shared groups leave."""
    weight = weight / weight.sum()
    share = float(weight @ correct)
    n = 1 / np.square(weight).sum()
    if correct.all() or not correct.any():
        n = 1 / np.square(np.bincount(groups, weight)).sum()
    else:
        residual = weight * (correct - share)
        n /= max(1, np.square(np.bincount(groups, residual)).sum() / np.square(residual).sum())
    centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * np.sqrt(max(share * (1 - share), 0) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return float(max(centre - half, 0)), float(min(centre + half, 1))
