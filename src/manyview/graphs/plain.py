"""Graphs as ordinary matrices, for the audit and the baseline."""

import numpy as np
import scipy.sparse as sp

from manyview.arrays import Matrix
from manyview.estimator.assessment import Plain
from manyview.graphs.graph_set import GraphSet
from manyview.graphs.node_features import Scaler
from manyview.graphs.storage import Matrices, owners
from manyview.graphs.subtrees import COLUMNS, subtree_counts

_FOLDED_WIDTH = 512


def plain_graphs(graphs: GraphSet) -> Plain:
    """Edges where nodes are shared; else small subtrees, summed features and summed weights."""
    views: dict[str, Matrix] = {}
    owner, count = owners(graphs.node_ptr), len(graphs)
    sums = [np.bincount(owner, column, count) for column in np.nan_to_num(graphs.nodes.numbers).T]
    for name, view in graphs.views.items():
        if isinstance(view, Matrices):
            row, column = np.triu_indices(view.mask.shape[1], 1)
            both = np.where(view.pairs, view.values + view.values.swapaxes(1, 2), np.nan)
            values = np.c_[
                both[:, row, column], view.loops, graphs.nodes.numbers.reshape(count, -1)
            ]
        else:
            found = sum(
                subtree_counts(graphs, view, np.zeros(0, int), 2), sp.csr_array((count, COLUMNS))
            )
            folded = sp.csr_array(
                (found.data, found.indices % _FOLDED_WIDTH, found.indptr), (count, _FOLDED_WIDTH)
            )
            weights = np.bincount(owners(view.offsets), view.weight, count)
            values = np.column_stack([folded.toarray(), weights, *sums]).astype(np.float32)
        views[name] = Scaler.fit(values)(values)
    if not graphs.shared_nodes:  # small graphs often agree in one view by chance
        views = {"all": np.hstack(list(views.values()))}
    return Plain(views, np.zeros((count, 0)), [])
