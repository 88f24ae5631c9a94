"""Approximate search by inner product: a query looks only in the k-means cells nearest to it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch

from manyview.arrays import Array
from manyview.threads import by_rows, in_threads, shares

RECALL = 0.97  # of the 30 nearest, which the number of visits is chosen to reach
_MOST_VISITS = 64
_QUERIES = 2000, 25_000  # the least and most that a thread takes; their numbers must fit 16 bits


@dataclass(frozen=True, eq=False)
class Cells:
    centres: Array
    order: Array  # the points' positions, cell by cell
    points: Array  # in that order
    starts: Array  # (cells + 1,) in that order
    visits: int  # cells that a query looks in

    @classmethod
    def of(cls, points: Array) -> "Cells":
        rng = np.random.default_rng(0)
        count = round(math.sqrt(len(points)))
        sample = points[rng.permutation(len(points))[: 40 * count]]
        centres = _centres(sample, count)
        home = _home(points, centres)
        order, sizes = np.argsort(home, kind="stable"), np.bincount(home, minlength=count)
        # A crowded cell, such as one of identical points, is cut up to keep searches short.
        most = 4 * count
        parts = -(-sizes // most)
        cell = np.repeat(np.arange(count), parts)
        turn = np.arange(len(cell)) - np.searchsorted(cell, cell)
        starts = np.r_[(sizes.cumsum() - sizes)[cell] + turn * most, len(points)]
        visits = _visits_needed(points, home, centres, sample[-200:])
        return cls(centres[cell], order, points[order], starts, min(visits, len(cell)))

    def search(self, queries: Array, k: int) -> tuple[Array, Array]:
        """Each query's `k` most similar points, the best first: similarities and indices."""
        found = in_threads(
            lambda piece: self._search(queries[piece], k, self.visits),
            shares(len(queries), *_QUERIES),
        )
        similarity, index = (np.concatenate(parts) for parts in zip(*found, strict=True))
        return similarity, self.order[index]

    def _search(self, queries: Array, k: int, visits: int) -> tuple[Array, Array]:
        """The nearest cell's k-th best point sets a bar, which few points of other cells pass."""
        affinity = queries @ self.centres.T
        affinity -= 2e-7 * np.arange(len(self.centres), dtype=np.float32)  # a cut cell's parts tie
        everyone, first = np.arange(len(queries)), affinity.argmax(1)
        further = affinity >= _kth_largest(affinity, visits)[:, None]
        further[everyone, first] = False
        bar, pairs = np.full(len(queries), -np.inf, np.float32), []
        for start, rows, similarity in self._compare(queries, everyone, first):
            if similarity.shape[1] >= k:
                bar[rows] = _kth_largest(similarity, k)
            pairs.append(_passing(start, rows, similarity, bar))
        bar += 1e-6  # no more copies of that point are needed
        for compared in self._compare(queries, *np.divmod(np.flatnonzero(further), len(further.T))):
            pairs.append(_passing(*compared, bar))

        row, index, similarity = map(np.concatenate, zip(*pairs, strict=True))
        # Keys of 16 bits take a radix sort. They tell apart distances that differ by a thousandth.
        gap = np.maximum(1 - similarity, 0).astype(np.float16).view(np.uint16)
        order, counts = np.lexsort([gap, row]), np.bincount(row, minlength=len(queries))
        kept = order.take((counts.cumsum() - counts)[:, None] + np.arange(k), mode="clip")
        similarity, index = similarity[kept], index[kept]
        if (short := counts < k).any():
            wider = min(2 * visits, len(self.centres))
            similarity[short], index[short] = self._search(queries[short], k, wider)
        return similarity, index

    def _compare(
        self, queries: Array, rows: Array, cells: Array
    ) -> Iterator[tuple[int, Array, Array]]:
        """For each cell that these rows visit: its start, its visitors and their similarities."""
        order = np.argsort(cells.astype(np.uint16), kind="stable")
        rows, bounds = rows[order], np.searchsorted(cells[order], np.arange(len(self.starts)))
        for cell in np.flatnonzero(np.diff(bounds)):
            start, visitors = self.starts[cell], rows[bounds[cell] : bounds[cell + 1]]
            inside = self.points[start : self.starts[cell + 1]]
            yield start, visitors, queries.take(visitors, 0) @ inside.T


def _passing(start: int, rows: Array, similarity: Array, bar: Array) -> tuple[Array, Array, Array]:
    """The queries, points and similarities of the pairs that reach their query's bar."""
    passed = np.flatnonzero(similarity >= bar.take(rows)[:, None])
    row, column = np.divmod(passed, similarity.shape[1])
    return rows.take(row).astype(np.uint16), start + column, similarity.take(passed)


def _kth_largest(values: Array, k: int) -> Array:
    """Of each row. Short rows are quicker sorted whole."""
    return (np.sort(values) if values.shape[1] <= 512 else np.partition(values, -k))[:, -k]


def _home(points: Array, centres: Array) -> Array:
    def best(piece: slice) -> Array:
        return np.asarray((points[piece] @ centres.T).argmax(1, keepdims=True))

    return by_rows(best, (len(points), 1), len(centres))[:, 0].astype(int)


def _centres(sample: Array, count: int) -> Array:
    """A few rounds of spherical k-means."""
    centres, n = sample[:count], len(sample)
    for _ in range(6):
        members = sp.csc_array(
            (np.ones(n, np.float32), _home(sample, centres), np.arange(n + 1)), (count, n)
        )
        centres = centres + members @ sample
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-12)
    return centres


def _visits_needed(points: Array, home: Array, centres: Array, sample: Array) -> int:
    """How many cells hold `RECALL` of the true neighbours of a sample."""
    known = torch.tensor(points).T
    true = torch.cat([(part @ known).topk(30).indices for part in torch.tensor(sample).split(50)])
    rank = np.argsort(np.argsort(-sample @ centres.T, 1), 1)
    needed = np.quantile(np.take_along_axis(rank, home[true.numpy()], 1), RECALL)
    return int(np.clip(needed + 1, 4, _MOST_VISITS))
