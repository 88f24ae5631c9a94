"""Small made-up data whose right answer is known."""

import numpy as np


def blobs(sizes=(60, 60, 60), width=6, spread=8.0, seed=0):
    """Rows of well-separated classes, in class order."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    centres = spread * np.linalg.qr(np.random.default_rng(0).normal(size=(width, width)))[0]
    return centres[y] + rng.normal(size=(len(y), width)), y


def keep(y, counts):
    """`y` with all but the first `counts` labels of each class set to -1."""
    partial = np.full(len(y), -1)
    for label, count in enumerate(np.broadcast_to(counts, y.max() + 1)):
        partial[np.flatnonzero(y == label)[:count]] = label
    return partial


def connectomes(count=60, nodes=10, classes=2, effect=1.5, seed=0):
    """Three views on shared nodes. The class shows in the first two; the last is noise."""
    rng, y = np.random.default_rng(seed), np.arange(count) % classes
    patterns = np.random.default_rng(99).normal(size=(classes, 3, nodes, nodes))
    patterns[:, 2] = 0
    A = effect * patterns[y] + rng.normal(size=(count, 3, nodes, nodes))
    return A + A.swapaxes(2, 3), y


def rings_and_paths(count=60, seed=0):
    """Arguments of `GraphSet.from_edges` for graphs of 4 to 9 nodes, and which are rings."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 2
    node_ptr = np.r_[0, np.cumsum(rng.integers(4, 10, count))]
    edges = []
    for start, stop, ring in zip(node_ptr, node_ptr[1:], y, strict=False):
        edges += [(i, i + 1) for i in range(start, stop - 1)] + [(stop - 1, start)] * ring
    return {
        "node_ptr": node_ptr,
        "edges": {"bonds": np.array(edges).T},
        "node_features": rng.integers(3, size=(node_ptr[-1], 1)),
        "edge_features": {"bonds": rng.integers(2, size=len(edges))},
        "categorical": True,
    }, y
