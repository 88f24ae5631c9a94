"""Numbers for each node in each view, for graphs that may come with none."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from manyview.arrays import Array, Sparse
from manyview.graphs.graph_set import GraphSet
from manyview.graphs.storage import EdgeList, Features, Matrices, owners
from manyview.store import record
from manyview.threads import pieces

_MOST_LEVELS = 128  # of a category; rarer ones count as none of these
_CLIP = 6  # standard deviations
_CELLS = 2**21  # summed at once


@record("scaler")
@dataclass(frozen=True, eq=False)
class Scaler:
    """Standardises along the first axis. A missing value becomes the mean."""

    mean: Array
    factor: Array

    @classmethod
    def fit(cls, values: Array) -> "Scaler":
        parts = [
            values[piece] for piece in pieces(len(values), _CELLS // (values[:1].size + 1) + 1)
        ]

        def total(term: Callable[[Array], Array]) -> Array:
            sums = (np.sum(term(part), 0, float, where=~np.isnan(part)) for part in parts)
            return sum(sums, np.zeros(values.shape[1:]))

        count = np.maximum(total(np.ones_like), 1)
        mean = (total(np.asarray) / count).astype(np.float32)
        spread = np.sqrt(total(lambda part: np.square(part - mean, dtype=float)) / count)
        varied = spread > 1e-6 * np.abs(mean)
        return cls(mean, np.divide(1, spread, np.zeros_like(mean), where=varied))

    def __call__(self, values: Array) -> Array:
        scaled: Array = values - self.mean
        scaled *= self.factor
        scaled[np.isnan(scaled)] = 0
        return np.clip(scaled, -_CLIP, _CLIP, out=scaled)


@record("feature-encoder")
@dataclass(frozen=True, eq=False)
class FeatureEncoder:
    """Given features as standardised numbers, and a column for each level of each category."""

    scaler: Scaler
    levels: list[Array]

    @classmethod
    def fit(cls, features: Features) -> "FeatureEncoder":
        found = (np.unique(column, return_counts=True) for column in features.codes.T)
        levels = [
            np.sort(codes[np.argsort(-n, kind="stable")[:_MOST_LEVELS]]) for codes, n in found
        ]
        return cls(Scaler.fit(features.numbers), levels)

    def __call__(self, features: Features) -> Array:
        hot = [
            column[:, None] == known
            for column, known in zip(features.codes.T, self.levels, strict=True)
        ]
        return np.hstack([self.scaler(features.numbers), *hot], dtype=np.float32)


def adjacency_of(view: EdgeList, node_ptr: Array) -> Sparse:
    """All of a view's graphs down one diagonal."""
    n = int(node_ptr[-1])
    starts = np.searchsorted((ends := view.numbered(node_ptr))[0], np.arange(n + 1))
    return sp.csr_array((view.weight, ends[1], starts), shape=(n, n))


def local_structure(view: EdgeList, node_ptr: Array) -> Array:
    """(nodes, 7): degrees out and in, strength, its negative part, the neighbours' degree,
    clustering, and the graph's size, which a mean over nodes would lose."""
    weighted = adjacency_of(view, node_ptr)
    links = sp.csr_array(
        (np.ones_like(weighted.data), weighted.indices, weighted.indptr), weighted.shape
    )
    degree, size = links.sum(1), np.diff(node_ptr)[owners(node_ptr)]
    columns = [
        np.log1p(degree),
        np.log1p(links.sum(0)),
        weighted.sum(1) / np.maximum(degree, 1),
        weighted.minimum(0).sum(1) / np.maximum(degree, 1),
        np.log1p(links @ degree / np.maximum(degree, 1)),
        _triangles(links) / np.maximum(degree * (degree - 1), 1),
        np.log(size),
    ]
    return np.stack(columns, 1, dtype=np.float32)


def _triangles(links: Sparse) -> Array:
    """Closed paths of two steps from each node. Hubs are not passed through: it is quadratic."""
    through = sp.diags_array((np.diff(links.indptr) <= 128).astype(np.float32)) @ links
    count: Array = ((links @ through) * links).sum(1)
    return count


def _derived(view: Matrices | EdgeList, node_ptr: Array) -> Array:
    """What a view says of its nodes, NaN where it is missing. Shared nodes keep a graph axis."""
    if isinstance(view, Matrices):
        return view.filled(np.nan)
    return np.where(view.present[owners(node_ptr), None], local_structure(view, node_ptr), np.nan)


@record("node-encoder")
@dataclass(frozen=True, eq=False)
class NodeEncoder:
    """A shared node is described by its row of the adjacency, and any other by its surroundings.

    The given node features come first, and the sum of a node's edges' features last.
    """

    given: FeatureEncoder
    derived: dict[str, Scaler]
    edges: dict[str, FeatureEncoder]

    @classmethod
    def fit(cls, graphs: GraphSet) -> "NodeEncoder":
        views = graphs.views.items()
        return cls(
            FeatureEncoder.fit(graphs.nodes),
            {name: Scaler.fit(_derived(view, graphs.node_ptr)) for name, view in views},
            {name: FeatureEncoder.fit(v.features) for name, v in views if isinstance(v, EdgeList)},
        )

    def of_view(self, graphs: GraphSet, name: str) -> Array:
        """(nodes, d): the columns that come from one view."""
        view, n = graphs.views[name], int(graphs.node_ptr[-1])
        derived = self.derived[name](_derived(view, graphs.node_ptr))
        if isinstance(view, Matrices):
            return derived.reshape(n, -1)
        source, count = view.numbered(graphs.node_ptr)[0], len(view.weight)
        incident = sp.csr_array(
            (np.ones(count, np.float32), (source, np.arange(count))), (n, count)
        )
        return np.hstack([derived, incident @ self.edges[name](view.features)])

    def __call__(self, graphs: GraphSet) -> Array:
        """(views, nodes, d), with narrower views padded by zeros."""
        given, parts = self.given(graphs.nodes), [self.of_view(graphs, v) for v in graphs.views]
        start = given.shape[1]
        x = np.zeros((len(parts), len(given), start + max(p.shape[1] for p in parts)), np.float32)
        x[:, :, :start] = given
        for v, part in enumerate(parts):
            x[v, :, start : start + part.shape[1]] = part
        return x
