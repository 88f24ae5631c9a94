"""NetworkX graphs and PyTorch Geometric's `Data` as plain arrays, without importing either."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from manyview.arrays import Array
from manyview.errors import InputError, listing

_ONLY_VIEW = "graph"


def networkx_edges(
    graphs: Iterable[Any], features: Sequence[str], edge_features: Sequence[str], weight: str | None
) -> dict[str, Any]:
    """The arguments of `GraphSet.from_edges`."""
    instances, views = _by_view(graphs, "is_directed", "a NetworkX graph")
    node_ptr = [0]
    rows: list[dict[str, Any]] = []
    found: dict[str, list[tuple[int, int, Any]]] = {view: [] for view in views}
    for instance in instances:
        nodes = _attributes(instance)
        number = {node: node_ptr[-1] + i for i, node in enumerate(nodes)}
        rows += nodes.values()
        for view, graph in instance.items():
            found[view] += [(number[a], number[b], data) for a, b, data in _arcs(graph)]
        node_ptr.append(len(rows))
    data = {view: [arc[2] for arc in arcs] for view, arcs in found.items()}
    return {
        "node_ptr": node_ptr,
        "edges": {v: np.array([arc[:2] for arc in found[v]], int).reshape(-1, 2).T for v in views},
        "node_features": _columns(rows, features, "node"),
        "weights": {v: _columns(data[v], [weight], "edge", 1)[:, 0] for v in views},
        "edge_features": {v: _columns(data[v], edge_features, "edge") for v in views},
        "missing": {v: [v not in instance for instance in instances] for v in views},
    }


def networkx_matrices(
    graphs: Iterable[Any], features: Sequence[str], weight: str | None
) -> dict[str, Any]:
    """The arguments of `GraphSet.from_dense`. A node that a graph lacks is missing there."""
    instances, views = _by_view(graphs, "is_directed", "a NetworkX graph")
    attributes = [_attributes(instance) for instance in instances]
    names = list(dict.fromkeys(node for nodes in attributes for node in nodes))
    number = {node: i for i, node in enumerate(names)}
    A = np.full((len(instances), len(views), len(names), len(names)), np.nan, np.float32)
    values = np.full((len(instances), len(names), len(features)), np.nan)
    for i, (instance, nodes) in enumerate(zip(instances, attributes, strict=True)):
        values[i, [number[node] for node in nodes]] = _columns(nodes.values(), features, "node")
        for view, graph in instance.items():
            matrix, own, arcs = A[i, views.index(view)], [number[n] for n in graph], _arcs(graph)
            matrix[np.ix_(own, own)] = 0
            ends = np.array([(number[a], number[b]) for a, b, _ in arcs], int).reshape(-1, 2)
            np.add.at(
                matrix, tuple(ends.T), _columns([a[2] for a in arcs], [weight], "edge", 1).T[0]
            )
    given = values if features else None
    return {"A": A, "node_features": given, "view_names": views, "node_names": names}


def pyg_edges(graphs: Iterable[Any]) -> dict[str, Any]:
    """The arguments of `GraphSet.from_edges`."""
    instances, views = _by_view(graphs, "edge_index", "a PyTorch Geometric Data")
    firsts = [next(iter(instance.values())) for instance in instances]
    node_ptr = np.cumsum([0, *(data.num_nodes or 0 for data in firsts)])
    arrays: dict[str, Any] = {"edges": {}, "weights": {}, "edge_features": {}, "missing": {}}
    for view in views:
        having = {i: instance[view] for i, instance in enumerate(instances) if view in instance}
        if any(data.num_nodes != firsts[i].num_nodes for i, data in having.items()):
            raise InputError(f"View {view!r} must have as many nodes as a graph's other views.")
        linked = {i: data for i, data in having.items() if data.edge_index is not None}
        ends = [_array(data.edge_index) + node_ptr[i] for i, data in linked.items()]
        arrays["edges"][view] = np.concatenate([np.zeros((2, 0), int), *ends], 1)
        arrays["weights"][view] = _joined(linked.values(), "edge_weight")
        arrays["edge_features"][view] = _joined(linked.values(), "edge_attr")
        arrays["missing"][view] = [i not in having for i in range(len(instances))]
    return arrays | {"node_ptr": node_ptr, "node_features": _joined(firsts, "x")}


def _by_view(graphs: Iterable[Any], mark: str, kind: str) -> tuple[list[dict[str, Any]], list[str]]:
    """Each instance as a dict of its views, and the names of all views."""
    instances = [dict(item) if isinstance(item, Mapping) else {_ONLY_VIEW: item} for item in graphs]
    if not instances:
        raise InputError("The list holds no graph.")
    for i, instance in enumerate(instances):
        if not instance or not all(hasattr(graph, mark) for graph in instance.values()):
            raise InputError(f"Wanted a list of {kind} each, or of dicts of them; item {i} is not.")
    return instances, list(dict.fromkeys(view for instance in instances for view in instance))


def _attributes(instance: Mapping[str, Any]) -> dict[Any, dict[str, Any]]:
    """Each node of any view, with what the views say of it."""
    nodes: dict[Any, dict[str, Any]] = {}
    for graph in instance.values():
        for node, data in graph.nodes(data=True):
            nodes.setdefault(node, {}).update(data)
    return nodes


def _arcs(graph: Any) -> list[tuple[Any, Any, Any]]:
    """The edges, with an undirected one both ways."""
    arcs = list(graph.edges(data=True))
    return arcs if graph.is_directed() else arcs + [(b, a, d) for a, b, d in arcs if a != b]


def _columns(items: Iterable[Any], names: Sequence[Any], kind: str, default: Any = None) -> Array:
    """The named attributes side by side. Each is a number or a vector."""
    rows = list(items)
    columns = [np.zeros((len(rows), 0), int)]
    for name in names:
        try:
            column = np.array([row.get(name, default) for row in rows])
        except ValueError:  # vectors of several lengths
            column = np.array(None)
        if column.dtype.kind not in "biuf":
            raise InputError(
                f"Every {kind} must have {name!r}, as a number or as equally many numbers. "
                f"The first has {listing(rows[0]) or 'no attribute'}."
            )
        columns.append(column)
    return np.column_stack(columns)


def _array(tensor: Any) -> Array:
    return np.asarray(tensor.detach().cpu() if hasattr(tensor, "detach") else tensor)


def _joined(graphs: Iterable[Any], name: str) -> Array | None:
    parts = [getattr(data, name, None) for data in graphs]
    if all(part is None for part in parts):
        return None
    arrays = [_array(part) for part in parts if part is not None]
    if len(arrays) < len(parts) or len({array.shape[1:] for array in arrays}) > 1:
        raise InputError(f"Either no graph has {name}, or all do, with equally many columns.")
    return np.concatenate(arrays)
