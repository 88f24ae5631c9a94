import numpy as np
import pytest

from manyview.evidence.audit import giveaways, near_copies


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def test_copies_are_found_in_one_view_or_all():
    a, b = normal(80, 40), normal(80, 40, seed=1)
    a[7], b[7], b[30] = a[3], b[3], b[20] + 0.05 * a[0]
    pairs, views = near_copies({"a": a, "b": b}, 80)
    assert (pairs.tolist(), views) == ([[3, 7], [20, 30]], ("all", "b"))


def test_a_table_with_every_row_twice():
    assert len(near_copies({"a": np.repeat(normal(50, 10), 2, 0)}, 100)[0]) == 50


@pytest.mark.parametrize("width", [1, 2, 5, 50])
def test_rows_that_are_merely_close_are_no_copies(width):
    assert len(near_copies({"a": normal(300, width)}, 300)[0]) <= 1


def test_a_few_patterns_repeated_are_no_copies():
    assert not len(near_copies({"a": np.sign(normal(300, 3))}, 300)[0])


def test_a_giveaway_is_a_column_in_the_classes_order_or_a_code_of_them():
    truth = np.repeat([0, 1, 2], 40)
    code = np.array([5, 1, 3, 0, 2, 4])[2 * truth + np.arange(120) % 2]
    columns = np.c_[np.arange(120), code, truth + 0.5 * normal(120), np.ones(120), normal(120, 200)]
    assert giveaways(columns, truth).tolist() == [0, 1]
