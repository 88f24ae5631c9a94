import numpy as np
import pytest
from scipy.stats import binomtest

from manyview.evidence import Estimate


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
