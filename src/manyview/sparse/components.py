"""Principal axes of a dense or sparse matrix."""

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from manyview.arrays import Array, Matrix


def principal_axes(matrix: Matrix, count: int) -> tuple[Array, Array, Array]:
    """The mean, at most `count` axes (columns, count), and the variance along each."""
    n, width = matrix.shape
    mean = np.asarray(matrix.mean(0), np.float32)
    basis = None
    if sp.issparse(matrix) or width > 1024:
        # Subspace iteration on the centred matrix, which is never formed.
        rng = np.random.default_rng(0)
        left = rng.standard_normal((n, min(count + 16, n, width)), np.float32)
        for _ in range(4):
            right = matrix.T @ left - np.outer(mean, left.sum(0))
            basis = scipy.linalg.qr(right, mode="economic")[0]
            left = centred = matrix @ basis - mean @ basis
    else:
        centred = matrix - mean
    variance, axes = np.linalg.eigh((centred.T @ centred / n).astype(float))
    kept = np.flatnonzero(variance >= 1e-6 * variance[-1])[::-1][:count]
    axes = axes[:, kept].astype(np.float32)
    return mean, axes if basis is None else basis @ axes, variance[kept]
