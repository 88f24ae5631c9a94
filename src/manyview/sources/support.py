"""How near each row lies to labels, and whether the labels are a fair sample of the rows."""

import numpy as np
from scipy.stats import mannwhitneyu
from torch import Tensor

from manyview.sources.protocol import Labels


def clumping(mass: Tensor, labels: Labels) -> float:
    """From 0 for labels spread over their classes, to 1 for labels that huddle together.

    `mass` (copies, rows, classes) is what diffusion brings from each class's labels. In a fair
    sample a held-out label gets as much of it as any unlabelled row of its class. Where it gets
    more, held-out scores flatter the sources that only interpolate between labels.
    """
    unlabelled = np.setdiff1d(np.arange(labels.count), labels.index)
    if not len(unlabelled):
        return 0.0
    top, best = (part.cpu().numpy() for part in mass[:-1].max(2))
    for row, chosen in zip(top, best, strict=True):
        total = np.bincount(chosen[unlabelled], row[unlabelled], labels.n_classes)
        row /= (
            total / np.maximum(np.bincount(chosen[unlabelled], None, labels.n_classes), 1) + 1e-30
        )[chosen]
    held, others = top[labels.fold, labels.index], top[unlabelled % len(top), unlabelled]
    lead = mannwhitneyu(held, others).statistic / (len(held) * len(others)) - 0.5
    error = np.sqrt((1 / len(held) + 1 / len(others)) / 12)
    return float(np.clip((lead - 2.5 * error) / 0.1, 0, 1))
