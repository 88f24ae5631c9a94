import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from manyview.estimator.task import Task, assign_folds


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 9)), min_size=1, max_size=40))
def test_a_group_is_never_split_and_no_fold_is_empty(pairs):
    codes, groups = np.array(pairs).T
    folds = assign_folds(codes, groups, 5, seed=0)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(set(folds)) == min(5, len(set(groups)))


def test_a_rare_class_is_spread_over_the_folds():
    codes = np.repeat([0, 1], [90, 10])
    for groups in (np.arange(100), np.arange(100) // 2):
        assert np.bincount(assign_folds(codes, groups, 5, seed=0)[90:]).tolist() == [2] * 5


def test_early_stopping_keeps_groups_whole_and_leaves_every_class_to_train_on():
    codes, groups = np.repeat([0, 1, 2], [200, 198, 2]), np.arange(400) // 2
    for seed in range(20):
        task = Task(codes, np.ones(3), groups, np.zeros(400, bool), seed, torch.device("cpu"), None)
        taught, held = task.early_stopping_split()
        assert len(held) > 40
        assert not set(groups[taught]) & set(groups[held])
        assert set(codes[taught]) == {0, 1, 2}


def test_shuffling_moves_whole_groups_and_keeps_mixed_ones_their_labels():
    codes, groups = np.r_[np.arange(40) // 2 % 2, 0, 0, 1, -1], np.r_[np.arange(40) // 2, [20] * 4]
    task = Task(codes, np.ones(2), groups, np.zeros(44, bool), 0, torch.device("cpu"), None)
    shuffled = task.shuffled(np.random.default_rng(0)).codes
    assert (shuffled[:40:2] == shuffled[1:40:2]).all()
    assert (shuffled != codes).sum() > 8
    assert (sorted(shuffled[40:43]), shuffled[43]) == ([0, 0, 1], -1)
