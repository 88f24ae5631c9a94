"""A sample of the instances, laid out in two dimensions."""

import numpy as np
from sklearn.manifold import TSNE

from manyview.arrays import Array

_MOST_POINTS = 1500
_FEWEST_OF_A_CLASS = 5
_FEWEST_FOR_TSNE = 50  # distinct points


def sample(classes: Array) -> Array:
    """Instances at random, but with a few of every class, however rare."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    order = np.argsort(classes[shuffled], kind="stable")
    ordered, place = classes[shuffled][order], np.empty_like(order)
    place[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    chosen: Array = shuffled[np.argsort(place >= _FEWEST_OF_A_CLASS, kind="stable")[:_MOST_POINTS]]
    return chosen


def flatten(embedding: Array) -> tuple[Array, str]:
    """(n, 2) coordinates, and the name of the method that gave them."""
    left, size, _ = np.linalg.svd(embedding - embedding.mean(0), full_matrices=False)
    points = np.pad((left * size)[:, :30], ((0, 0), (0, 1)))
    if len(np.unique(embedding.round(5), axis=0)) < _FEWEST_FOR_TSNE:
        return points[:, :2], "principal components"
    tsne = TSNE(perplexity=min(30, len(points) / 5), max_iter=400, angle=0.8, random_state=0)
    return tsne.fit_transform(points), "t-SNE"
