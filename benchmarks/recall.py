"""The percentage of each row's 30 nearest that the approximate search finds.

python -m benchmarks.recall FOLDER [CASE ...]
"""

from pathlib import Path

import numpy as np
import torch

from benchmarks import cases
from manyview.sparse import Index


def measure(folder: Path, name: str, seed: int) -> dict[str, float]:
    case = cases.load(folder, name)
    points = case.fit(case.split(seed)[0], effort="quick").embedding_
    rows = np.random.default_rng(seed).choice(len(points), 1000, replace=False)
    found = Index(points).neighbours(30, torch.device("cpu"))[1][rows]
    similarity = points[rows] @ points.T
    bar = np.sort(similarity)[:, -31, None]  # a row is its own nearest
    return {"recall": 100 * np.mean(np.take_along_axis(similarity, found, 1) >= bar - 1e-6)}


if __name__ == "__main__":
    cases.report(
        measure, cases.arguments(__doc__, ["mnist", "usps", "cifar10", "adult", "mnist70k"])
    )
