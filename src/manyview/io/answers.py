"""The columns that manyview adds to a table."""

import re
from collections.abc import Collection, Mapping
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from manyview.arrays import Array
from manyview.io.joins import spread
from manyview.io.table import Column, Table

if TYPE_CHECKING:
    from manyview.evidence import Opinions

ANSWERS = ("predicted", "confidence", "uncertainty")
_WEIGHT = "view_weight_"


def answer_columns(
    classes: Array, proba: Array, uncertainty: Array, given: Array | None = None
) -> dict[str, Column]:
    """The answers. A given label stands, with the probability that the model has for it."""
    chosen = proba.argmax(axis=1)
    if given is not None:
        for index, label in enumerate(classes):
            chosen[given == label] = index
    predicted = pa.array(classes.tolist()).take(chosen)
    confidence = _share(proba[np.arange(len(chosen)), chosen])
    return dict(zip(ANSWERS, (predicted, confidence, _share(uncertainty)), strict=True))


def weight_columns(opinions: "Opinions") -> dict[str, Column]:
    """How much each view counted, if there are several."""
    weights = dict(zip(opinions.view_names, opinions.weight.T, strict=True))
    return {_WEIGHT + view: _share(weights[view]) for view in weights if len(weights) > 1}


def embedding_columns(embedding: Array, clusters: Array) -> dict[str, Column]:
    values = {f"embedding_{i}": pa.array(column) for i, column in enumerate(embedding.T)}
    return {"cluster": pa.array(clusters), **values}


def with_columns(table: Table, columns: Mapping[str, Column], rows: Array | None = None) -> Table:
    """Add the columns, at `rows` if they are for some rows only.

    If the table has a column named as one of them, they all get a suffix: `predicted_2`.
    """
    taken = {name.casefold() for name in table.names}
    suffixes = (f"_{n}" if n > 1 else "" for n in count(1))
    suffix = next(s for s in suffixes if taken.isdisjoint(n.casefold() + s for n in columns))
    for name, column in columns.items():
        cells = column if rows is None else spread(column, rows, len(table))
        table = table.with_column(name + suffix, cells)
    return table


def earlier_answers(names: Collection[str]) -> set[str]:
    """The columns that an earlier run added. Without `predicted`, the others are the user's."""
    suffixes = [m[1] for name in names if (m := re.fullmatch(r"predicted(|_\d+)", name))]
    weights = {name for name in names if suffixes and name.startswith(_WEIGHT)}
    return {name + suffix for name in ANSWERS for suffix in suffixes}.intersection(names) | weights


def _share(values: Array) -> Column:
    return pa.array(values.astype(float).round(4))
