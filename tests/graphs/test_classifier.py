import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score

from manyview import GraphClassifier, GraphSet, InputError, load
from tests.samples import connectomes, rings_and_paths


@pytest.fixture(params=["auto", "rsea"])
def model(request):
    return GraphClassifier(request.param, max_epochs=25, random_state=0)


def test_a_view_of_noise_ends_with_the_least_weight(model):
    new, truth = connectomes(seed=1)
    answers = model.fit(*connectomes(120)).answer(new)
    assert (answers.proba.argmax(1) == truth).mean() > 0.95
    weight = answers.opinions.weight.mean(0)
    assert weight[2] < weight[:2].min() / 2


def test_scikit_learn_splits_and_searches_a_set(model):
    arguments, y = rings_and_paths(90)
    graphs = GraphSet.from_edges(**arguments)
    assert cross_val_score(model, graphs, 2 * y - 1, cv=2).min() > 0.9
    search = GridSearchCV(model, {"class_weight": [None, "balanced"]}, cv=2).fit(graphs, y)
    assert search.best_score_ > 0.9


@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_saving_and_batching_change_nothing(model, kind, tmp_path):
    data, y = connectomes() if kind == "dense" else rings_and_paths()
    graphs = GraphSet.from_dense(data) if kind == "dense" else GraphSet.from_edges(**data)
    model.fit(graphs, y).save(tmp_path / "model")
    loaded, together = load(tmp_path / "model"), model.answer(graphs)
    np.testing.assert_allclose(loaded.transform(graphs), together.embedding, atol=1e-4)
    alone = np.vstack([loaded.predict_proba(graphs[i]) for i in range(9)])
    np.testing.assert_allclose(alone, together.proba[:9], atol=1e-3)


def test_views_and_nodes_are_matched_by_name(model):
    (A, y), names, order = connectomes(), np.array([*"abcdefghij"]), np.roll(np.arange(10), 3)
    graphs = GraphSet.from_dense(A, view_names=["x", "z", "y"], node_names=names)
    flipped = GraphSet.from_dense(A[:, ::-1], view_names=["y", "z", "x"], node_names=names)
    moved = GraphSet.from_dense(A[:, :, order][..., order], None, ["x", "z", "y"], names[order])
    first = model.fit(graphs, y).answer(graphs)
    assert first.opinions.view_names == ("x", "z", "y")
    np.testing.assert_allclose(model.predict_proba(flipped), first.proba, atol=1e-5)
    np.testing.assert_allclose(model.predict_proba(moved), first.proba, atol=1e-5)
    np.testing.assert_allclose(
        model.fit(flipped, y).opinions(graphs).weight[:, ::-1], first.opinions.weight, atol=1e-3
    )
    fewer = GraphSet.from_dense(A[:, :, 1:, 1:], None, ["x", "z", "y"], names[1:])
    A[:, :, 0] = A[..., 0] = np.nan
    masked = GraphSet.from_dense(A, None, ["x", "z", "y"], names)
    np.testing.assert_allclose(model.predict_proba(fewer), model.predict_proba(masked), atol=1e-5)
    with pytest.raises(InputError, match="knows the views"):
        model.predict(A)


def test_a_missing_view_has_no_evidence_and_no_weight(model):
    A, y = connectomes()
    A[:18, 0] = A[30, 1, 4] = A[30, 1, :, 4] = A[59] = np.nan
    opinions = model.fit(A, y).opinions_
    assert (opinions.weight[:18, 0] == 0).all()
    assert (opinions.view_uncertainty[:18, 0] == 1).all()
    assert opinions.uncertainty[59] == 1
    np.testing.assert_allclose(opinions.weight[:59].sum(1), 1, atol=1e-5)
    assert (model.predict(A) == y)[:59].mean() > 0.95


def test_signs_are_information_and_bare_graphs_stay_finite(model):
    y, sizes = np.arange(60) % 2, np.r_[[5] * 57, 1, 3, 0]
    A = np.random.default_rng(0).uniform(1, 2, (60, 1, 5, 5)) * (2 * y - 1)[:, None, None, None]
    A[58] = 0
    graphs = GraphSet.from_dense(A, n_nodes=sizes)
    answers = model.fit(graphs, y).answer(graphs)
    assert np.isfinite(answers.proba).all()
    assert np.isfinite(answers.embedding).all()
    assert (answers.proba.argmax(1) == y)[:57].all()
    assert np.isfinite(model.predict_proba(graphs[59])).all()


def test_opposed_views_conflict_among_a_hundred_classes(model):
    (A, y), (new, truth) = connectomes(800, 12, 100, effect=4), connectomes(100, 12, 100, 4, seed=1)
    model.set_params(max_epochs=40).fit(A[:, :2], y)
    opposed = np.stack([new[:, 0], np.roll(new[:, 1], 1, 0)], 1)
    assert (model.predict(new[:, :2]) == truth).mean() > 0.95
    assert model.opinions(new[:, :2]).conflict.mean() < 0.25
    assert model.opinions(opposed).conflict.mean() > 0.5


def test_groups_keep_a_persons_scans_from_flattering_the_estimate(model):
    A, y = connectomes(40, effect=0)
    scans = np.repeat(A, 3, 0) + 0.1 * connectomes(120, effect=0, seed=1)[0]
    model.set_params(estimate=True)
    assert model.fit(scans, np.repeat(y, 3), np.arange(120) // 3).estimate_.accuracy < 0.7


def test_class_weight_favours_the_rare_class(model):
    (A, y), new = connectomes(200, 3, effect=0.15), connectomes(200, 3, effect=0.15, seed=1)[0]
    rare = (y == 0) | (np.arange(200) < 40)
    plain = model.fit(A[rare], y[rare]).predict_proba(new)[:, 1].mean()
    weighted = model.set_params(class_weight="balanced").fit(A[rare], y[rare]).predict_proba(new)
    assert weighted[:, 1].mean() > plain + 0.05
