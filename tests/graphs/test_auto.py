import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from manyview import GraphClassifier, GraphSet
from manyview.graphs.subtrees import as_sets, subtree_counts
from tests.samples import connectomes


def test_shared_subtrees_add_up_to_the_lesser_counts():
    """A path of 3 and a path of 5, numbered backwards; nodes differ by degree alone."""
    graphs = GraphSet.from_edges([0, 3, 8], {"v": [[0, 1, 7, 6, 5, 4], [1, 2, 6, 5, 4, 3]]})
    counts = subtree_counts(graphs, graphs.views["v"], np.zeros(0, int), depth=1)
    shared = [(sets @ sets.T).toarray().tolist() for sets in map(as_sets, counts)]
    assert shared == [[[3, 3], [3, 5]], [[3, 2], [2, 5]]]


def test_a_measured_diagonal_is_evidence_and_a_conventional_one_is_not():
    (A, y), own = connectomes(effect=0), np.arange(10)
    A[:, 0, own, own] += 6 * y[:, None]
    assert GraphClassifier(random_state=0).fit(A, y).estimate_.accuracy > 0.95
    A[:, 0, own, own] = y[:, None]
    assert GraphClassifier(random_state=0).fit(A, y).estimate_.accuracy < 0.7


def test_which_region_matters():
    """The classes differ only in which of two regions is the strong one."""
    A, y = connectomes(effect=0)
    A[np.arange(60), 0, y] += 3
    assert GraphClassifier(random_state=0, effort="quick").fit(A, y).estimate_.accuracy > 0.9


def test_planted_edges_lead_by_name_in_every_fold():
    A, y = connectomes(80, effect=0)
    for i, j in (1, 4), (4, 7):
        A[:, 1, i, j] = A[:, 1, j, i] = A[:, 1, i, j] + 4 * y
    graphs = GraphSet.from_dense(A, None, ["FA", "RS", "GM"], [*"abcdefghij"])
    found = GraphClassifier(random_state=0).fit(graphs, y).importance_
    top = found.edges[:2]
    assert sorted(top.view + top.source + top.target) == ["RSbe", "RSeh"]
    assert top.worst_rank.max() == 2
    assert (found.views.view[0], found.nodes.node[0], found.nodes.worst_rank[0]) == ("RS", "e", 1)


def test_subjects_alike_in_one_view_are_listed_and_kept_together():
    A, y = connectomes()
    A[41, 0] = A[12, 0] + 0.01 * A[0, 2]
    model = GraphClassifier(random_state=0, effort="quick").fit(A, y)
    assert (model.audit_.near_copies.tolist(), model.audit_.copy_views) == ([[12, 41]], ("view0",))
    assert model.estimate_.folds[12] == model.estimate_.folds[41]


def test_the_baseline_is_the_logistic_regression_that_a_user_would_run():
    """With far more edges than subjects and a rare class, where a loose fit goes astray."""
    A, y = connectomes(64, nodes=40, classes=8, effect=0.05)
    estimate = GraphClassifier(random_state=0, effort="quick").fit(A, y == 0).estimate_
    edges = A[:, :, *np.triu_indices(40)].reshape(64, -1)
    plain = make_pipeline(StandardScaler(), LogisticRegression())
    theirs = cross_val_predict(plain, edges, y == 0, cv=PredefinedSplit(estimate.folds))
    assert estimate.logistic.accuracy == (theirs == (y == 0)).mean()


def test_the_unit_of_the_weights_changes_nothing():
    A, y = connectomes(effect=0.3)
    model = GraphClassifier(random_state=0, effort="quick")
    usual, tiny, huge = (model.fit(A * unit, y).estimate_.proba for unit in (1, 1e-25, 1e25))
    np.testing.assert_allclose([tiny, huge], [usual, usual], atol=0.01)
