"""The two ways that a set's edges are held: matrices on shared nodes, and edge lists."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from manyview.arrays import Array
from manyview.errors import InputError


def ragged(offsets: Array, chosen: Array) -> tuple[Array, Array]:
    """The new offsets of the `chosen` runs, and the positions of their items."""
    sizes = offsets[chosen + 1] - offsets[chosen]
    new = np.r_[0, np.cumsum(sizes)]
    return new, np.arange(new[-1]) + np.repeat(offsets[chosen] - new[:-1], sizes)


def owners(offsets: Array) -> Array:
    """The run that each item lies in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


@dataclass(frozen=True, eq=False)
class Features:
    """Of nodes or of edges, one a row."""

    numbers: Array  # single precision; NaN where missing
    codes: Array  # categories, as integers

    @classmethod
    def read(cls, what: str, values: Any, count: int, categorical: Any) -> "Features":
        table = np.zeros((count, 0), np.uint8) if values is None else np.asarray(values)
        table = table[:, None] if table.ndim == 1 else table
        if table.ndim != 2 or len(table) != count or table.dtype.kind not in "biuf":
            raise InputError(
                f"{what} must be numbers in {count:,} rows; got {table.dtype} {table.shape}."
            )
        coded = np.zeros(table.shape[1], bool)
        coded[slice(None) if categorical is True else categorical] = True
        codes = table[:, coded]
        if np.isinf(table).any():
            raise InputError(f"{what} has an infinity in row {np.argwhere(np.isinf(table))[0, 0]}.")
        if codes.dtype.kind == "f":
            codes = np.nan_to_num(codes, nan=-1)
            if (codes % 1 != 0).any():
                raise InputError(f"{what} is marked categorical, but holds fractions.")
        return cls(table[:, ~coded].astype(np.float32), codes.astype(np.int32))

    def take(self, rows: Array) -> "Features":
        return Features(self.numbers[rows], self.codes[rows])

    @property
    def widths(self) -> tuple[int, int]:
        return self.numbers.shape[1], self.codes.shape[1]


@dataclass(frozen=True, eq=False)
class Matrices:
    """One view on shared nodes."""

    values: Array  # (graphs, n, n), finite, with a zero diagonal
    mask: Array  # (graphs, n) False for a node that a graph lacks
    loops: Array  # (graphs, n) the diagonal; zero where it is a convention and not a measurement

    @classmethod
    def read(cls, view: str, matrices: Array) -> "Matrices":
        values = np.array(matrices, np.float32)
        diagonal = np.arange(values.shape[1])
        lone = ~np.isnan(values[:, :, 0])  # a graph of one node has nothing but its diagonal
        loops = values[:, diagonal, diagonal]
        values[:, diagonal, diagonal] = np.nan
        if np.isinf(values).any():
            graph, row, column = np.argwhere(np.isinf(values))[0]
            raise InputError(
                f"View {view!r} of instance {graph} has an infinity in row {row}, column {column}"
                " (from 0). Only the diagonal may be infinite."
            )
        missing = np.isnan(values)
        values[missing] = 0
        mask = ~(missing.all(1) & missing.all(2)) if len(diagonal) > 1 else lone
        # Correlations have 1 all down the diagonal, and Fisher's z infinities. Round trips vary.
        measured: Any = ~np.isinf(loops).any(1) & ~(np.isnan(loops) & mask).any(1)
        loops = np.where(measured[:, None] & mask, loops, 0)
        top = np.max(loops, 1, where=mask, initial=-np.inf, keepdims=True)
        loops[np.isclose(loops, top, rtol=1e-3, atol=0).all(1, where=mask)] = 0
        return cls(values, np.asarray(mask), loops)

    def filled(self, other: Any) -> Array:
        """The values, with `other` for the edges of missing nodes."""
        if self.mask.all():
            return self.values
        return np.where(self.mask[:, None] & self.mask[:, :, None], self.values, other)

    def edges(self, other: Any) -> Array:
        """(graphs, pairs of nodes): the `filled` values, with the two directions summed."""
        values, n = self.filled(other), self.mask.shape[1]
        upper = np.flatnonzero(np.triu(np.ones((n, n), bool), 1))
        summed: Array = (values + values.mT).reshape(len(values), -1).take(upper, 1)
        return summed

    @property
    def present(self) -> Array:
        return np.asarray(self.mask.any(1))

    def take(self, graphs: Array) -> "Matrices":
        return Matrices(self.values[graphs], self.mask[graphs], self.loops[graphs])


@dataclass(frozen=True, eq=False)
class EdgeList:
    """One view's edges, graph after graph. An undirected edge is here both ways."""

    offsets: Array  # (graphs + 1,)
    ends: Array  # (2, edges) source and target, numbered within their graph
    weight: Array
    features: Features
    present: Array  # (graphs,)

    @classmethod
    def read(
        cls,
        view: str,
        node_ptr: Array,
        edges: Any,
        weights: Any,
        features: Features,
        directed: bool,
        present: Array,
    ) -> "EdgeList":
        """Self-loops are dropped, and a repeated edge's weights summed."""
        n, index = int(node_ptr[-1]), np.asarray(edges)
        if index.size and (index.dtype.kind not in "iu" or index.min() < 0 or index.max() >= n):
            raise InputError(f"View {view!r} must name nodes by integers from 0 to {n - 1:,}.")
        source, target = index.astype(np.int64).reshape(2, -1)
        weight = np.ones(len(source)) if weights is None else np.asarray(weights, float)
        if weight.shape != source.shape or not np.isfinite(weight).all():
            raise InputError(
                f"View {view!r} needs a finite weight for each of {len(source):,} edges."
            )
        owner = owners(node_ptr)
        if (across := owner[source] != owner[target]).any():
            raise InputError(
                f"Edge {across.argmax()} of view {view!r} joins two graphs. Number the nodes"
                " through the whole set, as node_ptr does."
            )
        kept = np.flatnonzero((source != target) & (weight != 0) & present[owner[source]])
        keys, first, repeat = np.unique(
            source[kept] * n + target[kept], return_index=True, return_inverse=True
        )
        origin = kept[first]
        weight = weight[origin] if weights is None else np.bincount(repeat, weight[kept])
        if not directed:
            keys, first = np.unique(np.r_[keys, keys % n * n + keys // n], return_index=True)
            both = np.r_[weight, weight]
            _check_symmetry(view, keys, both[first], n)
            origin, weight = np.r_[origin, origin][first], both[first]
        ends, graph = np.stack(np.divmod(keys, max(n, 1))), owner[keys // max(n, 1)]
        offsets = np.searchsorted(graph, np.arange(len(node_ptr)))
        local = (ends - node_ptr[graph]).astype(np.int32)
        return cls(offsets, local, weight.astype(np.float32), features.take(origin), present)

    def take(self, graphs: Array) -> "EdgeList":
        offsets, at = ragged(self.offsets, graphs)
        features = self.features.take(at)
        return EdgeList(offsets, self.ends[:, at], self.weight[at], features, self.present[graphs])

    def numbered(self, node_ptr: Array) -> Array:
        """(2, edges), with the nodes numbered through the whole set."""
        ends: Array = self.ends + np.repeat(node_ptr[:-1], np.diff(self.offsets))
        return ends


def _check_symmetry(view: str, keys: Array, weight: Array, n: int) -> None:
    back = weight[np.searchsorted(keys, keys % n * n + keys // n)]
    if not np.allclose(weight, back, rtol=1e-4, atol=0):
        raise InputError(
            f"View {view!r} weighs an edge differently in its two directions. Pass directed=True."
        )
