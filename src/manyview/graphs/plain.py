"""Graphs as ordinary matrices, for the audit and the baseline."""

import numpy as np
import scipy.sparse as sp

from manyview.arrays import Array, Sparse
from manyview.estimator.assessment import Plain
from manyview.graphs.batches import in_parts
from manyview.graphs.graph_set import GraphSet
from manyview.graphs.node_features import Scaler
from manyview.graphs.storage import Matrices, owners
from manyview.graphs.subtrees import subtree_counts
from manyview.threads import in_threads

_FOLDED_WIDTH = 512


def plain_graphs(graphs: GraphSet, chosen: Array) -> Plain:
    parts = in_threads(lambda at: _columns(graphs[at]), in_parts(graphs, chosen))
    views = {}
    for name in graphs.views:
        values = np.vstack([part.pop(name) for part in parts], dtype=np.float32)
        views[name] = Scaler.fit(values)(values)
    if not graphs.shared_nodes and len(views) > 1:  # small graphs often agree in one view by chance
        views = {"all": np.hstack(list(views.values()))}
    return Plain(views, np.zeros((len(chosen), 0)), [])


def _columns(graphs: GraphSet) -> dict[str, Array]:
    """Edges where nodes are shared; else small subtrees, summed features and summed weights."""
    views, count, given = {}, len(graphs), graphs.nodes.numbers
    for name, view in graphs.views.items():
        if isinstance(view, Matrices):
            views[name] = np.hstack([view.edges(np.nan), view.loops, given.reshape(count, -1)])
            continue
        found: Sparse = sum(subtree_counts(graphs, view, np.zeros(0, int), 2))
        folded = sp.csr_array(
            (found.data, found.indices % _FOLDED_WIDTH, found.indptr), (count, _FOLDED_WIDTH)
        )
        weights = np.bincount(owners(view.offsets), view.weight, count)
        owner = owners(graphs.node_ptr)
        sums = [np.bincount(owner, column, count) for column in np.nan_to_num(given).T]
        views[name] = np.column_stack([folded.toarray(), weights, *sums]).astype(np.float32)
    return views
