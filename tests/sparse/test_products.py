import torch
from hypothesis import given
from hypothesis import strategies as st

from manyview.sparse import Pattern, pair_dots, row_softmax, weighted_sum

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@st.composite
def problems(draw):
    """A mask of any shape and fill, empty rows and columns too, with its pattern."""
    rows, columns, width = (draw(st.integers(1, 7)) for _ in range(3))
    torch.manual_seed(draw(st.integers(0, 999)))
    mask = (torch.rand(rows, columns) < draw(st.sampled_from([0, 0.3, 0.7, 1]))).to(DEVICE)
    shuffled = mask.nonzero()[torch.randperm(int(mask.sum()))]
    return mask, Pattern.sort(*shuffled.T, (rows, columns))[0], width


def leaf(*shape):
    return torch.randn(shape, dtype=torch.float64, device=DEVICE, requires_grad=True)


def assert_same_with_gradients(ours, theirs, inputs):
    torch.testing.assert_close(ours, theirs)
    probe = torch.randn_like(ours)
    torch.testing.assert_close(*(torch.autograd.grad(out, inputs, probe) for out in (ours, theirs)))


@given(problems())
def test_weighted_sum_is_the_matrix_product(problem):
    mask, pattern, width = problem
    matrix, x = leaf(*mask.shape), leaf(mask.shape[1], width)
    ours = weighted_sum(pattern, matrix[mask], x)
    assert_same_with_gradients(ours, (matrix * mask) @ x, (matrix, x))


@given(problems())
def test_pair_dots_samples_the_matrix_product(problem):
    mask, pattern, width = problem
    left, right = leaf(mask.shape[0], width), leaf(mask.shape[1], width)
    ours = pair_dots(pattern, left, right)
    assert_same_with_gradients(ours, (left @ right.T)[mask], (left, right))


@given(problems(), st.sampled_from([1, 1000]))
def test_row_softmax_is_the_masked_softmax(problem, scale):
    mask, pattern, _ = problem
    scores = leaf(*mask.shape)
    expected = (scale * scores).masked_fill(~mask, -1e30).softmax(1)[mask]
    assert_same_with_gradients(row_softmax(pattern, scale * scores[mask]), expected, (scores,))
