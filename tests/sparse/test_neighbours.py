import torch
import torch.nn.functional as F

from manyview.sparse import nearest, neighbours


def sphere(n, device):
    torch.manual_seed(0)
    return F.normalize(torch.randn(n, 5) @ torch.randn(5, 16)).to(device)


def test_small_input_is_searched_exactly(device):
    points = sphere(300, device)
    expected = (points @ points.T).fill_diagonal_(-2).topk(5)
    torch.testing.assert_close(nearest(points, 5), tuple(expected))


def test_a_point_is_never_its_own_neighbour_among_copies(device):
    index = nearest(torch.ones(30, 1, device=device), 4)[1].cpu()
    assert index.shape == (30, 4)
    assert (index != torch.arange(30)[:, None]).all()


def test_cells_find_nearly_all_neighbours_whatever_the_batch(device, monkeypatch):
    points = sphere(3000, device)
    exact = nearest(points, 10)[1]
    monkeypatch.setattr(neighbours, "EXACT_PAIRS", 0)
    found = nearest(points, 10)[1]
    assert (found[:, :, None] == exact[:, None]).any(2).float().mean() > 0.97
    assert nearest(points, 10, points[:1])[1].equal(nearest(points, 10, points[:99])[1][:1])
