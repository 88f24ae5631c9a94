"""The columns that manyview adds to a table."""

import re
from collections.abc import Collection
from itertools import count

import numpy as np
import pyarrow as pa

from manyview.arrays import Array
from manyview.io.table import Table

ANSWERS = ("predicted", "confidence", "uncertainty")


def with_answers(
    table: Table, classes: Array, proba: Array, uncertainty: Array, given: Array | None = None
) -> Table:
    """Add the answers. A given label stands, with the probability that the model has for it.

    If the table has a column named as one of them, they all get a suffix: `predicted_2`.
    """
    chosen = proba.argmax(axis=1)
    if given is not None:
        for index, label in enumerate(classes):
            chosen[given == label] = index
    columns = (
        pa.array(classes.tolist()).take(chosen),
        pa.array(proba[np.arange(len(chosen)), chosen].astype(float).round(4)),
        pa.array(uncertainty.astype(float).round(4)),
    )
    taken = {name.casefold() for name in table.names}
    suffixes = (f"_{n}" if n > 1 else "" for n in count(1))
    suffix = next(s for s in suffixes if taken.isdisjoint(name + s for name in ANSWERS))
    for name, column in zip(ANSWERS, columns, strict=True):
        table = table.with_column(name + suffix, column)
    return table


def earlier_answers(names: Collection[str]) -> set[str]:
    """The columns that an earlier run added. Without `predicted`, the others are the user's."""
    suffixes = [m[1] for name in names if (m := re.fullmatch(r"predicted(|_\d+)", name))]
    return {name + suffix for name in ANSWERS for suffix in suffixes}.intersection(names)
