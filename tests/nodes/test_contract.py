"""What scikit-learn and a user's process expect of an estimator."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from manyview import NodeClassifier
from tests.samples import blobs, keep

METHODS = ["auto", "dualhgnn", "rsea"]
EXCEPTIONS = {}


def quick(method, **options):
    return NodeClassifier(method, max_epochs=20, random_state=0, **options)


@parametrize_with_checks(
    [quick(method, device="cpu") for method in METHODS], expected_failed_checks=lambda _: EXCEPTIONS
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_cross_validation_in_a_pipeline_scores_labelled_rows_only():
    X, y = blobs()
    pipeline = make_pipeline(StandardScaler(), quick("auto"))
    assert cross_val_score(pipeline, X, keep(y, 9), cv=3).tolist() == [1, 1, 1]


@pytest.mark.parametrize("method", METHODS)
def test_fitting_leaves_the_process_as_it_was(method):
    def state():
        numpy_state = np.random.get_state()[1:3]  # noqa: NPY002
        return repr(numpy_state), torch.get_rng_state().tolist(), torch.get_num_threads()

    X, y = blobs()
    untouched, before = X.copy(), state()
    NodeClassifier(method, max_epochs=3).fit(X, keep(y, 3))
    assert state() == before
    assert np.array_equal(X, untouched)


def test_another_process_repeats_the_fit_and_opens_the_model(tmp_path):
    X, y = blobs((700, 700), width=20, spread=2)
    np.savez(tmp_path / "data", X=X, y=keep(y, 20))
    script = f"""
import manyview, numpy as np
X, y = np.load("data.npz").values()
for method in {METHODS}:
    model = manyview.NodeClassifier(method, max_epochs=20, random_state=0, device="cpu")
    loaded = manyview.load(method, device="cpu")
    np.save(method, [model.fit(X, y).label_distributions_, loaded.predict_proba(X)])
"""
    models = {method: quick(method, device="cpu").fit(X, keep(y, 20)) for method in METHODS}
    for method, model in models.items():
        model.save(tmp_path / method)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    for method, model in models.items():
        expected = [model.label_distributions_, model.predict_proba(X)]
        np.testing.assert_array_equal(np.load(tmp_path / f"{method}.npy"), expected)
