"""The default's doubts, advice and estimate."""

import numpy as np
import pandas as pd
import pytest

from manyview import InputError, NodeClassifier, load
from tests.samples import blobs, keep


def fit(X, y, effort="full", permutations=0, **more):
    return NodeClassifier(effort=effort, permutations=permutations, random_state=0).fit(
        X, y, **more
    )


def test_a_cluster_without_labels_is_the_most_uncertain_and_the_first_suggested():
    X, y = blobs(spread=50)
    model = fit(X, keep(y, [5, 5, 0]))
    for uncertainty in model.opinions_.uncertainty, model.opinions(X + 0.01).uncertainty:
        assert uncertainty[y == 2].min() > max(0.95, uncertainty[y < 2].max())
    suggested = model.suggest(5)
    assert y[suggested[0]] == 2
    assert len(set(suggested)) == 5
    assert sorted(model.suggest(1000)) == np.flatnonzero(keep(y, [5, 5, 0]) < 0).tolist()


def test_flipped_labels_lead_the_suspects():
    X, y = blobs()
    partial = keep(y, 15)
    partial[[2, 65, 130]] = 1, 2, 0
    model = fit(X, partial)
    assert sorted(model.suspects_[:3]) == [2, 65, 130]
    assert (model.transduction_ == y)[partial < 0].all()


def test_a_clash_among_identical_rows_is_listed_and_suspected():
    X, y = blobs()
    X[:30], partial = X[0], keep(y, 0)
    partial[[0, 1, *range(40, 180, 7)]] = 0, 1, *y[40::7]
    model = fit(X, partial)
    assert model.audit_.near_copies.tolist() == [[0, 1]]
    assert model.estimate_.folds[0] == model.estimate_.folds[1]
    assert model.suspects_[0] == 1


def test_copies_cannot_flatter_the_estimate():
    X = np.repeat(np.random.default_rng(0).normal(size=(70, 20)), 3, 0)
    assert fit(X, np.arange(210) // 3 % 2).estimate_.accuracy < 0.66


def test_a_column_that_gives_the_label_away_is_named():
    X, y = blobs(spread=2)
    frame = pd.DataFrame({"ward": np.array([*"xyz"])[y], "a": X[:, 0], "number": np.arange(180)})
    assert fit(frame, keep(y, 20), "quick").audit_.giveaways == ("number", "ward")


def test_caveats_and_the_audit_set(tmp_path):
    X, y = blobs((150, 150, 150), spread=3)
    assert "too few" in fit(X, keep(y, [4, 5, 6]), "quick").estimate_.caveats[0]
    partial = keep(y, 15)
    model = fit(X, partial, "quick")
    assert "same number of labels" in model.estimate_.caveats[0]

    drawn = np.isin(np.arange(450), model.draw_audit_set(60))
    fit(X, np.where(drawn, y, partial), "quick", audit_set=drawn).save(tmp_path / "model")
    model = load(tmp_path / "model")
    assert model.estimate_.index.tolist() == np.flatnonzero(drawn).tolist()
    assert (len(model.held_out_.index), model.estimate_.caveats) == (105, ())
    assert model.estimate_.logistic.accuracy > 0.85
    assert model.predict_set(X, 0.95)[np.arange(450), y].mean() > 0.93


def test_labels_picked_for_being_hard_are_no_fair_sample():
    X, y = blobs((300, 300), spread=3)
    doubt = fit(X, keep(y, 30), "quick").label_distributions_.min(1)
    picked = (keep(y, 5) >= 0) | (doubt > np.quantile(doubt, 0.9))
    assert (
        "differ from the others" in fit(X, np.where(picked, y, -1), "quick").estimate_.caveats[-1]
    )


@pytest.mark.parametrize(("spread", "low", "high"), [(8, 0.05, 0.05), (0, 0.15, 1)])
def test_permutations_give_a_p_value(spread, low, high):
    X, y = blobs(spread=spread)
    assert low <= fit(X, keep(y, 12), "quick", permutations=19).estimate_.p_value <= high


def test_labels_in_one_group_give_answers_and_no_estimate():
    X, y = blobs()
    model = fit(X, keep(y, 4), groups=np.zeros(180))
    assert (model.transduction_ == y).all()
    with pytest.raises(InputError, match="need an estimate"):
        model.predict_set(X)


def test_a_view_that_the_others_contradict_is_set_aside():
    views, y = {v: blobs(seed=seed)[0] for seed, v in enumerate("abcd")}, blobs()[1]
    model = fit(views, keep(y, 20))
    answers = model.answer(views | {"c": np.roll(views["c"], 60, 0)})
    assert (answers.proba.argmax(1) == y).all()
    assert (answers.opinions.weight[:, 2] == 0).mean() > 0.95
    assert answers.opinions.conflict.mean() > 0.5 > 2 * model.opinions(views).conflict.mean()


def test_an_answer_is_explained_by_the_nearest_label_and_the_real_view():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], 100)
    line = np.c_[np.tile(np.arange(100.0), 2), 300 * y]
    partial = np.where(np.arange(200) % 10 == 0, y, -1)
    (why,) = fit({"line": line, "noise": rng.normal(size=(200, 3))}, partial).explain([151])
    assert why.labelled[0] == 150
    assert why.influence[0] > why.influence[-1]
    assert why.views["line"] > 0.9
