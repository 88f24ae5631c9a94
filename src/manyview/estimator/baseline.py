"""The logistic regression that every estimate is shown beside."""

import warnings
from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from manyview.arrays import Array, Matrix
from manyview.estimator.task import Task
from manyview.threads import in_threads, pieces

_MOST_LABELS = 5000  # that one fold's regression learns from


def logistic_baseline(views: Sequence[Matrix], task: Task) -> Array:
    """Out-of-fold probabilities. The first rows of each view are those of `task.labelled`."""
    truth, folds = task.codes[task.labelled], task.folds
    X = _design([view[: len(truth)] for view in views])
    proba = np.zeros((len(truth), task.n_classes), np.float32)

    def score(fold: int) -> None:
        seen = np.random.default_rng(fold).permutation(np.flatnonzero(folds != fold))[:_MOST_LABELS]
        held, classes = np.flatnonzero(folds == fold), np.unique(truth[seen])
        if len(classes) < 2:
            proba[np.ix_(held, classes)] = 1
            return
        used = np.union1d(X[seen].indices, [0]) if sp.issparse(X) else slice(None)
        model = LogisticRegression().fit(
            X[seen][:, used], truth[seen], task.class_weight[truth[seen]]
        )
        proba[np.ix_(held, classes)] = model.predict_proba(X[held][:, used])

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The number of unique classes")
        in_threads(score, np.unique(folds).tolist())
    return proba


def _design(views: list[Matrix]) -> Matrix:
    """The views side by side, standardised unless one is sparse.

    Far more columns than rows are rotated into as many as there are rows, which changes no answer.
    """
    if any(map(sp.issparse, views)):
        return sp.hstack([*map(sp.csr_array, views)], "csr")
    count, width = len(views[0]), sum(view.shape[1] for view in views)
    size = max(2**23 // count, 1)
    blocks = (
        StandardScaler().fit_transform(view[:, columns])
        for view in views
        for columns in pieces(view.shape[1], size)
    )
    if width < 4 * count:
        return np.hstack([*blocks])
    variance, axes = np.linalg.eigh(sum((block @ block.T).astype(float) for block in blocks))
    return axes * np.sqrt(variance.clip(0))
