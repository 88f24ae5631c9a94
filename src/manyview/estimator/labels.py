"""The user's labels, groups and class weights as numbers."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import column_or_1d

from manyview.arrays import Array
from manyview.errors import InputError, listing

UNLABELLED = -1


def read_labels(y: Any, count: int, unlabelled: Any, classes: Any = ()) -> tuple[Array, Array]:
    """The labels that were given, in their own type, and a mask of the instances that have one.

    `unlabelled="auto"` reads -1 as no label, unless the labels and any known `classes` are
    exactly -1 and +1. Any other value, or list of values, marks the unlabelled; None marks none.
    """
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None.")
    # As objects, so that ["cat", -1] or ["cat", nan] does not become text.
    values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if values.dtype.kind == "c":
        raise InputError("Complex data not supported: labels must be integers or text.")
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if len(values) != count:
        raise InputError(f"There are {len(values):,} labels for {count:,} instances.")
    series = pd.Series(values)
    known = ~(series.isna() | series.isin([""]))
    if isinstance(unlabelled, str) and unlabelled == "auto":
        present = {*series[known].unique(), *classes}
        signed = present in ({-1, 1}, {"-1", "1"}, {"-1", "+1"})
        unlabelled = None if signed else [-1, "-1"]
    if unlabelled is not None:
        known &= ~series.isin(unlabelled if isinstance(unlabelled, list | tuple) else [unlabelled])
    given = values[known.to_numpy()]
    if given.dtype == object:
        given = pd.Series(given, dtype=object).infer_objects().to_numpy()
    return given, known.to_numpy()


def encode_labels(y: Any, count: int, unlabelled: Any) -> tuple[Array, Array]:
    """The sorted classes, and each instance's position among them or `UNLABELLED`."""
    given, known = read_labels(y, count, unlabelled)
    if given.dtype.kind == "f" and not (np.isfinite(given).all() and (given % 1 == 0).all()):
        raise InputError("Unknown label type: continuous. Labels must be integers or text.")
    try:
        classes, positions = np.unique(given, return_inverse=True)
    except TypeError as error:
        raise InputError(
            f"The labels mix text and numbers ({listing(pd.unique(given))}). Use one kind."
        ) from error
    if len(classes) < 2:
        found = f"only 1 class, {listing(classes)}" if len(classes) else "no label"
        raise InputError(f"The data holds {found}. Label at least two classes.")
    codes = np.full(count, UNLABELLED)
    codes[known] = positions
    return classes, codes


def encode_groups(groups: Any, count: int) -> Array:
    """A number for each instance's group. An instance without one is a group of its own."""
    if groups is None:
        return np.arange(count)
    values = np.asarray(groups, dtype=object)
    if values.shape != (count,):
        raise InputError(
            f"groups has shape {values.shape}; it needs one value for each of {count:,}."
        )
    codes: Array = pd.factorize(values)[0]
    alone = (codes < 0) | pd.Series(values).isin([""]).to_numpy()
    codes[alone] = codes.max() + 1 + np.arange(alone.sum())
    return codes


def class_weights(class_weight: Any, classes: Array, codes: Array) -> Array:
    """A weight a class, as scikit-learn defines it, scaled to a mean of 1 over the labels."""
    given = codes[codes != UNLABELLED]
    weight: Array = compute_class_weight(class_weight, classes=classes, y=classes[given])
    scaled: Array = weight / weight[given].mean()
    return scaled
