import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits, make_moons

from manyview import NodeClassifier
from manyview.nodes import auto, encoding
from manyview.nodes.neighbourhood import Neighbourhood
from manyview.sources.protocol import Labels
from manyview.sources.support import clumping
from tests.samples import blobs, keep


def fit(X, y, groups=None, **options):
    return NodeClassifier(random_state=0, **options).fit(X, y, groups)


@pytest.mark.parametrize(("effort", "least"), [("full", 0.93), ("quick", 0.91)])
def test_digits_from_ten_labels_each(effort, least):
    X, y = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))
    X, y = X[order], y[order]
    model = fit(X[:1400], keep(y[:1400], 10), effort=effort)
    accuracy = (model.transduction_ == y[:1400]).mean()
    assert accuracy > least
    assert model.score(X[1400:], y[1400:]) > least - 0.02
    assert model.estimate_.interval[0] < accuracy < model.estimate_.interval[1] + 0.01


def test_rows_past_the_sample_are_attached_in_their_own_places(monkeypatch):
    monkeypatch.setattr(auto, "MOST_ROWS", 60)
    monkeypatch.setattr(encoding, "_CHUNK", 50)
    X, y = blobs()
    model = fit(X, keep(y, 5))
    assert (model.transduction_ == y).all()
    assert model.estimate_.index.tolist() == np.flatnonzero(keep(y, 5) >= 0).tolist()
    assert model.hypergraph_.shape == (180, 75)
    assert all(
        (y[why.labelled] == 2).all() and len(why.labelled) for why in model.explain([150, 179])
    )
    np.testing.assert_allclose(model.transform(X), model.embedding_, atol=1e-4)


def test_labels_past_the_sample_are_scored_by_a_fit_that_never_saw_their_group(monkeypatch):
    monkeypatch.setattr(auto, "MOST_ROWS", 100)
    rng = np.random.default_rng(0)
    group, y = np.arange(1200) // 4, rng.integers(2, size=300).repeat(4)
    X = rng.normal(size=(300, 20))[group] + 0.3 * rng.normal(size=(1200, 20))
    model = NodeClassifier(random_state=0).fit(X, y, groups=group)
    assert 140 < model.hypergraph_.shape[1] < 260
    assert len(model.estimate_.index) == 1200
    assert abs(model.estimate_.accuracy - 0.5) < 0.08
    X[:, 0] += 9 * y
    assert model.fit(X, y, groups=group).estimate_.accuracy > 0.9


def test_two_moons_from_two_labels_each():
    X, y = make_moons(400, noise=0.05, random_state=0)
    assert (fit(X, keep(y, 2)).transduction_ == y).mean() > 0.97


def test_shuffled_labels_give_an_estimate_at_chance():
    X, y = blobs((200, 200), width=30, spread=3)
    shuffled = np.random.default_rng(0).permutation(keep(y, 120))
    assert 0.38 < fit(X, shuffled).estimate_.accuracy < 0.6


def test_groups_keep_one_customers_rows_from_flattering_the_estimate():
    rng, customer = np.random.default_rng(0), np.arange(240) // 4
    X = rng.normal(size=(60, 20))[customer] + 0.3 * rng.normal(size=(240, 20))
    assert fit(X, customer % 2, effort="quick").estimate_.accuracy > 0.85
    assert fit(X, customer % 2, customer).estimate_.accuracy < 0.68


@pytest.mark.parametrize("width", [5, 40])
def test_one_column_in_other_units_changes_little(width):
    X, y = blobs(width=width, spread=4)
    before = fit(X, keep(y, 6)).transduction_
    X[:, 0] *= 1000
    assert (fit(X, keep(y, 6)).transduction_ == before).mean() > 0.96


def test_a_view_of_noise_is_left_out():
    X, y = blobs(spread=4)
    model = fit({"real": X, "noise": np.random.default_rng(1).normal(size=X.shape)}, keep(y, 10))
    assert model.opinions_.weight[:, 1].mean() < 0.05
    assert (model.transduction_ == fit(X, keep(y, 10)).transduction_).mean() > 0.97


def test_a_view_that_no_labelled_row_has_does_no_harm():
    (X, y), other = blobs(), blobs(seed=1)[0]
    other[keep(y, 5) >= 0] = np.nan
    assert (fit({"a": X, "b": other}, keep(y, 5)).transduction_ == y).all()


def test_labels_from_one_corner_of_each_class_are_seen_to_huddle():
    X, y = blobs((400, 400))
    points, cpu = (
        (X / np.linalg.norm(X, axis=1, keepdims=True)).astype(np.float32),
        torch.device("cpu"),
    )
    walk = Neighbourhood.of(points, cpu).walk(cpu)
    corner = np.r_[np.argsort(X[:400, 3])[:40], 400 + np.argsort(X[400:, 3])[:40]]
    for index, expected in [(np.arange(0, 800, 10), 0), (corner, 1)]:
        labels = Labels(index, y[index], np.arange(80) % 5, np.ones(2), 800, 0, cpu)
        assert clumping(walk.from_labels(labels.targets, 0.9), labels) == expected
