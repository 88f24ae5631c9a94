"""A set of graphs in parts, and as batches of tensors."""

import numpy as np
import torch
from torch import Tensor

from manyview.arrays import Array
from manyview.graphs.graph_set import GraphSet
from manyview.graphs.node_features import NodeEncoder
from manyview.graphs.storage import EdgeList, Matrices, owners
from manyview.nn import GraphBatch

_MOST_NODES = 20_000  # in one batch, unless a single graph has more
_MOST_CELLS = 2**21  # of one view's matrices, in one part


def split(graphs: GraphSet, chosen: Array, size: int) -> list[Array]:
    """`chosen`, in order, as even batches of at most `size` graphs."""
    nodes = np.diff(graphs.node_ptr)[chosen].sum()
    count = min(max(-(-len(chosen) // size), -(-nodes // _MOST_NODES)), len(chosen))
    return np.array_split(chosen, count) if count else []


def in_parts(graphs: GraphSet, chosen: Array) -> list[Array]:
    """`chosen`, in runs that are quick to work on."""
    size = _MOST_CELLS // int(graphs.node_ptr[1] or 1) ** 2 if graphs.shared_nodes else 4096
    return split(graphs, chosen, max(size, 1))


def to_batch(
    graphs: GraphSet, encoder: NodeEncoder, device: torch.device
) -> tuple[Tensor, GraphBatch]:
    """Node features and structure. A node gathers from those that its own edges lead to."""

    def tensor(array: Array) -> Tensor:
        return torch.tensor(array, device=device)

    x, views = tensor(encoder(graphs)), graphs.views.values()
    if dense := [view for view in views if isinstance(view, Matrices)]:
        values, mask = np.stack([v.values for v in dense], 1), np.stack([v.mask for v in dense], 1)
        return x, GraphBatch.from_dense(tensor(values), tensor(mask))
    lists, owner = [view for view in views if isinstance(view, EdgeList)], owners(graphs.node_ptr)
    return x, GraphBatch.from_edges(
        [tensor(view.numbered(graphs.node_ptr)).flip(0) for view in lists],
        tensor(owner),
        len(graphs),
        [tensor(view.weight) for view in lists],
        tensor(graphs.present[owner].T.copy()),
    )
