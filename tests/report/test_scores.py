import numpy as np
import pytest

from manyview.evidence import Estimate
from manyview.report import layout, scores


def estimate(truth, second, groups=None):
    """Two classes; `second` is the probability of the second."""
    index, proba = np.arange(len(truth)), np.c_[1 - np.array(second), second]
    groups = index if groups is None else groups
    return Estimate(index, np.array(truth), proba, groups, index % 5, len(index), proba)


def test_confusion_has_labels_down_and_answers_across():
    found = scores.confusion(estimate([0, 0, 0, 1], [0.1, 0.8, 0.9, 0.7]))
    assert found.tolist() == [[1, 2], [0, 1]]


def test_answers_of_equal_confidence_are_kept_together():
    share, accuracy = scores.kept(estimate([1, 1, 0, 0], [0.9, 0.8, 0.8, 0.6]))
    assert share == pytest.approx([1 / 4, 3 / 4, 1])
    assert accuracy == pytest.approx([1, 2 / 3, 1 / 2])


def test_calibration_compares_confidence_with_accuracy():
    bins = scores.calibration(estimate([1] * 10 + [0] * 10 + [1] * 20, [0.6] * 20 + [0.9] * 20))
    assert np.array(bins)[:, :2] == pytest.approx(np.array([[0.6, 0.5], [0.9, 1]]))


def test_a_lead_is_clear_only_on_enough_independent_labels():
    truth, index = np.ones(40, int), np.arange(40)
    right, wrong = estimate(truth, [0.9] * 40), estimate(truth, [0.1] * 40)
    assert scores.lead(right, index >= 5) == 0  # exactly, p = 0.06
    assert scores.lead(right, index >= 6) == 1  # p = 0.03
    assert scores.lead(wrong, truth) == -1
    assert scores.lead(estimate(truth, [0.9] * 40, index // 10), index >= 20) == 0


def test_the_map_samples_a_rare_class():
    classes = np.r_[np.zeros(100_000, int), 1, 1, 1]
    assert np.bincount(classes[layout.sample(classes)]).tolist() == [1497, 3]


@pytest.mark.parametrize("embedding", [np.zeros((80, 4)), np.arange(60.0)[:, None], np.eye(2)])
def test_any_embedding_has_a_layout(embedding):
    points, _ = layout.flatten(embedding)
    assert points.shape == (len(embedding), 2)
    assert np.isfinite(points).all()
