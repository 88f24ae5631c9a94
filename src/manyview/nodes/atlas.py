"""The default method's geometries: every form of the rows that some source reads."""

from dataclasses import dataclass, field

import numpy as np

from manyview.arrays import Array, Sparse, joined, sample_of
from manyview.nodes.encoding import Rows, count_rows
from manyview.nodes.reduction import Reduction
from manyview.nodes.space import Chart, side_by_side
from manyview.sources.protocol import array, tensor
from manyview.sources.walk import Walk
from manyview.store import record
from manyview.threads import in_threads

_COMPONENTS = 128

Coordinates = dict[str, Array]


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
    charts: dict[str, tuple[str, Chart, Array]] = field(default_factory=dict)

    @classmethod
    def fit(cls, rows: Rows, linked: tuple[str, ...]) -> "Atlas":
        def each_view(standardise: bool) -> dict[str, Reduction]:
            size, root = (64, False) if standardise else (_COMPONENTS, True)
            return {v: Reduction.fit(block, size, root, standardise) for v, block in rows.items()}

        rooted, standard = in_threads(each_view, [False, True])
        merge = Chart.fit(side_by_side(rooted, rows), _COMPONENTS).matrix if linked else None
        return cls(rooted, standard, merge, linked)

    def coordinates(self, rows: Rows, walks: dict[str, Walk]) -> Coordinates:
        """Under "view NAME" each view; under "all" and "standardised", the views side by side."""
        found = {f"view {view}": reduction(rows[view]) for view, reduction in self.rooted.items()}
        if self.merge is not None:
            own = joined([*found.values()]) @ self.merge
            for name in self.linked:
                found[f"view {name}"] = _along(walks[name], own) if name in walks else own
        found["all"] = joined([*found.values()])
        return found | {"standardised": side_by_side(self.standardised, rows)}

    def presence(self, rows: Rows, walks: dict[str, Walk]) -> dict[str, Array]:
        linked = {name: np.full(count_rows(rows), name in walks) for name in self.linked}
        return {view: block.present for view, block in rows.items()} | linked

    def emphasis(self, reliability: dict[str, float]) -> tuple[Array, Array]:
        """Metrics on "all" and "standardised" that give each view its reliability as variance."""

        def diagonal(reductions: dict[str, Reduction], linked: tuple[str, ...]) -> Array:
            widths = {view: len(reduction.offset) for view, reduction in reductions.items()}
            widths |= {name: np.shape(self.merge)[1] for name in linked}  # type: ignore[arg-type]
            factors = np.repeat([reliability[view] ** 0.5 for view in widths], [*widths.values()])
            return np.diag(factors.astype(np.float32))

        return diagonal(self.rooted, self.linked), diagonal(self.standardised, ())

    def add(
        self,
        name: str,
        coordinates: Coordinates,
        source: str,
        size: int,
        whitening: float,
        metric: Array | None = None,
    ) -> Array:
        """Chart the coordinates called `source`, and return the new features."""
        chart = Chart.fit(coordinates[source], size, whitening, metric)
        points = chart(coordinates[source])
        centre = points[sample_of(len(points))].mean(0)
        self.charts[name] = source, chart, centre
        points -= centre
        return points

    def features(self, name: str, coordinates: Coordinates) -> Array:
        """The points of a chart, centred."""
        centred: Array = self.on_sphere(name, coordinates) - self.centre(name)
        return centred

    def centre(self, name: str) -> Array:
        return self.charts[name][2]

    def on_sphere(self, name: str, coordinates: Coordinates) -> Array:
        source, chart, _ = self.charts[name]
        return chart(coordinates[source])


def _along(walk: Walk, coordinates: Array) -> Array:
    return array(walk.blur(tensor(coordinates, walk.degree.device)[None])[0])


def local_metric(coordinates: Array, metric: Array, graph: Sparse) -> Array:
    """`metric`, with the directions in which neighbours differ played down. It needs no labels."""
    chart = Chart.fit(coordinates, _COMPONENTS, 0, metric)
    points, some = chart(coordinates), sample_of(len(coordinates))
    difference = (points[some] - graph[some] @ points / graph.sum(1)[some, None])[:, :-1]
    variance, axes = np.linalg.eigh((difference.T @ difference).astype(float))
    local: Array = chart.matrix @ axes / np.sqrt(variance + 0.5 * variance.mean() + 1e-12)
    return local.astype(np.float32)
