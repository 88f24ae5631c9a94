"""A geometry for rows: columns scaled, views balanced, principal components, unit length."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
from sklearn.utils.sparsefuncs import mean_variance_axis

from manyview.arrays import Array, Matrix
from manyview.nodes.encoding import Block, Rows, sample_of
from manyview.store import record


@record("space")
@dataclass(frozen=True, eq=False)
class Space:
    """A linear map of the views, and then a projection onto a sphere.

    In many dimensions a row's direction says more than its length. In few, its length matters
    too: a constant coordinate, `lift`, keeps it.
    """

    axes: dict[str, Array]  # by view, (columns, components)
    offset: Array  # (components,)
    lift: float

    @classmethod
    def fit(cls, rows: Rows, n_components: int) -> "Space":
        scales = {view: column_scales(block) for view, block in rows.items()}
        parts = [
            block.values[sample_of(len(block.present))] * scales[view]
            for view, block in rows.items()
        ]
        joint = (
            sp.hstack([*map(sp.csr_array, parts)], "csr")
            if any(map(sp.issparse, parts))
            else np.hstack(parts)
        )
        mean, axes, variance = principal_axes(joint, n_components)
        cuts = np.cumsum([len(scale) for scale in scales.values()])[:-1]
        by_view = {
            view: scale[:, None] * part
            for (view, scale), part in zip(scales.items(), np.split(axes, cuts), strict=True)
        }
        total = float(variance.sum()) or 1.0
        dimensions = max(total**2 / (float(np.square(variance).sum()) or 1.0), 1.0)
        return cls(by_view, mean @ axes, total**0.5 * min(2.0, 4 / dimensions))

    def coordinates(self, rows: Rows) -> Array:
        """(n, components), centred."""
        linear: Array = (
            sum(rows[view].values @ axes for view, axes in self.axes.items()) - self.offset
        )
        return linear

    def on_sphere(self, coordinates: Array) -> Array:
        lifted = np.pad(coordinates, ((0, 0), (0, 1)), constant_values=self.lift)
        points: Array = lifted / np.linalg.norm(lifted, axis=1, keepdims=True)
        return points


def column_scales(block: Block) -> Array:
    """Factors that give the view a total variance of 1.

    Columns that seem to share a unit, such as pixels, keep their proportions: standardising
    them would amplify the nearly constant ones. Others are standardised.
    """
    sample = block.values[sample_of(len(block.present))]
    if sp.issparse(sample):
        variance = mean_variance_axis(sample, 0)[1].astype(float)
    else:
        variance = sample.var(0, dtype=float)
    numeric = variance[: block.n_numeric]
    scale = np.ones(len(variance))
    varied = np.count_nonzero(numeric)
    shared = varied >= 16 and numeric.sum() ** 2 >= 0.1 * varied * np.square(numeric).sum()
    if not sp.issparse(sample) and (not shared or block.n_numeric < len(variance)):
        scale[: block.n_numeric] = np.where(numeric > 0, numeric, np.inf) ** -0.5
    balanced: Array = scale / (np.sqrt(np.square(scale) @ variance) or 1)
    return balanced.astype(np.float32)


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
            basis = torch.linalg.qr(torch.from_numpy(right)).Q.numpy()
            left = centred = matrix @ basis - mean @ basis
    else:
        centred = matrix - mean
    variance, axes = (
        t.numpy() for t in torch.linalg.eigh(torch.from_numpy(centred.T @ centred / n).double())
    )
    kept = np.flatnonzero(variance >= 1e-6 * variance[-1])[::-1][:count]
    axes = axes[:, kept].astype(np.float32)
    return mean, axes if basis is None else basis @ axes, variance[kept]
