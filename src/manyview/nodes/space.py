"""Geometries for rows: the views' components side by side, mapped onto a sphere."""

from dataclasses import dataclass

import numpy as np

from manyview.arrays import Array, joined, sample_of
from manyview.nodes.encoding import Rows
from manyview.nodes.reduction import Reduction
from manyview.sparse.components import principal_axes
from manyview.store import record
from manyview.threads import by_rows


@record("chart")
@dataclass(frozen=True, eq=False)
class Chart:
    """A linear map of centred coordinates, and then a projection onto a sphere.

    In many dimensions a row's direction says more than its length. In few, its length matters
    too: a constant coordinate, `lift`, keeps it.
    """

    matrix: Array
    lift: float

    @classmethod
    def fit(
        cls, coordinates: Array, size: int, whitening: float = 0, metric: Array | None = None
    ) -> "Chart":
        """The first `size` components after `metric`, each over its spread ** `whitening`."""
        metric = np.eye(coordinates.shape[1], dtype=np.float32) if metric is None else metric
        _, axes, variance = principal_axes(coordinates[sample_of(len(coordinates))] @ metric, size)
        variance = np.maximum(variance, 1e-20)
        factor = variance ** (-whitening / 2)
        factor /= np.sqrt(np.square(factor) @ variance)
        dimensions = 1 / np.square(np.square(factor) * variance).sum()
        return cls((metric @ axes * factor).astype(np.float32), float(min(2.0, 4 / dimensions)))

    def __call__(self, coordinates: Array) -> Array:
        def project(piece: slice) -> Array:
            lifted: Array = np.empty((len(coordinates[piece]), width), np.float32)
            lifted[:, :-1], lifted[:, -1] = coordinates[piece] @ self.matrix, self.lift
            length = np.sqrt(np.einsum("nd,nd->n", lifted, lifted, dtype=float))
            lifted *= (1 / length).astype(np.float32)[:, None]
            return lifted

        width = self.matrix.shape[1] + 1
        return by_rows(project, (len(coordinates), width), coordinates.shape[1])


@record("space")
@dataclass(frozen=True, eq=False)
class Space:
    """The one geometry of a paper's method: all views, with equal variance."""

    reductions: dict[str, Reduction]
    chart: Chart

    @classmethod
    def fit(cls, rows: Rows, size: int) -> tuple["Space", Array]:
        """The space, and the coordinates of `rows`."""
        most = size * min(len(rows), 2)
        reductions = {view: Reduction.fit(block, most) for view, block in rows.items()}
        coordinates = side_by_side(reductions, rows)
        return cls(reductions, Chart.fit(coordinates, size)), coordinates


def side_by_side(reductions: dict[str, Reduction], rows: Rows) -> Array:
    return joined([reduction(rows[view]) for view, reduction in reductions.items()])
