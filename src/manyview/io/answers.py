"""The columns that manyview adds to a table."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from manyview.arrays import Array
from manyview.io.joins import spread
from manyview.io.table import Column, Table

if TYPE_CHECKING:
    from manyview.evidence import Opinions

CHOSEN_AS = "chosen_as"  # in a sheet, why each row is there
_ANSWERS = ("predicted", "confidence", "uncertainty", "conflict", "plausible", "looks_like")
_WEIGHT = "view_weight_"


def answer_columns(
    classes: Array, proba: Array, uncertainty: Array, given: Array | None = None, least: float = 0
) -> dict[str, Column]:
    """The answers, blank below the confidence `least`.

    A given label stands, with the probability that the model has for it.
    """
    chosen, blank = proba.argmax(axis=1), proba.max(axis=1) < least
    if given is not None:
        blank &= pd.isna(given)
        for index, label in enumerate(classes):
            chosen[given == label] = index
    return {
        "predicted": _classes_at(classes, chosen, blank),
        "confidence": _share(proba[np.arange(len(chosen)), chosen]),
        "uncertainty": _share(uncertainty),
    }


def conflict_column(opinions: "Opinions") -> dict[str, Column]:
    """How far the views disagree, if there are several."""
    return {"conflict": _share(opinions.conflict)} if len(opinions.view_names) > 1 else {}


def set_column(classes: Array, sets: Array) -> dict[str, Column]:
    """Each row's prediction set, as `cat|dog`."""
    distinct, which = np.unique(sets, axis=0, return_inverse=True)
    return {"plausible": pa.array(["|".join(map(str, classes[s])) for s in distinct]).take(which)}


def suspect_column(classes: Array, held_out: Array, given: Array) -> dict[str, Column]:
    """The out-of-fold class, where it is not the given label."""
    guess = held_out.argmax(axis=1)
    return {"looks_like": _classes_at(classes, guess, pd.isna(given) | (given == classes[guess]))}


def weight_columns(opinions: "Opinions") -> dict[str, Column]:
    """How much each view counted, if there are several."""
    weights = dict(zip(opinions.view_names, opinions.weight.T, strict=True))
    return {_WEIGHT + view: _share(weights[view]) for view in weights if len(weights) > 1}


def embedding_columns(embedding: Array, clusters: Array) -> dict[str, Column]:
    values = {f"embedding_{i}": pa.array(column) for i, column in enumerate(embedding.T)}
    return {"cluster": pa.array(clusters), **values}


def with_columns(table: Table, columns: Mapping[str, Column], rows: Array | None = None) -> Table:
    """Add the columns, at `rows` if they are for some rows only.

    If the table has a column named as one of them, or as any answer that could go with them,
    they all get a suffix: `predicted_2`.
    """
    suffix = free_suffix(table, [*columns, *(_ANSWERS if "predicted" in columns else ())])
    for name, column in columns.items():
        cells = column if rows is None else spread(column, rows, len(table))
        table = table.with_column(name + suffix, cells)
    return table


def free_suffix(table: Table, names: Collection[str]) -> str:
    """The first of nothing, `_2`, `_3` and so on with which all the names are new to the table."""
    taken = {name.casefold() for name in table.names}
    suffixes = (f"_{n}" if n > 1 else "" for n in count(1))
    return next(s for s in suffixes if taken.isdisjoint(name.casefold() + s for name in names))


def earlier_answers(names: Sequence[str]) -> set[str]:
    """The columns that an earlier run added.

    Answers are known by their `predicted`, and an embedding by the `cluster` just before it.
    """
    added = {CHOSEN_AS}
    for name, following in zip(names, [*names[1:], ""], strict=True):
        if match := re.fullmatch(r"predicted(|_\d+)", name):
            added.update(answer + match[1] for answer in _ANSWERS)
            added.update(other for other in names if other.startswith(_WEIGHT))
        elif (match := re.fullmatch(r"cluster(|_\d+)", name)) and (
            following == f"embedding_0{match[1]}"
        ):
            added.update([name, *(f"embedding_{i}{match[1]}" for i in range(len(names)))])
    return added.intersection(names)


def _classes_at(classes: Array, positions: Array, blank: Array) -> Column:
    return pa.array(classes.tolist()).take(pa.array(positions, mask=blank))


def _share(values: Array) -> Column:
    return pa.array(values.astype(float).round(4))
