"""Time and peak memory of a default fit on simulated data, and of predicting afterwards.

python -m benchmarks.scale CASE [--count N] [--labels N] [--classes N] [--method NAME]
"""

import argparse
import resource
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp

from manyview import GraphClassifier, GraphSet, NodeClassifier

Random = np.random.Generator


def rows(count: int, classes: int, rng: Random) -> tuple[np.ndarray, np.ndarray]:
    """64 columns: five overlapping clusters a class, near a subspace of 12 dimensions."""
    centres, mixing = 1.3 * rng.normal(size=(5 * classes, 12)), rng.normal(size=(12, 64))
    cluster = rng.integers(len(centres), size=count)
    latent = centres[cluster] + rng.normal(size=(count, 12))
    X = latent.astype(np.float32) @ mixing.astype(np.float32)
    X += rng.standard_normal(X.shape, np.float32)
    return X, cluster % classes


def words(count: int, classes: int, rng: Random) -> tuple[Any, np.ndarray]:
    """Counts of 60 words from a million, a third of them by the class's own frequencies."""
    y, width = rng.integers(classes, size=count), 10**6
    rank = (width ** rng.random((count, 60))).astype(int)
    word = np.where(np.arange(60) < 20, (rank + 97 * y[:, None]) % width, rank % width)
    ones = np.ones(word.size, np.float32)
    return sp.csr_array((ones, word.ravel(), np.arange(count + 1) * 60), (count, width)), y


def brains(
    count: int, classes: int, rng: Random, regions: int = 400
) -> tuple[GraphSet, np.ndarray]:
    """Three views. In the first, each class has ten regions more tightly linked."""
    y, A = rng.integers(classes, size=count), np.empty((count, 3, regions, regions), np.float32)
    for subject, label in zip(A, y, strict=True):
        noise = rng.standard_normal(subject.shape, np.float32)
        subject[:] = noise + noise.mT
        own = slice(10 * label, 10 * label + 10)
        subject[0, own, own] += 1.5
    return GraphSet.from_dense(A), y


def molecules(count: int, classes: int, rng: Random) -> tuple[GraphSet, np.ndarray]:
    """Trees of 25 atoms with nine categories each. The class counts the bonds of one kind."""
    atom, first = np.arange(1, 25), 25 * np.arange(count)[:, None]
    parent = np.maximum(atom - rng.geometric(0.6, (count, 24)), 0)
    edges = np.stack([(first + atom).ravel(), (first + parent).ravel()])
    x = rng.geometric([0.55] + [0.9] * 8, (25 * count, 9)).astype(np.uint8)
    y = (x[edges, 0] == 2).all(0).reshape(count, 24).sum(1).clip(0, classes - 1)
    node_ptr = 25 * np.arange(count + 1)
    return GraphSet.from_edges(node_ptr, {"bonds": edges}, x, categorical=True), y


# By name: the data, and its usual count, labels and classes.
CASES: dict[str, tuple[Callable[..., tuple[Any, np.ndarray]], int, int, int]] = {
    "rows": (rows, 1_000_000, 1000, 10),
    "words": (words, 100_000, 1000, 10),
    "brains": (brains, 1000, 800, 2),
    "molecules": (molecules, 400_000, 360_000, 2),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    for option in ("--count", "--labels", "--classes"):
        parser.add_argument(option, type=int)
    parser.add_argument("--method", default="auto")
    args = parser.parse_args()
    simulate, count, labels, classes = CASES[args.case]
    count, labels = args.count or count, args.labels or labels
    X, y = simulate(count, args.classes or classes, np.random.default_rng(0))
    graphs = isinstance(X, GraphSet)
    model = (GraphClassifier if graphs else NodeClassifier)(args.method, random_state=0)

    start = time.perf_counter()
    model.fit(X, np.where(np.arange(count) < labels, y, np.nan))
    seconds, right = time.perf_counter() - start, np.mean((model.transduction_ == y)[labels:])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"fit {seconds:.1f} s, peak {peak:.1f} GB, {right:.1%} right", flush=True)

    new = X[np.arange(min(count, 5000) if graphs else 100_000) % count]
    start = time.perf_counter()
    model.predict(new)
    batch = time.perf_counter()
    for row in range(20):
        model.predict(new[row : row + 1])
    print(
        f"predict {new.shape[0] / (batch - start):,.0f} a second,"
        f" one alone {(time.perf_counter() - batch) * 50:.1f} ms"
    )


if __name__ == "__main__":
    main()
