import numpy as np
import pytest
import scipy.sparse as sp

from manyview.sparse.components import principal_axes


@pytest.mark.parametrize(
    ("width", "form"), [(40, np.asarray), (1500, np.asarray), (900, sp.csr_array)]
)
def test_the_axes_are_those_of_the_singular_value_decomposition(width, form):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4)) * [8, 5, 3, 2] @ rng.normal(size=(4, width))
    X = ((X + rng.normal(3, 1, X.shape)) * (np.arange(width) % 3 > 0)).astype(np.float32)
    _, singular, expected = np.linalg.svd(X - X.mean(0), full_matrices=False)
    mean, axes, variance = principal_axes(form(X), 4)
    np.testing.assert_allclose(mean, X.mean(0), atol=1e-4)
    np.testing.assert_allclose(np.abs(expected[:4] @ axes), np.eye(4), atol=1e-3)
    np.testing.assert_allclose(variance, singular[:4] ** 2 / 200, rtol=1e-3)


def test_a_constant_sparse_matrix_gives_finite_axes_and_no_variance():
    _, axes, variance = principal_axes(sp.csr_array(np.ones((5, 2000), np.float32)), 4)
    assert np.isfinite(axes).all()
    assert variance.max() < 1e-9
