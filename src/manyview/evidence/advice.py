"""What to do next: which labels to check, and which instances to label."""

import numpy as np
import torch

from manyview.arrays import Array
from manyview.evidence.estimate import Estimate

_MOST_CANDIDATES = 8000
_REACH = 0.5


def suspects(held_out: Estimate, near_copies: Array) -> Array:
    """Labelled instances by how far another class beat their label. Clashing copies lead."""
    rows, others = np.arange(len(held_out.truth)), held_out.proba.copy()
    own, others[rows, held_out.truth] = others[rows, held_out.truth], 0
    doubt = np.log(others.max(1) + 1e-9) - np.log(own + 1e-9)
    pairs = np.searchsorted(held_out.index, near_copies)
    clashing = np.isin(rows, pairs[held_out.truth[pairs[:, 0]] != held_out.truth[pairs[:, 1]]])
    ordered: Array = held_out.index[np.lexsort([-doubt, ~(clashing & (doubt > 0))])]
    return ordered


def suggestions(
    embedding: Array, uncertainty: Array, unlabelled: Array, count: int, seed: int
) -> Array:
    """Instances that between them lie near as much of the uncertainty as `count` can.

    Each pick is the one whose surroundings hold most of the uncertainty that is still left.
    """
    if not len(unlabelled):
        return unlabelled
    size = max(_MOST_CANDIDATES, count)
    pool = np.sort(np.random.default_rng(seed).permutation(unlabelled)[:size])
    points, left = torch.tensor(embedding[pool]), torch.tensor(uncertainty[pool]) + 1e-6
    k = int(np.clip(len(pool) // (4 * count), 2, 100))
    found = [
        torch.cdist(part, points).topk(min(k, len(pool)), largest=False)
        for part in points.split(512)
    ]
    distance, index = (torch.cat(parts) for parts in zip(*found, strict=True))
    reach = torch.exp(-_REACH * (distance / (distance[:, -1].median() + 1e-9)).square())
    free, picks = torch.ones(len(pool)), []
    for _ in range(min(count, len(pool))):
        picks.append(best := int(((reach * left[index]).sum(1) * free + free).argmax()))
        left[index[best]] *= 1 - reach[best]
        free[best] = 0
    chosen: Array = pool[picks]
    return chosen
