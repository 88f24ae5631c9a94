"""The figures behind the report's plots and comparisons."""

from typing import NamedTuple

import numpy as np

from manyview.arrays import Array
from manyview.evidence import Estimate


class Bin(NamedTuple):
    confidence: float
    accuracy: float
    low: float
    high: float


def confusion(estimate: Estimate) -> Array:
    """(labels, answers) counts."""
    counts = np.zeros((estimate.proba.shape[1],) * 2, int)
    np.add.at(counts, (estimate.truth, estimate.proba.argmax(1)), 1)
    return counts


def calibration(estimate: Estimate) -> list[Bin]:
    """Up to ten bins of about equal size, and of 15 answers or more. Ties share a bin."""
    confidence = estimate.proba.max(1)
    count = int(np.clip(len(confidence) // 15, 1, 10))
    level = np.searchsorted(np.quantile(confidence, np.arange(1, count) / count), confidence)
    parts = (estimate.among(level == at) for at in np.unique(level))
    return [Bin(float(p.proba.max(1).mean()), p.accuracy, *p.interval) for p in parts]


def kept(estimate: Estimate) -> tuple[Array, Array]:
    """Shares of the answers, the most confident first, and their accuracy. Ties stay together."""
    level = np.unique(-estimate.proba.max(1), return_inverse=True)[1]
    right = np.bincount(level, estimate.proba.argmax(1) == estimate.truth).cumsum()
    counts = np.bincount(level).cumsum()
    return counts / counts[-1], right / counts


def lead(estimate: Estimate, rival: Array) -> int:
    """1 or -1 if the model is clearly better or worse than the `rival` answers, and else 0.

    McNemar's test at the 5% level, on each group's sum and corrected for continuity.
    """
    gain = (estimate.proba.argmax(1) == estimate.truth).astype(int) - (rival == estimate.truth)
    spread = np.linalg.norm(np.bincount(estimate.groups, gain))
    return int(np.sign(gain.sum()) * (abs(gain.sum()) - 1 > 1.96 * spread))
