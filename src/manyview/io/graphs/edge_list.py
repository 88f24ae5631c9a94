"""Graphs from a long edge list: on shared nodes or each on its own, directed or not."""

from typing import Any

import numpy as np
from scipy import sparse

from manyview.arrays import Array, Sparse
from manyview.io.graphs.edge_table import EdgeTable, read_edge_table
from manyview.io.graphs.limits import check_matrices
from manyview.io.graphs.nodes import name_nodes
from manyview.io.graphs.source import Location, Source, lacking_notes
from manyview.io.spelling import natural
from manyview.io.table import Table

_MOST_SHARED = 2_000  # nodes, unless the user says that they are shared


def read_edge_list(table: Table, at: Location) -> Source:
    """One graph an ID. Repeated edges are summed."""
    edges = read_edge_table(table, at.id_column)
    count, n = len(edges.graphs), max(len(edges.node_names), 1)
    keys = edges.graph * n + edges.ends
    nodes = np.unique(keys[edges.ends >= 0])  # of all graphs, one graph after another
    owner, place = np.divmod(nodes, n)
    views, missing = {}, {}
    for v, view in enumerate(edges.view_names):
        rows = (edges.view == v) & (edges.ends >= 0).all(0)
        entries = edges.weight[rows], tuple(np.searchsorted(nodes, keys[:, rows]))
        views[view] = sparse.csr_array(entries, shape=(len(nodes), len(nodes)))
        missing[view] = np.bincount(edges.graph[edges.view == v], minlength=count) == 0
    views, directed = _oriented(views, owner, at.directed)
    shared = _seem_shared(edges, owner, place) if at.shared_nodes is None else at.shared_nodes

    notes = [
        *edges.notes,
        f"Edges are {'' if directed else 'un'}directed. "
        f"If not, give --{'un' if directed else ''}directed.",
        "A node's name means the same in every graph. If not, give --own-nodes."
        if shared
        else "Each graph has its own nodes. If names mean the same in all, give --shared-nodes.",
        *lacking_notes(edges.graphs, missing),
    ]
    settled: dict[str, Any] = {"shared_nodes": shared, "directed": directed}
    if not shared:
        arrays = {
            "node_ptr": np.searchsorted(owner, np.arange(count + 1)),
            "edges": {view: np.stack(matrix.coords) for view, matrix in views.items()},
            "weights": {view: matrix.data for view, matrix in views.items()},
            "directed": True,
            "missing": missing,
        }
        return Source(arrays, edges.graphs, [table.path], notes, settled=settled)

    names = settled["known_nodes"] = sorted({*edges.node_names, *at.known_nodes}, key=natural)
    check_matrices(table.path, count, len(views), len(names), "Give --own-nodes.")
    position = {name: i for i, name in enumerate(names)}
    place = np.array([position[name] for name in edges.node_names], int)[place]
    A = np.zeros((count, len(views), len(names), len(names)), np.float32)
    for v, (view, matrix) in enumerate(views.items()):
        A[owner[matrix.row], v, place[matrix.row], place[matrix.col]] = matrix.data
        A[missing[view], v] = np.nan
    if at.nodes:
        names = name_nodes(at.nodes, at.dialect, len(names), names)
    arrays = {"A": A, "view_names": list(views), "node_names": names}
    return Source(arrays, edges.graphs, [table.path], notes, settled=settled)


def _oriented(
    views: dict[str, Sparse], owner: Array, directed: bool | None
) -> tuple[dict[str, Any], bool]:
    """Each view with its undirected edges both ways, and whether the edges are directed.

    They are taken to be if some graph lists a pair both ways, and yet is not symmetric.
    """
    mirrored, mixed = {}, False
    for view, matrix in views.items():
        uneven = (abs(matrix - matrix.T) > 1e-4 * abs(matrix)).nonzero()[0]
        lopsided = np.isin(owner, owner[uneven])
        mixed |= bool(lopsided[sparse.triu(matrix.multiply(matrix.T), 1).nonzero()[0]].any())
        back = (sparse.triu(matrix, 1) + sparse.tril(matrix, -1)).T
        mirrored[view] = matrix + back.multiply(lopsided[:, None])
    directed = mixed if directed is None else directed
    return {view: m.tocoo() for view, m in (views if directed else mirrored).items()}, directed


def _seem_shared(edges: EdgeTable, owner: Array, place: Array) -> bool:
    """Whether the average graph has half of all names, and they are no count of its own nodes."""
    names, sizes = edges.node_names, np.bincount(owner)
    if not 1 < len(names) <= _MOST_SHARED or 2 * sizes.mean() < len(names):
        return False
    if np.ptp(sizes) and all(name.isdecimal() and len(name) < 10 for name in names):
        numbers = np.array([int(name) for name in names])[place]
        return bool((numbers - numbers.min() >= sizes[owner]).any())
    return True
