"""One view as its principal components."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from sklearn.utils.sparsefuncs import mean_variance_axis

from manyview.arrays import Array, Matrix, sample_of
from manyview.nodes.encoding import Block
from manyview.sparse.components import principal_axes
from manyview.store import record
from manyview.threads import by_rows

_WIDE = 16  # columns from which a shared unit is believed


@record("reduction")
@dataclass(frozen=True, eq=False)
class Reduction:
    """Columns rooted or not, scaled to a total variance of 1, and projected."""

    rooted: bool
    axes: Array  # (columns, components)
    offset: Array

    @classmethod
    def fit(
        cls, block: Block, size: int, root: bool = False, standardise: bool = False
    ) -> "Reduction":
        """`root` takes the square root of a view with no negative number, such as counts."""
        rows = np.flatnonzero(block.present) if block.present.any() else np.arange(1)
        # Most of a sparse view's columns are rare, so more rows are needed to meet them.
        some = sample_of(len(rows), 30_000) if sp.issparse(block.values) else sample_of(len(rows))
        sample = block.values[rows[some]]
        root = root and block.zero is not None
        sample = _rooted(sample, block) if root else sample
        scale = _column_scales(sample, block.n_numeric, standardise)
        mean, axes, _ = principal_axes(
            sp.csr_array(sample * scale) if sp.issparse(sample) else sample * scale, size
        )
        return cls(root, scale[:, None] * axes, mean @ axes)

    def __call__(self, block: Block) -> Array:
        """(rows, components), centred; zero for a row that lacks the view."""

        def project(piece: slice) -> Array:
            values = _rooted(block.values[piece], block) if self.rooted else block.values[piece]
            coordinates: Array = values @ self.axes
            coordinates -= self.offset
            coordinates[~block.present[piece]] = 0
            return coordinates

        n = len(block.present)
        return by_rows(project, (n, len(self.offset)), block.values.size // n)


def _rooted(values: Matrix, block: Block) -> Matrix:
    """The root of each number less that of its column's mean, in a form that cannot cancel."""
    if sp.issparse(values):
        return values.sign() * abs(values).sqrt()
    mean = np.pad(-np.asarray(block.zero), (0, values.shape[1] - block.n_numeric))
    roots = values + mean
    np.sqrt(np.abs(roots, out=roots), out=roots)
    roots += np.sqrt(mean) + 1e-12
    return np.divide(values, roots, out=roots)


def _column_scales(sample: Matrix, n_numeric: int, standardise: bool) -> Array:
    """Columns that seem to share a unit, such as pixels, keep their proportions.

    Standardising those would amplify the nearly constant ones. Only the widest tenth are cut
    down to the rest, so that one column in other units changes little.
    """
    variance = (mean_variance_axis(sample, 0)[1] if sp.issparse(sample) else sample.var(0)).astype(
        float
    )
    numeric, scale = variance[:n_numeric], np.ones(len(variance))
    varied, floor = numeric[numeric > 0], 0.0
    if len(varied) > _WIDE and n_numeric == len(variance):
        # Most sparse columns are nearly empty, so there each counts by its entries.
        entries = (
            np.bincount(sample.indices, None, n_numeric)[numeric > 0]
            if sp.issparse(sample)
            else None
        )
        low, top = np.quantile(
            varied, [0.1 if entries is None else 0.5, 0.9], method="inverted_cdf", weights=entries
        )
        capped = np.minimum(varied, top)
        if sp.issparse(sample) or capped.sum() ** 2 >= 0.25 * len(varied) * capped @ capped:
            floor = low if standardise else top
    scale[:n_numeric] = np.where(numeric > 0, np.maximum(numeric, floor), np.inf) ** -0.5
    balanced: Array = scale / (np.sqrt(np.square(scale) @ variance) or 1)
    return balanced.astype(np.float32)
