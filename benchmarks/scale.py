"""Time and peak memory of a default fit on simulated rows of 64 columns, and of predicting.

python -m benchmarks.scale ROWS [LABELS]
"""

import resource
import sys
import time

import numpy as np

from manyview import NodeClassifier


def simulated(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Ten classes of five overlapping clusters each, near a subspace of 12 dimensions."""
    centres, mixing = 1.3 * rng.normal(size=(50, 12)), rng.normal(size=(12, 64))
    cluster = rng.integers(50, size=count)
    latent = centres[cluster] + rng.normal(size=(count, 12))
    X = (latent @ mixing).astype(np.float32)
    return X + rng.standard_normal(X.shape, np.float32), cluster % 10


def main() -> None:
    count, labels = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    X, y = simulated(count + 50_000, np.random.default_rng(0))
    start = time.perf_counter()
    model = NodeClassifier(random_state=0).fit(
        X[:count], np.where(np.arange(count) < labels, y[:count], -1)
    )
    fitted = time.perf_counter()
    model.predict(X[count:])
    batch = time.perf_counter()
    for row in X[:20]:
        model.predict(row[None])
    print(
        f"fit {fitted - start:.1f} s, {np.mean((model.transduction_ == y[:count])[labels:]):.1%};"
        f" predict {50_000 / (batch - fitted):,.0f} rows a second,"
        f" one row {(time.perf_counter() - batch) * 50:.1f} ms;"
        f" peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB"
    )


if __name__ == "__main__":
    main()
