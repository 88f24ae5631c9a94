"""A collection of multi-view graphs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from manyview.arrays import Array
from manyview.errors import InputError, listing
from manyview.graphs.adapters import networkx_edges, networkx_matrices, pyg_edges
from manyview.graphs.storage import EdgeList, Features, Matrices, ragged


@dataclass(frozen=True, eq=False, repr=False)
class GraphSet:
    """Graphs that each have the same nodes in every view. Build one by a `from_` method.

    Index it like an array, by a position, slice, mask or list, to get another `GraphSet`.

    >>> graphs = GraphSet.from_edges([0, 3, 5], {"bonds": [[0, 1, 3], [1, 2, 4]]})
    >>> graphs[[1]]
    GraphSet(1 graphs, 2 nodes, views 'bonds')
    """

    views: Mapping[str, Matrices] | Mapping[str, EdgeList]
    node_ptr: Array
    nodes: Features
    node_names: tuple[str, ...] | None = None

    @classmethod
    def from_dense(
        cls,
        A: Any,
        node_features: Any = None,
        view_names: Sequence[Any] | None = None,
        node_names: Sequence[Any] | None = None,
        n_nodes: Any = None,
    ) -> "GraphSet":
        """From (instances, views, nodes, nodes), or (instances, nodes, nodes) for one view.

        Node k is the same place in every instance, unless `n_nodes` gives each one's size and so
        says that the rest is padding. A diagonal that is constant or not finite is ignored. An
        all-NaN matrix is a missing view, an all-NaN row and column a missing node, and another NaN
        no edge.
        `node_features` is (instances, nodes, d), or (nodes, d) if all instances share it.
        """
        A = np.asarray(A)
        A = A[:, None] if A.ndim == 3 else A
        if A.ndim != 4 or A.shape[2] != A.shape[3] or not A.size or A.dtype.kind not in "biuf":
            raise InputError(
                f"A must be numbers, (instances, views, nodes, nodes); got {A.dtype} {A.shape}."
            )
        count, n_views, n, _ = A.shape
        views = _names("view_names", view_names, n_views) or [f"view{v}" for v in range(n_views)]
        if node_features is not None:
            given = np.asarray(node_features)
            if given.shape[:-1] not in ((n,), (count, n)):
                raise InputError(
                    f"node_features must be ({count}, {n}, d) or ({n}, d); got {given.shape}."
                )
            node_features = np.broadcast_to(given, (count, n, given.shape[-1])).reshape(
                count * n, -1
            )
        if n_nodes is not None:
            return cls._unpadded(A, views, node_features, np.asarray(n_nodes))
        return cls(
            {view: Matrices.read(view, A[:, v]) for v, view in enumerate(views)},
            np.arange(count + 1) * n,
            Features.read("node_features", node_features, count * n, False),
            _names("node_names", node_names, n),
        )

    @classmethod
    def _unpadded(cls, A: Array, views: Sequence[str], features: Any, sizes: Array) -> "GraphSet":
        count, _, n, _ = A.shape
        if sizes.shape != (count,) or not np.isin(sizes, np.arange(n + 1)).all():
            raise InputError(f"n_nodes must be {count:,} integers from 0 to {n}.")
        real, node_ptr = np.arange(n) < sizes[:, None], np.r_[0, np.cumsum(sizes, dtype=int)]
        inside, edges, weights, missing = real[:, None] & real[:, :, None], {}, {}, {}
        for v, view in enumerate(views):
            values = Matrices.read(view, np.where(inside, A[:, v], 0)).values
            graph, *ends = found = np.nonzero(values)
            edges[view], weights[view] = np.stack(ends) + node_ptr[graph], values[found]
            missing[view] = np.isnan(A[:, v]).all((1, 2), where=inside)
        features = None if features is None else features[real.ravel()]
        return cls.from_edges(node_ptr, edges, features, weights, directed=True, missing=missing)

    @classmethod
    def from_edges(
        cls,
        node_ptr: Any,
        edges: Mapping[Any, Any],
        node_features: Any = None,
        weights: Mapping[Any, Any] | None = None,
        edge_features: Mapping[Any, Any] | None = None,
        categorical: bool | Sequence[int] = False,
        directed: bool = False,
        missing: Mapping[Any, Any] | None = None,
    ) -> "GraphSet":
        """From (graphs + 1,) node offsets and a (2, E) array of global node numbers a view.

        An undirected edge may be listed one way or both. `weights`, `edge_features` and `missing`
        (a mask of the graphs that lack a view) have the keys of `edges`. `categorical=True` says
        that all features are category codes. A list says which node columns are, and then
        integer edge features are too.
        """
        offsets = np.asarray(node_ptr)
        valid = offsets.ndim == 1 and len(offsets) > 1 and offsets.dtype.kind in "iu"
        if not valid or offsets[0] != 0 or (offsets[1:] < offsets[:-1]).any():
            raise InputError("node_ptr must be graphs + 1 integers that start at 0 and never fall.")
        offsets = offsets.astype(np.int64)
        if not isinstance(edges, Mapping) or not edges:
            raise InputError("edges must be a dict of a view's name and its (2, E) array.")
        weights, edge_features, missing = weights or {}, edge_features or {}, missing or {}
        if unknown := {*weights, *edge_features, *missing} - set(edges):
            raise InputError(f"The views {listing(unknown)} are not among those of edges.")
        views = {}
        for view, index in edges.items():
            if np.size(index) and (np.ndim(index) != 2 or len(index) != 2):
                raise InputError(f"View {view!r} must be of shape (2, E); got {np.shape(index)}.")
            values = edge_features.get(view)
            whole = np.asarray(values).dtype.kind in "iu"
            coded = categorical if isinstance(categorical, bool) else whole
            features = Features.read(f"edge_features[{view!r}]", values, np.size(index) // 2, coded)
            present = ~np.asarray(missing.get(view, np.zeros(len(offsets) - 1)), bool)
            if present.shape != (len(offsets) - 1,):
                raise InputError(f"missing[{view!r}] must have one boolean a graph.")
            views[str(view)] = EdgeList.read(
                view, offsets, index, weights.get(view), features, directed, present
            )
        nodes = Features.read("node_features", node_features, int(offsets[-1]), categorical)
        return cls(views, offsets, nodes)

    @classmethod
    def from_networkx(
        cls,
        graphs: Iterable[Any],
        node_features: Sequence[str] = (),
        edge_features: Sequence[str] = (),
        weight: str | None = "weight",
        categorical: bool | Sequence[int] = False,
        shared_nodes: bool = False,
    ) -> "GraphSet":
        """From a list of NetworkX graphs, or of dicts of them with one a view.

        `node_features`, `edge_features` and `weight` name attributes. Parallel edges are summed.
        `shared_nodes=True` says that a node's key means the same place in every graph.
        """
        if not shared_nodes:
            arrays = networkx_edges(graphs, node_features, edge_features, weight)
            return cls.from_edges(**arrays, categorical=categorical, directed=True)
        if edge_features or categorical:
            raise InputError("Graphs on shared nodes take no edge_features and no categories.")
        return cls.from_dense(**networkx_matrices(graphs, node_features, weight))

    @classmethod
    def from_pyg(
        cls, graphs: Iterable[Any], categorical: bool | Sequence[int] | None = None
    ) -> "GraphSet":
        """From PyTorch Geometric's `Data`: a data set, a list, or a list of dicts with one a view.

        Reads `edge_index`, `x`, `edge_weight` and `edge_attr`. An undirected edge is listed both
        ways, as there. By default, integer features are category codes.
        """
        arrays = pyg_edges(graphs)
        if categorical is None:
            x = np.asarray(arrays["node_features"])
            categorical = list(range(x[:1].size if x.dtype.kind in "iu" else 0))
        return cls.from_edges(**arrays, categorical=categorical, directed=True)

    @property
    def view_names(self) -> tuple[str, ...]:
        return tuple(self.views)

    @property
    def shared_nodes(self) -> bool:
        """Whether node k is the same place in every graph."""
        return isinstance(next(iter(self.views.values())), Matrices)

    @property
    def present(self) -> Array:
        """(graphs, views): False where a graph lacks a view, or has no node."""
        by_view = np.stack([view.present for view in self.views.values()], 1)
        present: Array = by_view & (np.diff(self.node_ptr) > 0)[:, None]
        return present

    @property
    def shape(self) -> tuple[int]:
        """With this, scikit-learn indexes the set as it does an array."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self.node_ptr) - 1

    def __getitem__(self, key: Any) -> "GraphSet":
        chosen = np.atleast_1d(np.arange(len(self))[key])
        node_ptr, nodes = ragged(self.node_ptr, chosen)
        views: Any = {name: view.take(chosen) for name, view in self.views.items()}
        return replace(self, views=views, node_ptr=node_ptr, nodes=self.nodes.take(nodes))

    def __repr__(self) -> str:
        sizes = f"{len(self):,} graphs, {self.node_ptr[-1]:,} nodes"
        return f"GraphSet({sizes}, views {listing(self.views)})"


def _names(what: str, names: Sequence[Any] | None, count: int) -> tuple[str, ...] | None:
    if names is None:
        return None
    text = tuple(map(str, names))
    if len(text) != count or len(set(text)) != count:
        raise InputError(f"{what} must be {count} different names; got {listing(text)}.")
    return text
