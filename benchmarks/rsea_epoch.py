"""Time an epoch of RSEA-MVGNN on connectomes, batched and one graph at a time.

    python -m benchmarks.rsea_epoch FILE.npz    # with A (subjects, views, nodes, nodes) and y

The plain version is the paper's loop from the tests. Both take a step every 32 subjects, and
the batched time is the mean over a schedule's epochs, its searches for node orders included.
"""

import sys
import time

import numpy as np
import torch

from manyview import GraphClassifier, GraphSet
from manyview.graphs.node_features import NodeEncoder
from manyview.nn import RSEA
from tests.reference import rsea as literal


def plain_epochs(graphs: GraphSet, y: np.ndarray, epochs: int) -> float:
    A = torch.tensor(np.stack([view.values for view in graphs.views.values()], 1))
    X = torch.tensor(NodeEncoder.fit(graphs)(graphs)).unflatten(1, (len(A), -1))
    torch.manual_seed(0)
    model = RSEA(X.shape[-1], len(X), int(y.max()) + 1)
    optimiser = torch.optim.Adam(model.parameters(), model.settings.learning_rate)
    start = time.perf_counter()
    for _ in range(epochs):
        for batch in torch.randperm(len(A)).split(32):
            optimiser.zero_grad()
            for i in batch:
                views, features = dict(enumerate(A[i])), dict(enumerate(X[:, i]))
                literal.forward(model, views, features, torch.tensor(y[i]))[0].backward()
            optimiser.step()
    return (time.perf_counter() - start) / epochs


def main() -> None:
    data = np.load(sys.argv[1])
    graphs, y = GraphSet.from_dense(data["A"]), data["y"].astype(int)
    GraphClassifier("rsea", max_epochs=1, device="cpu").fit(graphs, y)  # loads PyTorch's parts
    for _ in range(3):
        start = time.perf_counter()
        epochs = GraphClassifier("rsea", device="cpu", random_state=0).fit(graphs, y).n_iter_
        batched, plain = (time.perf_counter() - start) / epochs, plain_epochs(graphs, y, 3)
        print(f"batched {batched:.3f} s, plain {plain:.2f} s: {plain / batched:.1f} times")


if __name__ == "__main__":
    main()
