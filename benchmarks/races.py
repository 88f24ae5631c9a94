"""manyview and a peer on the same work, in turn, from arrays in memory to predictions.

    python -m benchmarks.races FOLDER [RACE ...] [--draws N]

Needs torch_geometric, graphlearning and annoy.
"""

import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import graphlearning
import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from torch import nn
from torch_geometric import nn as pyg
from torch_geometric.data import Batch, Data

from benchmarks import cases
from benchmarks.cases import Case

# From a case and its labelled instances to a class for every instance.
Peer = Callable[[Case, np.ndarray], np.ndarray]


def descend(model: nn.Module, losses: Iterable[torch.Tensor], rate: float) -> None:
    optimiser = torch.optim.Adam(model.parameters(), rate)
    for loss in losses:
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    model.eval().requires_grad_(False)


def on_neighbours(
    build: Callable[[int, int], nn.Module], epochs: int, case: Case, labelled: np.ndarray
) -> np.ndarray:
    """A network on each image's 15 nearest."""
    pixels, y = case.X / np.float32(255), torch.tensor(case.y[labelled])
    centre, member = kneighbors_graph(pixels, 15, include_self=True).nonzero()
    given = torch.tensor(pixels), torch.tensor(np.stack([member, centre])).long()
    model = build(pixels.shape[1], int(y.max()) + 1)
    losses = (nn.functional.cross_entropy(model(*given)[labelled], y) for _ in range(epochs))
    descend(model, losses, 0.01)
    return model(*given).argmax(1).numpy()


def gcn(width: int, classes: int) -> nn.Module:
    return pyg.GCN(width, 64, 2, classes, cached=True)


class HypergraphAttention(nn.Module):
    """DualHGNN's widths and heads, on a fixed structure. Only its time counts: it learns little."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.first = pyg.HypergraphConv(width, 64, use_attention=True, heads=2)
        self.last = pyg.HypergraphConv(128, classes, use_attention=True)

    def forward(self, x: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
        x = nn.functional.elu(self.first(x, index, hyperedge_attr=x))
        return self.last(x, index, hyperedge_attr=x)


def gin(case: Case, labelled: np.ndarray) -> np.ndarray:
    """Three layers, 64 wide, for 50 epochs in batches of 128."""
    (view,), x = case.X.views.values(), torch.tensor(case.X.nodes.numbers)
    nodes = x.split(np.diff(case.X.node_ptr).tolist())
    edges = torch.tensor(view.ends).long().split(np.diff(view.offsets).tolist(), 1)
    graphs, y = [Data(*parts) for parts in zip(nodes, edges, strict=True)], torch.tensor(case.y)
    body = pyg.GIN(x.shape[1], 64, 3, norm="batch_norm", jk="cat")
    model = nn.ModuleList([body, head := nn.Linear(64, int(y.max()) + 1)])

    def logits(chosen: Iterable[int]) -> torch.Tensor:
        batch = Batch.from_data_list([graphs[at] for at in chosen])
        return head(pyg.global_add_pool(body(batch.x, batch.edge_index), batch.batch))

    orders = (torch.tensor(labelled)[torch.randperm(len(labelled))] for _ in range(50))
    batches = (chosen for order in orders for chosen in order.split(128))
    descend(model, (nn.functional.cross_entropy(logits(at), y[at]) for at in batches), 0.002)
    return logits(range(len(graphs))).argmax(1).numpy()


def poisson(case: Case, labelled: np.ndarray) -> np.ndarray:
    """Poisson learning on the ten nearest in 50 principal components."""
    points = normalize(PCA(50, random_state=0).fit_transform(case.X.astype(np.float32)))
    learner = graphlearning.ssl.poisson(
        graphlearning.weightmatrix.knn(points, 10), solver="gradient_descent"
    )
    return learner.fit_predict(labelled, case.y[labelled])


# By name: the case, manyview's settings, and the peer.
RACES: dict[str, tuple[str, dict[str, Any], Peer]] = {
    "rows": ("mnist", {}, partial(on_neighbours, gcn, 200)),
    "paper": (
        "mnist",
        {"method": "dualhgnn", "max_epochs": 40},
        partial(on_neighbours, HypergraphAttention, 40),
    ),
    "graphs": ("nci1", {}, gin),
    "quick": ("mnist70k", {"effort": "quick"}, poisson),
    "large": ("mnist70k", {}, poisson),
}


def race(folder: Path, name: str, seed: int) -> dict[str, float]:
    data, options, peer = RACES[name]
    case = cases.load(folder, data)
    labelled, scored = case.split(seed)
    torch.manual_seed(seed)
    start = time.perf_counter()
    ours = case.fit(labelled, **options).transduction_
    halfway = time.perf_counter()
    theirs = peer(case, labelled)
    seconds, peer_seconds = halfway - start, time.perf_counter() - halfway
    return {
        "times as fast": peer_seconds / seconds,
        "seconds": seconds,
        "peer's seconds": peer_seconds,
        "score": case.score(scored, ours[scored]),
        "peer's score": case.score(scored, theirs[scored]),
    }


if __name__ == "__main__":
    cases.report(race, cases.arguments(__doc__, RACES))
