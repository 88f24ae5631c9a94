"""The default method's geometries: every form of the rows that some source reads."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from manyview.arrays import Array
from manyview.nodes.encoding import Rows, count_rows, sample_of
from manyview.nodes.reduction import Reduction
from manyview.nodes.space import Chart, side_by_side
from manyview.sources.protocol import array, tensor
from manyview.sources.walk import Walk
from manyview.store import record

_COMPONENTS = 128


@record("atlas")
@dataclass(frozen=True, eq=False)
class Atlas:
    """Views become coordinates, and charts turn those into the named features of sources.

    Given links are views too: their coordinates are those of all columns, averaged along the
    links. A new row has no links, so it keeps its own.
    """

    rooted: dict[str, Reduction]
    standardised: dict[str, Reduction]
    merge: Array | None  # from all views' coordinates to those that links average
    linked: tuple[str, ...]
    charts: dict[str, tuple[str, Chart, Array]]  # features: coordinates, chart, and its centre

    @classmethod
    def fit(cls, rows: Rows, linked: tuple[str, ...]) -> "Atlas":
        rooted = {
            view: Reduction.fit(block, _COMPONENTS, root=True) for view, block in rows.items()
        }
        standardised = {
            view: Reduction.fit(block, 64, standardise=True) for view, block in rows.items()
        }
        merge = Chart.fit(side_by_side(rooted, rows), _COMPONENTS).matrix if linked else None
        return cls(rooted, standardised, merge, linked, {})

    def coordinates(self, rows: Rows, walks: dict[str, Walk]) -> dict[str, Array]:
        """By view; and under "all" and "standardised", the views side by side."""
        found = {f"view {view}": reduction(rows[view]) for view, reduction in self.rooted.items()}
        if self.merge is not None:
            own = np.hstack(list(found.values())) @ self.merge
            for name in self.linked:
                found[f"view {name}"] = _along(walks[name], own) if name in walks else own
        return found | {
            "all": np.hstack(list(found.values())),
            "standardised": side_by_side(self.standardised, rows),
        }

    def charting(
        self,
        name: str,
        source: str,
        coordinates: dict[str, Array],
        size: int,
        whitening: float,
        metric: Array | None = None,
    ) -> "Atlas":
        """This atlas with one more chart, of the coordinates called `source`."""
        chart = Chart.fit(coordinates[source], size, whitening, metric)
        centre = chart(coordinates[source][sample_of(len(coordinates[source]))]).mean(0)
        return replace(self, charts=self.charts | {name: (source, chart, centre)})

    def features(self, name: str, coordinates: dict[str, Array]) -> Array:
        """Centred points of a sphere."""
        source, chart, centre = self.charts[name]
        centred: Array = chart(coordinates[source]) - centre
        return centred

    def on_sphere(self, name: str, coordinates: dict[str, Array]) -> Array:
        source, chart, _ = self.charts[name]
        return chart(coordinates[source])

    def emphasis(self, reliability: dict[str, float]) -> tuple[Array, Array]:
        """Metrics on "all" and on "standardised" that give each view its reliability as variance."""

        def diagonal(widths: dict[str, int]) -> Array:
            factors = np.repeat(
                [reliability[view] ** 0.5 for view in widths], list(widths.values())
            )
            return np.diag(factors.astype(np.float32))

        rooted, standardised = (
            {view: r.axes.shape[1] for view, r in kind.items()}
            for kind in (self.rooted, self.standardised)
        )
        linked = dict.fromkeys(self.linked, 0 if self.merge is None else self.merge.shape[1])
        return diagonal(rooted | linked), diagonal(standardised)

    def presence(self, rows: Rows, walks: dict[str, Walk]) -> dict[str, Array]:
        linked = {name: np.full(count_rows(rows), name in walks) for name in self.linked}
        return {view: block.present for view, block in rows.items()} | linked


def _along(walk: Walk, coordinates: Array) -> Array:
    x = tensor(coordinates, walk.degree.device)
    return array(0.2 * walk.spread(x[None], 0.8)[0])


def local_metric(chart: Chart, coordinates: Array, walk: Walk) -> Array:
    """A metric that plays down the directions in which neighbours differ, and needs no labels."""
    points = tensor(chart(coordinates)[:, :-1], walk.degree.device)
    difference = points - walk.step(points)
    variance, axes = np.linalg.eigh(array(difference.T @ difference).astype(float))
    metric: Array = chart.matrix @ axes / np.sqrt(variance + 0.5 * variance.mean() + 1e-12)
    return metric.astype(np.float32)


def cells(rows: Rows, views: list[str]) -> Any:
    """The columns themselves, for trees."""
    return (
        np.hstack([rows[view].values for view in views])
        if len(views) > 1
        else rows[views[0]].values
    )
