"""Each graph as rows of numbers, a few kinds for each view."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.sparse as sp

from manyview.arrays import Array, Matrix, sample_of
from manyview.graphs.batches import in_parts
from manyview.graphs.graph_set import GraphSet
from manyview.graphs.node_features import NodeEncoder, Scaler
from manyview.graphs.storage import EdgeList, Matrices, owners
from manyview.graphs.subtrees import among, as_sets, subtree_counts
from manyview.store import record
from manyview.threads import in_threads

Descriptors = dict[str, dict[str, Matrix]]  # by kind, and then by view

_COMMON_SUBTREES = 2048  # that trees may split on
_SAMPLE = 50_000  # graphs


@record("describer")
@dataclass(frozen=True, eq=False)
class Describer:
    """Shared nodes are described by their edges and strengths, which keep which node is which.

    Other graphs are described by their pooled nodes and their subtrees.
    """

    nodes: NodeEncoder
    flags: Array  # the nodes' number columns that hold only 0 and 1
    scalers: dict[str, dict[str, Scaler]]
    common: dict[str, Array]  # by view, the commonest small subtrees

    @classmethod
    def fit(cls, graphs: GraphSet) -> tuple["Describer", Descriptors]:
        """Scales and common subtrees are taken from a sample of a large set."""
        numbers, whole = graphs.nodes.numbers, len(graphs) <= _SAMPLE
        sample = graphs if whole else graphs[sample_of(len(graphs), _SAMPLE)]
        flags = np.flatnonzero(((numbers == 0) | (numbers == 1)).all(0))
        nodes = NodeEncoder.fit(sample)
        raw = _in_parts(partial(_describe, nodes=nodes, flags=flags), sample)
        scalers = {
            kind: {view: Scaler.fit(values) for view, values in by_view.items()}
            for kind, by_view in raw.items()
            if kind not in ("subtrees", "small subtrees")
        }
        common = {}
        for view, counts in raw.get("small subtrees", {}).items():
            columns, graphs_with = np.unique(counts.indices, return_counts=True)
            order = np.argsort(-graphs_with, kind="stable")[:_COMMON_SUBTREES]
            common[view] = np.sort(columns[order[graphs_with[order] > 1]])
        describer = cls(nodes, flags, scalers, common)
        return describer, describer._finish(raw) if whole else describer(graphs)

    def __call__(self, graphs: GraphSet) -> Descriptors:
        return _in_parts(lambda part: self._finish(_describe(part, self.nodes, self.flags)), graphs)

    def _finish(self, raw: Descriptors) -> Descriptors:
        for kind, scalers in self.scalers.items():
            raw[kind] = {view: scaler(raw[kind][view]) for view, scaler in scalers.items()}
        for view, columns in self.common.items():
            raw["small subtrees"][view] = among(raw["small subtrees"][view], columns)
        return raw


def _in_parts(describe: Callable[[GraphSet], Descriptors], graphs: GraphSet) -> Descriptors:
    """A few graphs at a time, since the work takes many times the memory of the result."""
    parts = in_threads(lambda at: describe(graphs[at]), in_parts(graphs, np.arange(len(graphs))))

    def joined(kind: str, view: str) -> Matrix:
        found = [part[kind].pop(view) for part in parts]
        return sp.vstack(found, "csr") if sp.issparse(found[0]) else np.vstack(found)

    return {kind: {view: joined(kind, view) for view in graphs.views} for kind in parts[0]}


def _describe(graphs: GraphSet, nodes: NodeEncoder, flags: Array) -> Descriptors:
    """Dense kinds are NaN where a view is missing."""
    found: Descriptors = {}
    for name, view in graphs.views.items():
        if isinstance(view, Matrices):
            given = graphs.nodes.numbers.reshape(len(graphs), -1)
            kinds = _of_matrices(view, nodes.derived[name].mean, given)
        else:
            kinds = _of_edges(graphs, name, view, nodes, flags)
        for kind, values in kinds.items():
            if not sp.issparse(values):
                values[~view.present] = np.nan
            found.setdefault(kind, {})[name] = values
    return found


def _of_matrices(view: Matrices, usual: Array, given: Array) -> dict[str, Matrix]:
    """A missing node takes its `usual` edges, so that the others' strengths do not shift."""
    A = view.filled(usual)
    size, positive = np.abs(A), np.maximum(A, 0).sum(2)
    return {
        "edges": view.edges(usual),
        "strengths": np.hstack([size.sum(2), size.sum(1), positive, given]),
        "loops": np.where(view.mask, view.loops, np.nan),
    }


def _of_edges(
    graphs: GraphSet, name: str, view: EdgeList, nodes: NodeEncoder, flags: Array
) -> dict[str, Matrix]:
    counts = subtree_counts(graphs, view, flags, depth=4)
    return {
        "pooled": _pooled(graphs, name, nodes),
        "subtrees": as_sets(sum(counts)),
        "small subtrees": sum(counts[:3]),
    }


def _pooled(graphs: GraphSet, view: str, nodes: NodeEncoder) -> Array:
    """Each node feature's sum, mean, spread, greatest and least, and the graph's size."""
    x = np.hstack([nodes.given(graphs.nodes), nodes.of_view(graphs, view)])
    owner, sizes = owners(graphs.node_ptr), np.diff(graphs.node_ptr)[:, None]
    adding = sp.csr_array(
        (np.ones(len(owner), np.float32), np.arange(len(owner)), graphs.node_ptr),
        (len(graphs), len(owner)),
    )
    total, filled = adding @ x, sizes[:, 0] > 0
    mean = total / np.maximum(sizes, 1)
    spread = np.sqrt(np.maximum(adding @ np.square(x) / np.maximum(sizes, 1) - np.square(mean), 0))
    high, low = np.zeros_like(total), np.zeros_like(total)
    high[filled], low[filled] = (
        f.reduceat(x, graphs.node_ptr[:-1][filled]) for f in (np.maximum, np.minimum)
    )
    raw = adding @ np.nan_to_num(graphs.nodes.numbers)
    return np.hstack([sizes, raw, total, mean, spread, high, low], dtype=np.float32)
