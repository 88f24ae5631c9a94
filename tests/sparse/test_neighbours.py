import numpy as np
import pytest
import torch

from manyview.sparse import Index
from manyview.sparse.cells import Cells


def sphere(n, dimensions=5):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(n, dimensions)) @ rng.normal(size=(dimensions, 16))
    return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)


def recall(points, queries, index):
    similarity = queries @ points.T
    kth = np.sort(similarity)[:, -index.shape[1], None]
    return np.mean(np.take_along_axis(similarity, index, 1) >= kth - 1e-5)


def test_small_input_is_searched_exactly(device):
    points = sphere(300)
    squared = np.square(points[:, None] - points).sum(2) + 9 * np.eye(300)
    distance, index = Index(points).neighbours(5, device)
    np.testing.assert_array_equal(index, np.argsort(squared)[:, :5])
    np.testing.assert_allclose(distance, np.sort(squared)[:, :5], atol=1e-5)


@pytest.mark.parametrize("count", [30, 6000])
def test_a_point_is_never_its_own_neighbour_among_copies(device, count):
    index = Index(np.ones((count, 1), np.float32)).neighbours(4, device)[1]
    assert index.shape == (count, 4)
    assert (index != np.arange(count)[:, None]).all()


@pytest.mark.parametrize("dimensions", [2, 5, 16])
def test_cells_are_visited_until_nearly_all_neighbours_are_found(dimensions):
    points = sphere(3000, dimensions)
    similarity, index = Cells.of(points).search(points, 30)
    assert recall(points, points, index) > 0.95
    np.testing.assert_allclose(
        similarity, np.einsum("nd,nkd->nk", points, points[index]), atol=1e-5
    )
    assert (np.diff(np.sort(index)) > 0).all()


def test_a_crowd_of_copies_hides_no_neighbour_of_the_others():
    points = np.r_[sphere(1500), sphere(1).repeat(4000, 0)]
    assert recall(points, points[:1500], Cells.of(points).search(points[:1500], 10)[1]) > 0.95


def test_more_neighbours_than_the_visited_cells_hold_are_found():
    points = sphere(400, 2)
    assert (np.sort(Cells.of(points).search(points[:3], 400)[1]) == np.arange(400)).all()


def test_an_answer_does_not_depend_on_its_batch():
    index, cpu = Index(sphere(6000)), torch.device("cpu")
    together = index.nearest(index.points[:20], 10, cpu)[1]
    for row, expected in zip(index.points, together, strict=False):
        np.testing.assert_array_equal(index.nearest(row[None], 10, cpu)[1][0], expected)
