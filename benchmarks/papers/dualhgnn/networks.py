"""The paper's baselines that PyTorch Geometric and DHG provide, put together and trained alike."""

import math
import warnings
from collections.abc import Callable

import dhg
import numpy as np
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric import nn as pyg
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import dropout_edge, to_torch_csr_tensor

from benchmarks.papers.dualhgnn.protocol import Problem

HIDDEN, DROPOUT = 32, 0.2
LEARNING_RATE, WEIGHT_DECAY = 0.03, 5e-4
MAX_EPOCHS, PATIENCE, CHECK_EVERY = 150, 20, 5

# A network, and what it takes beside the features, given whether it is training.
Built = tuple[nn.Module, Callable[[bool], object]]


class _GCNII(nn.Module):
    def __init__(self, width: int, n_classes: int, depth: int = 4) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(width, HIDDEN), nn.Linear(HIDDEN, n_classes)
        self.layers = nn.ModuleList(
            pyg.GCN2Conv(HIDDEN, 0.1, 0.5, layer + 1, normalize=False) for layer in range(depth)
        )

    def forward(self, x: Tensor, adjacency: Tensor) -> Tensor:
        x = start = self.first(x).relu()
        for layer in self.layers:
            x = layer(x, start, adjacency).relu()
        return self.last(F.dropout(x, DROPOUT, self.training))


def _build(name: str, width: int, n_classes: int, graph: sp.sparray, nearest: np.ndarray) -> Built:
    n, edges = len(nearest), torch.tensor(np.array(graph.nonzero()), dtype=torch.long)

    def normalised(edges: Tensor) -> Tensor:
        return to_torch_csr_tensor(*gcn_norm(edges, num_nodes=n), size=n)

    whole, sizes = normalised(edges), (width, HIDDEN, 2, n_classes, DROPOUT)
    match name:
        case "GCN":
            return pyg.GCN(*sizes, normalize=False), lambda _: whole
        case "DropEdge":
            return (
                pyg.GCN(*sizes, normalize=False),
                lambda training: (
                    normalised(dropout_edge(edges, 0.2, force_undirected=True)[0])
                    if training
                    else whole
                ),
            )
        case "GAT":
            return pyg.GAT(*sizes[:-1], heads=2), lambda _: edges
        case "GraphSAGE":
            adjacency = to_torch_csr_tensor(edges, size=n)
            return pyg.GraphSAGE(*sizes), lambda _: adjacency
        case "APPNP":
            mlp = pyg.MLP([width, HIDDEN, n_classes], dropout=DROPOUT, norm=None)
            steps = [(mlp, "x -> x"), (pyg.APPNP(10, 0.1, normalize=False), "x, a -> x")]
            return pyg.Sequential("x, a", steps), lambda _: whole
        case "SGC":
            return pyg.SGConv(width, n_classes, K=2, cached=True), lambda _: edges
        case "GCNII":
            return _GCNII(width, n_classes), lambda _: whole
        case "HGNN":
            hypergraph = dhg.Hypergraph(n, np.c_[np.arange(n), nearest].tolist())
            model = dhg.models.HGNN(width, HIDDEN, n_classes, drop_rate=DROPOUT)
            return model, lambda _: hypergraph
    raise ValueError(f"No network is called {name!r}.")


def run(
    name: str, problem: Problem, points: np.ndarray, graph: sp.sparray, nearest: np.ndarray
) -> np.ndarray:
    """Every row's class at the epoch of least validation loss."""
    warnings.filterwarnings("ignore", "Sparse")
    torch.manual_seed(problem.seed)
    x, y = torch.tensor(points) * math.sqrt(points.shape[1]), torch.tensor(problem.y)
    model, structure = _build(name, x.shape[1], int(y.max()) + 1, graph, nearest)
    optimiser = torch.optim.Adam(model.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    least, best_epoch = math.inf, 0
    for epoch in range(1, MAX_EPOCHS + 1):
        optimiser.zero_grad()
        logits = model.train()(x, structure(True))
        F.cross_entropy(logits[problem.train], y[problem.train]).backward()
        optimiser.step()
        if epoch % CHECK_EVERY:
            continue
        with torch.no_grad():
            logits = model.eval()(x, structure(False))
        loss = float(F.cross_entropy(logits[problem.validation], y[problem.validation]))
        if loss < least - 1e-3:
            least, best_epoch, answers = loss, epoch, logits.argmax(1).numpy()
        elif epoch - best_epoch >= PATIENCE:
            break
    return answers
