"""Nearest neighbours by inner product: exact on small input, through k-means cells on large."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

EXACT_PAIRS = 15_000**2  # up to here every pair is compared
_BLOCK = 2**21  # similarities held at once; about what a processor's cache takes
_QUERIES = 100_000  # queries whose partial results are held at once


@torch.no_grad()
def nearest(points: Tensor, k: int, queries: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Each query's `k` most similar points, the best first: similarities and indices, (q, k).

    Rows should have unit length. Without `queries`, each point's neighbours among the others.
    Which search runs depends on `points` alone, so an answer does not depend on its batch.
    """
    n = len(points)
    search = _exact if n * n <= EXACT_PAIRS else _by_cells
    if queries is not None:
        return search(points, min(k, n), queries)
    similarity, index = search(points, min(k + 1, n), points)
    # Among identical points a point may come anywhere in its own list, or not at all.
    own = index == torch.arange(n, device=index.device)[:, None]
    own[:, -1] |= ~own.any(1)
    return similarity[~own].view(n, -1), index[~own].view(n, -1)


def _exact(points: Tensor, k: int, queries: Tensor, ordered: bool = True) -> tuple[Tensor, Tensor]:
    block = _BLOCK * (64 if points.is_cuda else 1)
    found = [
        (part @ points.T).topk(k, sorted=ordered)
        for part in queries.split(max(16, block // len(points)))
    ]
    return torch.cat([f.values for f in found]), torch.cat([f.indices for f in found])


def _by_cells(points: Tensor, k: int, queries: Tensor) -> tuple[Tensor, Tensor]:
    centres = _centres(points, round(math.sqrt(len(points))))
    home = _exact(centres, 1, points)[1][:, 0]
    members = _grouped(home, len(centres))
    probes = max(8, round(0.5 * math.sqrt(len(centres))))
    similarities, indices = [], []
    for part in queries.split(_QUERIES):
        visits = _exact(centres, probes, part)[1].flatten()
        similarity = part.new_full((len(visits), k), -math.inf)
        index = visits.new_zeros((len(visits), k))
        for inside, slots in zip(members, _grouped(visits, len(centres)), strict=True):
            if len(inside) and len(slots):
                most = min(k, len(inside))
                similarity[slots, :most], local = _exact(
                    points[inside], most, part[slots // probes], ordered=False
                )
                index[slots, :most] = inside[local]
        best, where = similarity.view(len(part), -1).topk(k)
        index = index.view(len(part), -1).gather(1, where)
        short = best[:, -1].isinf()
        if short.any():
            best[short], index[short] = _exact(points, k, part[short])
        similarities.append(best)
        indices.append(index)
    return torch.cat(similarities), torch.cat(indices)


def _centres(points: Tensor, count: int) -> Tensor:
    """A few rounds of spherical k-means on a sample."""
    order = torch.randperm(len(points), generator=torch.Generator().manual_seed(0))
    sample = points[order[: 40 * count].to(points.device)]
    centres = sample[:count]
    for _ in range(6):
        home = _exact(centres, 1, sample)[1][:, 0]
        centres = F.normalize(centres.index_add(0, home, sample))
    return centres


def _grouped(cell: Tensor, count: int) -> tuple[Tensor, ...]:
    """The positions that hold each cell's number."""
    return tuple(torch.argsort(cell, stable=True).split(cell.bincount(minlength=count).tolist()))
