import numpy as np
import pytest
import scipy.sparse as sp

from manyview.sparse.overlap import Overlap


@pytest.mark.parametrize(("count", "commonest"), [(300, 1), (300, 0.002), (1, 1), (0, 1)])
def test_overlaps_are_the_dense_inner_products(device, count, commonest):
    rng = np.random.default_rng(0)
    filled = rng.random((count + 20, 400)) < np.geomspace(commonest, 0.001, 400)
    x = (rng.random(filled.shape) * filled).astype(np.float32)
    found = Overlap.of(sp.csr_array(x[:count]))(sp.csr_array(x), device)
    np.testing.assert_allclose(found.cpu(), x @ x[:count].T, atol=1e-5)
