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
