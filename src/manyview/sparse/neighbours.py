"""Nearest neighbours among points of unit length."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from manyview.arrays import Array
from manyview.sparse.cells import Cells

MOST_EXACT = 2500  # points up to which every pair is compared; on a GPU it always is
_BLOCK = 2**21  # similarities held at once; about what a processor's cache takes


@dataclass(frozen=True, eq=False)
class Index:
    """Which search runs depends on the points alone, so an answer does not depend on its batch."""

    points: Array  # in single precision

    @cached_property
    def _cells(self) -> Cells:
        return Cells.of(self.points)

    def nearest(self, queries: Array, k: int, device: torch.device) -> tuple[Array, Array]:
        """Each query's `k` nearest points, the best first: squared distances and indices."""
        k = min(k, len(self.points))
        if len(self.points) > MOST_EXACT and device.type == "cpu":
            similarity, index = self._cells.search(queries, k)
        else:
            similarity, index = _exact(self.points, queries, k, device)
        return np.maximum(2 - 2 * similarity, 0), index

    def neighbours(self, k: int, device: torch.device) -> tuple[Array, Array]:
        """The same for each point, among the others."""
        n = len(self.points)
        distance, index = self.nearest(self.points, k + 1, device)
        # Among identical points a point may come anywhere in its own list, or not at all.
        own = index == np.arange(n)[:, None]
        own[:, -1] |= ~own.any(1)
        return distance[~own].reshape(n, -1), index[~own].reshape(n, -1)


def _exact(points: Array, queries: Array, k: int, device: torch.device) -> tuple[Array, Array]:
    known, asked = (torch.tensor(x, device=device) for x in (points, queries))
    block = _BLOCK * (64 if known.is_cuda else 1)
    found = [(part @ known.T).topk(k) for part in asked.split(max(16, block // len(known)))]
    similarity, index = (torch.cat(parts).cpu().numpy() for parts in zip(*found, strict=True))
    return similarity, index
