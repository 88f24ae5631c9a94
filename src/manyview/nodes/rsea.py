"""RSEA-MVGNN's node task: one graph of all rows, in several views."""

import numpy as np
import scipy.sparse as sp
import torch

from manyview.arrays import Array, Sparse
from manyview.errors import InputError
from manyview.estimator.rsea import Lesson, rsea_answers, train_rsea
from manyview.estimator.task import Outcome, Task
from manyview.nn import GraphBatch, RSEASettings
from manyview.nodes.attach import Attached, neighbourhoods
from manyview.nodes.encoding import Rows, count_rows
from manyview.nodes.links import Links
from manyview.nodes.space import Space

_MOST_PAIRS = 100_000_000
# An epoch here is one step, where a graph task's has many.
RSEA_DEFAULTS = RSEASettings(
    regularisation=0.001, halve_every=100, patience=30, max_epochs=200, refresh_every=50
)


def fit_rsea(rows: Rows, links: Links, settings: RSEASettings, task: Task) -> Outcome[Rows]:
    """The views are the given graphs, or else each of X's views with its nearest neighbours."""
    (space, coordinates), n, device = Space.fit(rows, _size(task)), count_rows(rows), task.device
    views = {
        name: (space.chart(coordinates), graph, np.ones(n, bool))
        for name, graph in _given_graphs(links).items()
    } or {name: _own_graph({name: block}, task) for name, block in rows.items()}

    points, adjacencies, present = zip(*views.values(), strict=True)
    width = max(part.shape[1] for part in points)
    padded = np.stack([np.pad(part, ((0, 0), (0, width - part.shape[1]))) for part in points])
    x = torch.tensor(padded * width**0.5, device=device)
    entries = [adjacency.tocoo() for adjacency in adjacencies]
    graph = GraphBatch.from_edges(
        [torch.tensor(np.stack([e.col, e.row]), dtype=torch.long, device=device) for e in entries],
        torch.zeros(n, dtype=torch.long, device=device),
        1,
        [torch.tensor(e.data, dtype=torch.float32, device=device) for e in entries],
        torch.tensor(np.stack(present), device=device),
    )
    taught, held = (
        [Lesson.of(x, graph, np.where(np.isin(np.arange(n), part), task.codes, -1), task)]
        * bool(len(part))
        for part in task.early_stopping_split()
    )
    model, n_iter = train_rsea(taught, held, settings, task, pooled=False)
    answers = rsea_answers(model, [(x, graph)], tuple(views))
    incidence = sp.hstack([(abs(a) + sp.eye_array(n)).T for a in adjacencies], "csr")
    return Outcome(
        Attached.of(space, coordinates, answers), answers, n_iter, extras={"hypergraph_": incidence}
    )


def _size(task: Task) -> int:
    """Components to keep. The network has no dropout, and overfits on many more."""
    return max(24, 2 * task.n_classes)


def _given_graphs(links: Links) -> dict[str, Sparse]:
    """Hyperedges enter as the graph that joins each one's members."""
    if links.hyperedges is None:
        return links.graphs
    pairs = np.square((links.hyperedges > 0).sum(0).astype(float)).sum()
    if pairs > _MOST_PAIRS:
        raise InputError(
            f"method='rsea' joins each hyperedge's members in pairs, and takes {_MOST_PAIRS:,}"
            f" pairs at most; these have {pairs:,.0f}. Use method='auto' or 'dualhgnn'."
        )
    joined = links.hyperedges @ links.hyperedges.T
    return links.graphs | {"hyperedges": joined - sp.diags_array(joined.diagonal())}


def _own_graph(view: Rows, task: Task) -> tuple[Array, Sparse, Array]:
    """One view's points, their graph, and which rows have the view."""
    (block,), (space, coordinates) = view.values(), Space.fit(view, _size(task))
    points = space.chart(coordinates)
    near = neighbourhoods(points, 10, task)
    present = sp.diags_array(block.present.astype(np.float32))
    graph = present @ (near.maximum(near.T) - sp.eye_array(len(points))) @ present
    return points, graph, block.present
