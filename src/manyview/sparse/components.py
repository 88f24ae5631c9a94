"""Principal axes of a dense or sparse matrix."""

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from manyview.arrays import Array, Matrix

_WIDE = 1024  # columns past which the covariance is not formed


def principal_axes(matrix: Matrix, count: int) -> tuple[Array, Array, Array]:
    """The mean, at most `count` axes (columns, count), and the variance along each."""
    (n, width), mean = matrix.shape, np.asarray(matrix.mean(0), np.float32)
    if not sp.issparse(matrix) and width <= _WIDE:
        centred = matrix - mean
        return mean, *_leading(centred.T @ centred / n, count)
    used = np.union1d(matrix.indices, [0]) if sp.issparse(matrix) else slice(None)
    sketch = _sketch(matrix[:, used], mean[used], count + 16)
    turn, variance = _leading(sketch.T @ sketch / n, count)
    axes = np.zeros((width, len(variance)), np.float32)
    axes[used] = sketch @ (turn / np.sqrt(n * variance + 1e-30)).astype(np.float32)
    return mean, axes, variance


def _leading(covariance: Array, count: int) -> tuple[Array, Array]:
    variance, axes = np.linalg.eigh(covariance.astype(float))
    kept = np.flatnonzero(variance >= 1e-6 * variance[-1])[::-1][:count]
    return axes[:, kept].astype(np.float32), variance[kept]


def _sketch(matrix: Matrix, mean: Array, size: int) -> Array:
    """(columns, size): the centred matrix, never formed, in a basis found by subspace iteration."""
    rows = np.random.default_rng(0).standard_normal(
        (matrix.shape[0], min(size, *matrix.shape)), np.float32
    )
    for again in (True, True, True, True, False):
        rows = scipy.linalg.qr(rows, mode="economic")[0]
        columns: Array = matrix.T @ rows
        columns -= np.outer(mean, rows.sum(0))
        if again:
            rows = matrix @ columns - mean @ columns
    return columns
