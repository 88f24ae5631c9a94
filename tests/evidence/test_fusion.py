import numpy as np
from scipy.special import softmax

from manyview.evidence.fusion import fit_fusion, skill


def scores_and_truth(n):
    """A source of true logits times 1/2, and one of noise."""
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(2, n, 3))
    return scores, (rng.random((n, 1)) > softmax(2 * scores[0], 1).cumsum(1)).sum(1)


def test_many_labels_recover_the_true_weights():
    fusion = fit_fusion(*scores_and_truth(4000), np.ones(3), np.ones(3), np.ones(2))
    np.testing.assert_allclose(fusion.weight, [2, 0], atol=0.25)
    np.testing.assert_allclose(fusion.bias, 0, atol=0.1)


def test_no_labels_leave_the_prior_and_no_share_no_weight():
    fusion = fit_fusion(*scores_and_truth(0), np.ones(3), np.ones(3), np.array([1, 2]))
    np.testing.assert_allclose(fusion.weight, [1, 2], atol=1e-3)
    assert (
        fit_fusion(*scores_and_truth(99), np.ones(3), np.ones(3), np.array([0, 1])).weight[0] == 0
    )


def test_noise_shows_no_skill():
    (real, noise), truth = scores_and_truth(300)
    assert skill(real, truth)[1] > 100
    assert skill(noise, truth)[1] < 4
