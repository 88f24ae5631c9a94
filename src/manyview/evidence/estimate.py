"""How good the answers are, judged on predictions made without each instance's label."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from manyview.arrays import Array
from manyview.errors import InputError
from manyview.store import record

_Z = 1.959964  # the normal quantile of a 95% interval


@record("estimate")
@dataclass(frozen=True, eq=False)
class Estimate:
    """Out-of-fold predictions for labelled instances, and their scores as shares of 1.

    Intervals are 95%, and allow for `groups`.
    """

    index: Array  # (labelled,) positions among the instances given to fit
    truth: Array  # (labelled,) positions in classes_
    proba: Array  # (labelled, classes)
    groups: Array  # (labelled,) instances with one number are not independent
    folds: Array  # (labelled,)
    count: int  # of the instances given to fit
    baseline: Array  # (labelled, classes) from a logistic regression, on the same folds
    caveats: tuple[str, ...] = ()  # reasons not to take the scores at face value
    p_value: float | None = None  # of the balanced accuracy, among fits to shuffled labels

    @property
    def _correct(self) -> Array:
        correct: Array = self.proba.argmax(1) == self.truth
        return correct

    @property
    def accuracy(self) -> float:
        return float(self._correct.mean())

    @property
    def interval(self) -> tuple[float, float]:
        return _wilson(self._correct, np.ones(len(self.truth)), self.groups)

    @property
    def recall(self) -> Array:
        """(classes,); NaN for a class with no label here."""
        parts = (self._correct[self.truth == c] for c in range(self.proba.shape[1]))
        return np.array([part.mean() if len(part) else np.nan for part in parts])

    @property
    def recall_interval(self) -> Array:
        """(classes, 2)."""
        masks = (self.truth == c for c in range(self.proba.shape[1]))
        return np.array([self.among(m).interval if m.any() else (np.nan, np.nan) for m in masks])

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the classes' recalls."""
        return float(np.nanmean(self.recall))

    @property
    def balanced_interval(self) -> tuple[float, float]:
        return _wilson(self._correct, 1 / np.bincount(self.truth)[self.truth], self.groups)

    @property
    def roc_auc(self) -> float:
        """The mean over the classes, each against the rest; NaN if there is only one here."""
        return self._area()[0]

    @property
    def roc_auc_interval(self) -> tuple[float, float]:
        """DeLong's variance, as Wilson's interval on the sample size that it stands for."""
        area, influence = self._area()
        variance = np.square(np.bincount(self.groups, influence)).sum()
        fewest = min(len(np.unique(self.groups[self.truth == c])) for c in np.unique(self.truth))
        return _around(area, area * (1 - area) / variance if variance > 1e-12 else 2 * fewest)

    def _area(self) -> tuple[float, Array]:
        """The area, and how much each instance moves it."""
        classes, influence, area = np.unique(self.truth), np.zeros(len(self.truth)), 0.0
        if len(classes) < 2:
            return math.nan, influence
        for c in classes:
            score, own = self.proba[:, c], self.truth == c
            ranks = rankdata(score)
            wins = (ranks[own] - rankdata(score[own])) / (~own).sum()
            losses = 1 - (ranks[~own] - rankdata(score[~own])) / own.sum()
            area += wins.mean()
            influence[own] += (wins - wins.mean()) / len(wins)
            influence[~own] += (losses - wins.mean()) / len(losses)
        return float(area / len(classes)), influence / len(classes)

    @property
    def majority(self) -> float:
        """The accuracy of always answering the commonest class."""
        return float(np.bincount(self.truth).max() / len(self.truth))

    @property
    def logistic(self) -> "Estimate":
        """The same scores for a logistic regression on the standardised columns."""
        return replace(self, proba=self.baseline, p_value=None)

    def among(self, kept: Array) -> "Estimate":
        """The estimate from the labelled instances that the mask `kept` marks."""
        names = "index", "truth", "proba", "groups", "folds", "baseline"
        return replace(self, p_value=None, **{name: getattr(self, name)[kept] for name in names})

    def threshold(self, precision: float) -> float:
        """The least confidence above which answers reach `precision`; infinite if none does.

        One wrong answer is added to those seen, so that a lucky few cannot set it.
        """
        if not 0 < precision < 1:
            raise InputError(f"precision must be between 0 and 1, got {precision}.")
        order = np.argsort(-self.proba.max(1), kind="stable")
        confidence, right = self.proba.max(1)[order], self._correct[order].cumsum()
        last_of_a_tie = np.r_[np.diff(confidence) < 0, True]
        enough = (right >= precision * np.arange(2, len(order) + 2)) & last_of_a_tie
        return 0.0 if enough[-1] else float(confidence[enough].min(initial=math.inf))

    def confound(self, values: Any) -> "Confound":
        """What a column such as site or age explains. Numbers are cut into quartiles."""
        if np.shape(values) != (self.count,):
            raise InputError(f"A confound needs one value for each of {self.count:,} instances.")
        column = pd.Series(np.asarray(values, object)[self.index]).infer_objects()
        if column.dtype.kind in "iuf" and column.nunique() > 10:
            column = pd.qcut(column, 4, duplicates="drop", precision=9)
        level, names = pd.factorize(column, sort=True, use_na_sentinel=False)
        seen = np.zeros((self.folds.max() + 1, len(names), self.proba.shape[1]))
        np.add.at(seen, (self.folds, level, self.truth), 1)
        others = seen.sum(0) - seen  # by fold, the other folds' counts
        votes = (others + 0.5) / (others + 0.5).sum(1, keepdims=True)  # with classes balanced
        votes = votes[self.folds, level]
        alone = replace(self, proba=votes / votes.sum(1, keepdims=True), p_value=None)
        return Confound(
            alone, {_title(name): self.among(level == i) for i, name in enumerate(names)}
        )

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"Estimate(accuracy={self.accuracy:.3f}, interval=({low:.3f}, {high:.3f}),"
            f" balanced_accuracy={self.balanced_accuracy:.3f}, majority={self.majority:.3f},"
            f" logistic={self.logistic.accuracy:.3f}, caveats={self.caveats})"
        )


class Confound(NamedTuple):
    alone: Estimate  # of predicting the label from that column and nothing else
    levels: dict[str, Estimate]  # of the model, within each level


def _title(level: Any) -> str:
    if isinstance(level, pd.Interval):
        return f"{level.left:g} to {level.right:g}"
    return "missing" if pd.isna(level) else str(level)


def _wilson(correct: Array, weight: Array, groups: Array) -> tuple[float, float]:
    """Wilson's interval, on the sample size that unequal weights and shared groups leave."""
    weight = weight / weight.sum()
    share = float(weight @ correct)
    if correct.all() or not correct.any():
        return _around(share, 1 / np.square(np.bincount(groups, weight)).sum())
    residual = weight * (correct - share)
    inflation = max(1, np.square(np.bincount(groups, residual)).sum() / np.square(residual).sum())
    return _around(share, 1 / np.square(weight).sum() / inflation)


def _around(share: float, n: float) -> tuple[float, float]:
    centre = (share + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * np.sqrt(max(share * (1 - share), 0) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    return float(max(centre - half, 0)), float(min(centre + half, 1))
