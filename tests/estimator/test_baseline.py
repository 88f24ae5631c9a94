import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import scale

from manyview.estimator.baseline import logistic_baseline
from manyview.estimator.task import Task


@pytest.mark.parametrize(("width", "sparse"), [(8, False), (400, False), (400, True)])
def test_the_baseline_is_scikit_learns_cross_validated_regression(width, sparse):
    rng, y = np.random.default_rng(0), np.arange(60) % 3
    X = rng.normal(size=(60, width)) * (rng.random((60, width)) < (0.02 if sparse else 1))
    X[:, 0] += y
    task = Task(y, np.ones(3), np.arange(60), np.zeros(60, bool), 0, torch.device("cpu"), None)
    expected = cross_val_predict(
        LogisticRegression(tol=1e-8, max_iter=1000),
        X if sparse else scale(X),
        y,
        cv=PredefinedSplit(task.folds),
        method="predict_proba",
    )
    views = [X[:, :5], sp.csr_array(X[:, 5:]) if sparse else X[:, 5:]]
    np.testing.assert_allclose(logistic_baseline(views, task), expected, atol=0.03)
