"""Two things that flatter an estimate: near-copies, and a column that gives the label away."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
from scipy.sparse.csgraph import connected_components

from manyview.arrays import Array, Matrix
from manyview.sparse import Index
from manyview.store import record

_SKETCH = 48  # dimensions in which distances are compared
_WIDE = 16  # columns; in a narrower view, rows that are no copies may well agree


@record("audit")
@dataclass(frozen=True, eq=False)
class Audit:
    near_copies: Array  # (pairs, 2) labelled instances; each pair was kept in one fold
    copy_views: tuple[str, ...]  # for each pair the view in which it is alike, or "all"
    giveaways: tuple[str, ...]  # columns that alone give the label away


def near_copies(views: Mapping[str, Matrix], count: int) -> tuple[Array, tuple[str, ...]]:
    """Pairs among the first `count` rows that are alike in all views or in one, and in which.

    Each copy is paired with the first of its family. The other rows show what is usual.
    """
    rng = np.random.default_rng(0)
    sketches = {name: _sketch(matrix, rng) for name, matrix in views.items()}
    searched = {"all": np.sum(list(sketches.values()), 0)}
    if len(views) > 1:
        searched |= {name: part for name, part in sketches.items() if views[name].shape[1] >= _WIDE}
    found: dict[tuple[int, int], str] = {}
    for name, points in searched.items():
        family = linked(_close_pairs(points), len(points))[:count]
        _, first, family, size = np.unique(
            family, return_index=True, return_inverse=True, return_counts=True
        )
        # Very many alike are a common pattern, such as an empty graph, and no copies.
        copies = (first[family] != np.arange(count)) & (size[family] <= max(5, count // 20))
        for row in np.flatnonzero(copies).tolist():
            found.setdefault((int(first[family[row]]), row), name)
    return np.array(list(found), int).reshape(-1, 2), tuple(found.values())


def linked(pairs: Array, count: int) -> Array:
    """A number for each of `count` items, shared by those that `pairs` join."""
    graph = sp.coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(count, count))
    components: Array = connected_components(graph, directed=False)[1]
    return components


def _sketch(matrix: Matrix, rng: np.random.Generator) -> Array:
    """A random projection, centred and of unit variance. It keeps distances, roughly."""
    points = matrix @ rng.standard_normal((matrix.shape[1], _SKETCH), np.float32)
    points -= points.mean(0)
    scaled: Array = points / (np.sqrt(np.square(points).sum(1).mean()) or 1)
    return scaled


def _close_pairs(points: Array) -> Array:
    """Pairs far closer than neighbours usually are, given the data's intrinsic dimension."""
    n = len(points)
    if n < 8:
        return np.zeros((0, 2), int)
    lifted = np.c_[points, np.full(n, 3)].astype(np.float32)
    lifted /= np.linalg.norm(lifted, axis=1, keepdims=True)
    index = Index(lifted).neighbours(min(10, n // 2), torch.device("cpu"))[1]
    distance = np.stack([np.linalg.norm(points[column] - points, axis=1) for column in index.T], 1)
    *_, halfway, usual = np.median(distance[:, [index.shape[1] // 2 - 1, -1]], 0)
    if halfway < 1e-4 * max(usual, 1):  # so few patterns that most rows repeat one
        return np.zeros((0, 2), int)
    dimension = np.log(2) / np.log(max(usual / halfway, 1.001))
    row, column = np.nonzero(distance <= usual * max(min(0.4, 1e-4 ** (1 / dimension)), 1e-4))
    return np.stack([row, index[row, column]], 1)


def giveaways(columns: Array, truth: Array) -> Array:
    """The columns (labels, columns) in whose order the labels hardly ever change class.

    A code that is not in the classes' order is caught too: equal values then agree.
    """
    order = np.random.default_rng(0).permutation(len(truth))[:2000]
    columns, truth = np.ascontiguousarray(columns[order].T), truth[order]
    counts = np.bincount(truth)
    chance = 1 - np.square(counts / len(truth)).sum()  # that two labels differ
    sorting = np.argsort(columns, 1, kind="stable")
    changes = np.diff(truth[sorting]) != 0
    tied = np.diff(np.take_along_axis(columns, sorting, 1)) == 0

    def telling(changed: Array, among: Array | int) -> Array:
        expected = chance * among
        return np.asarray((expected >= 10) & (changed <= 0.04 * expected))

    spare = len(truth) - int(np.count_nonzero(counts))
    in_order = telling(changes.sum(1) - (np.count_nonzero(counts) - 1), spare)
    by_value = telling((changes & tied).sum(1), tied.sum(1)) & (2 * tied.sum(1) > len(truth))
    return np.flatnonzero(in_order | by_value)
