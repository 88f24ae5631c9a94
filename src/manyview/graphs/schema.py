"""What a model's graphs looked like, and the matching of new ones to that."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from manyview.errors import InputError, listing
from manyview.graphs.graph_set import GraphSet
from manyview.graphs.storage import EdgeList, Features, Matrices
from manyview.store import record


def as_graph_set(graphs: Any) -> GraphSet:
    """A `GraphSet` as it is, and an array as matrices on shared nodes."""
    if isinstance(graphs, GraphSet):
        if not len(graphs):
            raise InputError("The GraphSet holds no graph.")
        return graphs
    if isinstance(graphs, np.ndarray):
        return GraphSet.from_dense(graphs)
    raise InputError(
        f"Graphs must be a GraphSet, got a {type(graphs).__name__}. Build one with"
        " GraphSet.from_dense or GraphSet.from_edges."
    )


@record("graph-schema")
@dataclass(frozen=True, eq=False)
class Schema:
    edge_widths: dict[str, tuple[int, int]]  # by view, in the user's order: numbers and codes
    node_widths: tuple[int, int]
    n_shared: int | None  # how many nodes all graphs share, if they do
    node_names: tuple[str, ...] | None

    @classmethod
    def of(cls, graphs: GraphSet) -> "Schema":
        widths = {
            name: view.features.widths if isinstance(view, EdgeList) else (0, 0)
            for name, view in graphs.views.items()
        }
        shared = int(graphs.node_ptr[1]) if graphs.shared_nodes else None
        return cls(widths, graphs.nodes.widths, shared, graphs.node_names)

    def conform(self, graphs: GraphSet) -> GraphSet:
        """These graphs with the fitted views, sorted by name, and the fitted order of nodes."""
        new = Schema.of(graphs)
        lacking, extra = (
            self.edge_widths.keys() - graphs.views,
            graphs.views.keys() - self.edge_widths,
        )
        if lacking and extra:
            raise InputError(
                f"The model knows the views {listing(self.edge_widths)}, and not {listing(extra)}."
            )
        if graphs.shared_nodes != (self.n_shared is not None):
            kind = "matrices on shared nodes" if self.n_shared else "graphs with their own nodes"
            raise InputError(f"The model was fitted on {kind}, and these are not.")
        for what, ours, theirs in [
            ("nodes", self.node_widths, new.node_widths),
            *(
                (f"edges of {v!r}", w, new.edge_widths.get(v, w))
                for v, w in self.edge_widths.items()
            ),
        ]:
            if ours != theirs:
                raise InputError(
                    f"The {what} had (number, category) features {ours} in fit; got {theirs}."
                )
        if self.node_names and graphs.node_names and self.node_names != graphs.node_names:
            graphs = _reordered(graphs, graphs.node_names, self.node_names)
        elif new.n_shared != self.n_shared:
            raise InputError(f"The model's graphs have {self.n_shared} nodes; got {new.n_shared}.")
        views: Any = {
            name: graphs.views.get(name) or self._absent(name, len(graphs))
            for name in sorted(self.edge_widths)
        }
        return replace(graphs, views=views)

    def _absent(self, view: str, count: int) -> Matrices | EdgeList:
        if n := self.n_shared:
            return Matrices(
                np.zeros((count, n, n), np.float32),
                np.zeros((count, n), bool),
                np.zeros((count, n), np.float32),
            )
        numbers, codes = self.edge_widths[view]
        features = Features(np.zeros((0, numbers), np.float32), np.zeros((0, codes), np.int32))
        ends, weight = np.zeros((2, 0), np.int32), np.zeros(0, np.float32)
        return EdgeList(np.zeros(count + 1, int), ends, weight, features, np.zeros(count, bool))


def _reordered(graphs: GraphSet, names: tuple[str, ...], wanted: tuple[str, ...]) -> GraphSet:
    """Nodes in the `wanted` order. A few may be missing, and are masked."""
    position = {name: at for at, name in enumerate(names)}
    missing = [name for name in wanted if name not in position]
    if 4 * len(missing) > len(wanted):
        raise InputError(f"Over a quarter of the model's nodes are missing: {listing(missing)}.")
    order, known = np.array([position.get(name, 0) for name in wanted]), ~np.isin(wanted, missing)
    pairs = known[:, None] & known
    views = {
        name: Matrices(
            view.values[:, order[:, None], order] * pairs,
            view.mask[:, order] & known,
            view.loops[:, order],
        )
        for name, view in graphs.views.items()
        if isinstance(view, Matrices)
    }
    nodes = graphs.nodes.take((graphs.node_ptr[:-1, None] + order).ravel())
    return GraphSet(views, np.arange(len(graphs) + 1) * len(order), nodes, wanted)
