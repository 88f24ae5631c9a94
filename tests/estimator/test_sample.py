import numpy as np
import pytest
import torch

from manyview.estimator.task import Task


@pytest.mark.parametrize("seed", range(10))
def test_a_sample_of_labels_keeps_every_group_of_a_class_that_has_few(seed):
    codes = np.repeat([0, 1], 1000)
    groups = np.r_[np.arange(1000) // 250, 4 + np.arange(1000)]
    task = Task(codes, np.ones(2), groups, np.zeros(2000, bool), seed, torch.device("cpu"), None)
    kept = task.sample(200, 0)
    assert kept[:1000].all()
    assert 60 < kept[1000:].sum() < 140
