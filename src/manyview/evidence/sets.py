"""Prediction sets, by conformal prediction on the out-of-fold probabilities."""

import numpy as np

from manyview.arrays import Array
from manyview.errors import InputError
from manyview.evidence.estimate import Estimate


def prediction_sets(proba: Array, estimate: Estimate, coverage: float, by_class: bool) -> Array:
    """(n, classes) booleans. The likeliest class is always in; with too few labels, all are."""
    if not 0 < coverage < 1:
        raise InputError(f"coverage must be between 0 and 1, got {coverage}.")
    own = estimate.proba[np.arange(len(estimate.truth)), estimate.truth]
    parts = [own[estimate.truth == c] for c in range(proba.shape[1])] if by_class else [own]
    sets: Array = proba >= np.array([_least(part, coverage) for part in parts])
    sets[np.arange(len(proba)), proba.argmax(1)] = True
    return sets


def _least(own: Array, coverage: float) -> float:
    """The probability below which a true class falls no more often than `coverage` allows."""
    missed = int((1 - coverage) * (len(own) + 1) + 1e-9)
    return float(np.sort(own)[missed - 1]) if missed else 0.0
