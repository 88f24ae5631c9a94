"""How near each row lies to labels, and whether the labels are a fair sample of the rows."""

import math

import numpy as np
from scipy.stats import mannwhitneyu
from torch import Tensor

from manyview.arrays import Array
from manyview.sources.protocol import Labels


def labelled_lead(values: Array, labels: Labels) -> tuple[float, float]:
    """How much more than half the time a held-out label's value (copies, instances) is above an
    unlabelled instance's; and the standard error of that in a fair sample."""
    others = labels.unlabelled
    if not len(others):
        return 0.0, math.inf
    held, free = values[labels.fold, labels.index], values[others % (len(values) - 1), others]
    lead = mannwhitneyu(held, free, method="asymptotic").statistic / (len(held) * len(free)) - 0.5
    return float(lead), math.sqrt((1 / len(held) + 1 / len(free)) / 12)


def clumping(mass: Tensor, labels: Labels) -> float:
    """From 0 for labels spread over their classes, to 1 for labels that huddle together.

    `mass` (copies, rows, classes) is what diffusion brings from each class's labels. In a fair
    sample a held-out label gets as much of it as any unlabelled row of its class. Where it gets
    more, held-out scores flatter the sources that only interpolate between labels.
    """
    top, best = (part.cpu().numpy() for part in mass.max(2))
    for row, chosen in zip(top, best, strict=True):
        classes = chosen[labels.unlabelled]
        total = np.bincount(classes, row[labels.unlabelled], labels.n_classes)
        row /= (total / np.maximum(np.bincount(classes, None, labels.n_classes), 1) + 1e-12)[chosen]
    lead, error = labelled_lead(top, labels)
    return float(np.clip((lead - 2.5 * error) / 0.1, 0, 1))


def support(mass: Tensor, labels: Labels) -> Array:
    """(rows,) near 1 where labels reach a row as they do a held-out label, and 0 where none does.

    A class that nobody labelled forms a cluster that little of the diffused `mass` enters.
    """
    top, best = (part.cpu().numpy() for part in mass.max(2))
    held, overall = top[labels.fold, labels.index], float(np.median(top[-1]))
    # A large class spreads its mass thinly, so each is compared with its own labels.
    usual = np.array(
        [np.median(np.r_[held[labels.truth == c], overall]) for c in range(labels.n_classes)]
    )
    reached: Array = -np.expm1(-np.square(2 * top[-1] / (usual[best[-1]] + 1e-12)))
    return reached.astype(np.float32)
