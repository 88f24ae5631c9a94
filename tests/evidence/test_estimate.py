from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import binomtest
from sklearn.metrics import recall_score, roc_auc_score

from manyview.evidence import Estimate
from manyview.evidence.sets import prediction_sets


def estimate(truth, predicted, groups):
    index, proba = np.arange(len(truth)), np.eye(2)[predicted]
    return Estimate(index, truth, proba, groups, index % 5, len(truth), proba)


def test_the_scores_and_wilsons_interval():
    truth, predicted = np.repeat([0, 1], [40, 10]), np.repeat([0, 1], [45, 5])
    found = estimate(truth, predicted, np.arange(50))
    assert (found.accuracy, found.majority) == (0.9, 0.8)
    assert found.balanced_accuracy == pytest.approx(0.75)
    assert found.interval == pytest.approx(binomtest(45, 50).proportion_ci(method="wilson"))


@pytest.mark.parametrize("wrong", [0, 4])
def test_copies_within_a_group_do_not_narrow_the_interval(wrong):
    truth = np.arange(20) % 2
    parts = truth, truth ^ (np.arange(20) < wrong), np.arange(20)
    copied = estimate(*(np.repeat(part, 5) for part in parts))
    assert copied.interval == pytest.approx(estimate(*parts).interval)


def soft(n=300, seed=0):
    rng = np.random.default_rng(seed)
    truth, index = rng.integers(3, size=n), np.arange(n)
    proba = softmax(1.5 * np.eye(3)[truth] + rng.normal(size=(n, 3)), 1)
    return Estimate(index, truth, proba, index, index % 5, n, proba)


def test_roc_auc_and_recall_are_scikit_learns():
    found = soft()
    assert found.roc_auc == pytest.approx(
        roc_auc_score(found.truth, found.proba, multi_class="ovr")
    )
    assert found.recall == pytest.approx(
        recall_score(found.truth, found.proba.argmax(1), average=None)
    )


def test_the_roc_auc_interval_covers_as_often_as_it_says():
    truth = soft(100_000).roc_auc
    intervals = np.array([soft(90, seed).roc_auc_interval for seed in range(300)])
    assert 0.91 < ((intervals[:, 0] < truth) & (truth < intervals[:, 1])).mean() < 0.99


def test_a_threshold_gives_the_precision_asked_for_on_other_instances():
    seen, new = soft(3000), soft(3000, seed=1)
    kept = new.proba.max(1) >= seen.threshold(0.9)
    assert new.among(kept).accuracy == pytest.approx(0.9, abs=0.02)
    assert (seen.threshold(0.5), soft(20).threshold(0.99)) == (0, np.inf)


def test_sets_cover_over_all_and_on_request_in_a_rare_class():
    def skewed(seed):
        found = soft(6000, seed)
        found = found.among((found.truth < 2) | (found.index < 900))
        return replace(found, proba=softmax(np.log(found.proba * [1, 1, 0.15]), 1))

    seen, new = skewed(0), skewed(1)
    plain, each = (prediction_sets(new.proba, seen, 0.9, flag) for flag in (False, True))
    assert plain[np.arange(len(plain)), new.truth].mean() == pytest.approx(0.9, abs=0.02)
    assert plain[new.truth == 2, 2].mean() < 0.7
    assert each[new.truth == 2, 2].mean() > 0.85
    assert prediction_sets(new.proba, soft(5), 0.9, False).all()


def test_a_confound_is_scored_alone_and_held_still():
    found = soft()
    site = np.array(["north", "south", "west"])[found.truth]
    assert found.confound(site).alone.accuracy == 1
    by_age = found.confound(np.arange(300.0))
    assert by_age.alone.balanced_accuracy < 0.42
    assert [len(level.index) for level in by_age.levels.values()] == [75] * 4
    assert next(iter(by_age.levels.values())).accuracy == found.among(found.index < 75).accuracy
