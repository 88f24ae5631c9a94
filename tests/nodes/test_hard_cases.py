"""Numbers that break other tools, for each method."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp

from manyview import NodeClassifier
from tests.samples import blobs, keep


@pytest.fixture(params=["auto", "dualhgnn", "rsea"])
def fit(request):
    return NodeClassifier(request.param, max_epochs=80, random_state=0).fit


def test_a_cluster_without_labels_gets_finite_probabilities(fit):
    X, y = blobs(spread=50)
    model = fit(X, keep(y, [5, 5, 0]))
    np.testing.assert_allclose(model.label_distributions_.sum(1), 1, atol=1e-5)
    assert (model.transduction_ == y)[y < 2].all()


@pytest.mark.parametrize("factor", [1e6, 1e100])
def test_a_far_row_is_never_confident(fit, factor):
    X, y = blobs()
    answers = fit(X, keep(y, 5)).answer(X[::20] * factor)
    assert answers.proba.max() < 0.4
    assert answers.opinions.uncertainty.min() > 0.9


@pytest.mark.parametrize("factor", [1000, 1e-30])
def test_the_tables_unit_changes_nothing(fit, factor):
    X, y = blobs(width=20, spread=3)
    before = fit(X, keep(y, 5)).transduction_
    assert (fit(X * factor, keep(y, 5)).transduction_ == before).mean() > 0.98


def test_wide_sparse_input_is_never_made_dense(fit):
    rng, y = np.random.default_rng(0), np.arange(2000) % 2
    words = np.c_[
        rng.integers(100_000, size=(2000, 20)), rng.integers(30, size=(2000, 10)) + 30 * y[:, None]
    ]
    X = sp.csr_array(
        (np.ones(1999 * 30), (np.repeat(np.arange(1999), 30), words[:-1].ravel())), (2000, 100_000)
    )
    tracemalloc.start()
    model = fit(X, keep(y, 10))
    predicted, peak = model.predict(X), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 100_000 * 4 / 2
    assert np.isfinite(model.label_distributions_).all()
    assert (predicted == y).mean() > 0.97


def test_identical_rows_with_clashing_labels_stay_finite(fit):
    X, y = blobs()
    X[:30], partial = X[0], keep(y, 4)
    partial[1] = 1
    model = fit(X, partial)
    assert np.isfinite(model.label_distributions_).all()
    assert (model.transduction_ == y)[60:].all()
    assert model.transduction_[1] == 1


def test_six_rows_with_a_constant_column_and_one_label_a_class(fit):
    X, y = blobs((3, 3), spread=30)
    assert (fit(np.c_[X, np.full(6, 0.1)], keep(y, 1)).transduction_ == y).all()


def test_a_table_that_says_nothing_gets_no_confident_answer(fit):
    assert fit(np.ones((8, 3)), [0, 1] * 2 + [-1] * 4).predict_proba(np.ones((1, 3))).max() < 0.7


def test_clusters_on_one_line_are_told_apart(fit):
    y = np.repeat(np.arange(4), 40)
    X = 20 * y[:, None] + np.random.default_rng(0).normal(size=(160, 1))
    assert (fit(X, keep(y, 3)).transduction_ == y).all()


@pytest.mark.parametrize("counts", [5, [50, 50, 2]])
def test_a_small_class_is_found(fit, counts):
    X, y = blobs((1000, 1000, 30), spread=10)
    predicted = fit(X, keep(y, counts)).transduction_
    assert (predicted[y == 2] == 2).mean() > 0.9
    assert (predicted == y).mean() > 0.99


def test_a_rows_answer_does_not_depend_on_its_batch(fit):
    (X, y), new = blobs(spread=3), blobs(spread=3, seed=1)[0]
    model, order = fit(X, keep(y, 5)), np.random.default_rng(0).permutation(180)
    together = model.predict_proba(new)
    np.testing.assert_allclose(model.predict_proba(new[order]), together[order], atol=1e-4)
    alone = np.vstack([model.predict_proba(row[None]) for row in new[::9]])
    np.testing.assert_allclose(alone, together[::9], atol=1e-4)
